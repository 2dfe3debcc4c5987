// Holds one built-in module to what `native.cjs` found. An export must be there, and each call of it must return, or
// fail with a code (one of Node's, or the sandbox's refusal), or fail just as it does on Node.
const { callAll, functionsIn, typesOf } = require('./survey.js');

/** These end the process, or give it a fatal error. With a wrong argument, the last stops all immediates. */
const NOT_CALLED = [
  'process._fatalException',
  'process.abort',
  'process.exit',
  'process.reallyExit',
  'timers.clearImmediate',
];
/** These are not called on Node, and its own library meets plain arguments to them with an error that has no code. */
const UNCHECKED = `_http_server.ServerResponse _http_server._connectionListener _http_server.httpServerPreClose
  _http_server.storeHTTPOptions fs.rm http.CloseEvent http.MessageEvent http.ServerResponse http.WebSocket
  http._connectionListener http2.Http2ServerRequest http2.Http2ServerResponse http2.performServerHandshake
  module.SourceMap module._load module._resolveFilename module._resolveLookupPaths net._normalizeArgs inspector.open
  inspector/promises.open process.binding timers._unrefActive timers.active timers.enroll timers.unenroll
  tls.checkServerIdentity tls.convertALPNProtocols`.split(/\s+/);

async function survey({ id, types, errors: nativeErrors }) {
  let exported;
  try {
    exported = require(`node:${id}`);
  } catch (error) {
    return { calls: 0, faults: error.code === 'ERR_SANDBOX_UNSUPPORTED' ? [] : [`${id} does not load: ${error}`] };
  }
  const found = typesOf(exported);
  const unlike = Object.keys(types).filter((name) => found[name] !== types[name]);
  const faults = unlike.map((name) => `${id}.${name} is ${found[name] ?? 'missing'}, and on Node ${types[name]}`);
  const names = functionsIn(found).filter((name) => name in types && !NOT_CALLED.includes(`${id}.${name}`));
  const { calls, errors } = await callAll(exported, names);
  for (const [call, error] of Object.entries(errors)) {
    if (error.startsWith('coded ') || error === nativeErrors[call]) continue;
    if (/^(TypeError|Error: No such module)/.test(error) && UNCHECKED.includes(`${id}.${call.split('(')[0]}`)) continue;
    faults.push(`${id}.${call} gives ${error}, and on Node ${nativeErrors[call] ?? 'no such error is known'}`);
  }
  return { calls, faults };
}

exports.handler = async ({ session }) => ({
  version: '1.0',
  sessionAttributes: await survey(session.attributes),
  response: { shouldEndSession: false, outputSpeech: { type: 'PlainText', text: 'Next?' } },
});
