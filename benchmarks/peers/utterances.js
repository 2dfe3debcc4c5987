// Has virtual-alexa understand each of `utterances.json`, with a handler that does nothing.
const assert = require('node:assert');
const { VirtualAlexa } = require('virtual-alexa');

let heard;
const handler = async ({ request }) => {
  heard = request.intent?.name ?? heard;
  return { version: '1.0', response: { shouldEndSession: false } };
};

(async () => {
  const alexa = VirtualAlexa.Builder().handler(handler).interactionModel(require('./large.json')).create();
  for (const [words, intent] of require('./utterances.json')) {
    await alexa.utter(words);
    assert.equal(heard, intent);
  }
  console.log('understood');
})();
