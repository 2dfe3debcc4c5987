// The conversations of `conversations.json`, under virtual-alexa.
const assert = require('node:assert');
const { VirtualAlexa } = require('virtual-alexa');
const { handler } = require('./skill/index.js');
const { conversations } = require('./conversations.json');
const model = require('./model.json');

conversations.forEach((turns, number) => {
  it(`sum ${number}`, async () => {
    const alexa = VirtualAlexa.Builder().handler(handler).interactionModel(model).create();
    for (const { intent, slots, says, total, ends } of turns) {
      const { response, sessionAttributes } = await (intent ? alexa.intend(intent, slots) : alexa.launch());
      assert.equal(response.outputSpeech.ssml, `<speak>${says}</speak>`);
      assert.equal(response.shouldEndSession, ends);
      assert.equal(sessionAttributes.total, total);
    }
  });
});
