// Prints a case file with a case for each built-in module. It tells the skill what that module is like on this Node.
const { builtinModules } = require('node:module');
const { callAll, functionsIn, typesOf } = require('./survey.js');

const ONLY_WITH_SCHEME = ['sea', 'sqlite', 'test', 'test/reporters'];
/** Only these are called here. The others can reach processes, sockets, signals or files, and are only listed. */
const PURE = `_http_common _http_incoming _stream_duplex _stream_passthrough _stream_readable _stream_transform
  _stream_writable assert async_hooks buffer crypto diagnostics_channel events path punycode querystring readline stream
  string_decoder sys url util vm zlib`.split(/\s+/);
const IMPURE_EXPORTS = ['log', 'setEngine', 'setFips', 'setTraceSigInt'];

const isPure = (id) => PURE.includes(id.split('/')[0]);

async function main() {
  // Lambda's main module is an ES module, which leaves this unset.
  delete process.mainModule;
  // `tls` lacks some exports if one of its parts, such as `_tls_common`, is loaded before it.
  const ids = new Set(['tls', ...builtinModules, ...ONLY_WITH_SCHEME]);
  const cases = [];
  // The pure ones come first, since loading `domain` changes every emitter.
  for (const id of [...ids].sort((one, other) => isPure(other) - isPure(one))) {
    const exported = require(`node:${id}`);
    const types = typesOf(exported);
    const called = isPure(id) ? functionsIn(types).filter((name) => !IMPURE_EXPORTS.includes(name)) : [];
    const { errors } = await callAll(exported, called);
    const uncoded = Object.fromEntries(Object.entries(errors).filter(([, error]) => !error.startsWith('coded ')));
    cases.push({ name: id, turns: [{ intent: 'Survey', withSessionAttributes: { id, types, errors: uncoded } }] });
  }
  // In a case file, `${` would start a variable.
  console.log(JSON.stringify({ cases }).replaceAll('${', () => '$${'));
}

main();
