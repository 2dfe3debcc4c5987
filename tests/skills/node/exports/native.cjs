// Prints a case file with a case for each built-in module. It tells the skill what that module is like on this Node.
const { builtinModules } = require('node:module');
const { callAll, functionsIn, typesOf } = require('./survey.js');

const ONLY_WITH_SCHEME = ['sea', 'sqlite', 'test', 'test/reporters'];
/** Only these are called here. The others can reach processes, sockets, signals or files, and are only listed. */
const PURE = /^(_stream_\w+|assert|buffer|events|path|punycode|querystring|stream|string_decoder|sys|url|util|zlib)(\/|$)/;
const IMPURE_EXPORTS = ['log', 'setTraceSigInt'];

async function main() {
  const ids = [...builtinModules, ...ONLY_WITH_SCHEME];
  const cases = [];
  // The pure ones come first, since loading `domain` changes every emitter.
  for (const id of [...ids.filter((id) => PURE.test(id)), ...ids.filter((id) => !PURE.test(id))]) {
    const exported = require(`node:${id}`);
    const types = typesOf(exported);
    const called = PURE.test(id) ? functionsIn(types).filter((name) => !IMPURE_EXPORTS.includes(name)) : [];
    const { errors } = await callAll(exported, called);
    const uncoded = Object.fromEntries(Object.entries(errors).filter(([, error]) => !error.startsWith('coded ')));
    cases.push({ name: id, turns: [{ intent: 'Survey', withSessionAttributes: { id, types, errors: uncoded } }] });
  }
  // In a case file, `${` would start a variable.
  console.log(JSON.stringify({ cases }).replaceAll('${', () => '$${'));
}

main();
