// Each intent is named after a file of this folder, and evaluates its expressions in order. The session attribute
// `only` chooses one of them. The intent `List` names the others.
const fs = require('node:fs');

const PATIENCE_MS = 10_000;

/** Spells out what JSON would drop or blur. It leaves `util.inspect` alone, which is itself under test. */
function spellOut(key, converted) {
  const value = this[key];
  if (value === undefined) return '<undefined>';
  if (Object.is(value, -0)) return '<-0>';
  if (typeof value === 'number' && !Number.isFinite(value)) return `<${value}>`;
  if (typeof value === 'bigint') return `<${value}n>`;
  if (typeof value === 'symbol' || value instanceof RegExp) return `<${value.toString()}>`;
  if (typeof value === 'function') return `<function ${value.name}>`;
  if (value instanceof Error) return { name: value.name, code: value.code, message: value.message };
  if (value instanceof Map || value instanceof Set) return { [value.constructor.name]: [...value] };
  if (value instanceof ArrayBuffer) return { ArrayBuffer: [...new Uint8Array(value)] };
  if (ArrayBuffer.isView(value) && 'length' in value) return { [value.constructor.name]: [...value] };
  return converted;
}

async function evaluate(expression) {
  let timer;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, PATIENCE_MS, '<never settled>')));
  try {
    return JSON.stringify(await Promise.race([expression(), timeout]), spellOut);
  } catch (error) {
    return `threw ${JSON.stringify(error, spellOut)}`;
  } finally {
    clearTimeout(timer);
  }
}

async function evaluateFile(file, only) {
  const results = {};
  for (const [name, expression] of Object.entries(require(`./${file}.js`))) {
    if (only !== undefined && name !== only) continue;
    // Each starts in a turn of the event loop of its own, so that it does the same when it runs alone.
    await new Promise((resolve) => setImmediate(resolve));
    results[name] = await evaluate(expression);
  }
  return results;
}

function listFiles() {
  const files = fs.readdirSync(__dirname).filter((file) => file.endsWith('.js') && file !== 'index.js');
  return files.map((file) => file.slice(0, -'.js'.length));
}

exports.handler = async ({ request, session }) => {
  const { name } = request.intent;
  const sessionAttributes = name === 'List' ? { intents: listFiles() } : { results: await evaluateFile(name, session.attributes?.only) };
  return { version: '1.0', sessionAttributes, response: { shouldEndSession: false, outputSpeech: { type: 'PlainText', text: 'Next?' } } };
};
