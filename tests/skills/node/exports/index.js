// Holds one built-in module to what `native.cjs` found. An export must be there, and each call of it must return, or
// fail with a code (one of Node's, or the sandbox's refusal), or fail just as it does on Node.
const { callAll, functionsIn, typesOf } = require('./survey.js');

const ENDS_THE_PROCESS = ['process.abort', 'process.exit', 'process.reallyExit'];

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
  const names = functionsIn(found).filter((name) => name in types && !ENDS_THE_PROCESS.includes(`${id}.${name}`));
  const { calls, errors } = await callAll(exported, names);
  for (const [call, error] of Object.entries(errors)) {
    if (!error.startsWith('coded ') && error !== nativeErrors[call]) faults.push(`${id}.${call} gives ${error}`);
  }
  return { calls, faults };
}

exports.handler = async ({ session }) => ({
  version: '1.0',
  sessionAttributes: await survey(session.attributes),
  response: { shouldEndSession: false, outputSpeech: { type: 'PlainText', text: 'Next?' } },
});
