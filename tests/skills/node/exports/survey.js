// Lists and calls the exports of a built-in module, in the same way on Node and in the sandbox.
const { setImmediate: nextTurn } = require('node:timers/promises');

const FATAL_EVENTS = ['uncaughtException', 'unhandledRejection'];
const ARGUMENTS = {
  '': () => [],
  text: () => ['text', 'more'],
  numbers: () => [1, 2],
  objects: () => [{}, {}],
  bytes: () => [Buffer.from('bytes')],
  callback: () => [() => {}],
  'text, callback': () => ['text', () => {}],
};

/** Even a refusal is wrong here, since `import` reads every export. */
function typeOf(exported, name) {
  try {
    return typeof exported[name];
  } catch (error) {
    return `unreadable (${error})`;
  }
}

const typesOf = (exported) => Object.fromEntries(Object.keys(exported).map((name) => [name, typeOf(exported, name)]));

const hasCode = (error) => typeof error?.code === 'string' || error instanceof DOMException;
const describe = (error) => (hasCode(error) ? `coded ${error.code}` : `${error}`);

/** What went wrong with each call, at once or a little later, by a label such as `join(numbers)`. */
async function callAll(exported, names) {
  const errors = {};
  let latest;
  const noteLatest = (error) => (errors[latest] ??= describe(error));
  for (const event of FATAL_EVENTS) process.removeAllListeners(event).on(event, noteLatest);
  for (const name of names) {
    const isClass = /^[A-Z]/.test(name) && exported[name].prototype !== undefined;
    for (const [kind, make] of Object.entries(ARGUMENTS)) {
      const label = (latest = `${name}(${kind})`);
      const note = (error) => (errors[label] ??= describe(error));
      try {
        const result = isClass ? new exported[name](...make()) : exported[name](...make());
        if (result instanceof Promise) result.catch(note);
      } catch (error) {
        note(error);
      }
      await nextTurn();
    }
  }
  for (const event of FATAL_EVENTS) process.removeListener(event, noteLatest);
  return { calls: names.length * Object.keys(ARGUMENTS).length, errors };
}

const functionsIn = (types) => Object.keys(types).filter((name) => types[name] === 'function');

module.exports = { callAll, functionsIn, typesOf };
