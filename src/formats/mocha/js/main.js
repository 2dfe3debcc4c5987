// What Rust calls. `program.rs` is the other side.

const globals = require("./globals.js");
const { Refusal, problemOf, problems } = require("./host.js");
const mocha = require("./mocha.js");
const modules = require("./modules.js");
const native = require("./native.js");

/**
 * @typedef {object} Order What recording found out about a file whose steps call its own code.
 * @property {number} start The first test with such a step.
 * @property {string[]} tests Each test's fingerprint.
 */

const SKIPPED = "skipped";

/** @type {Order | null} */
let order;
/** The first test that `seek` has neither stopped at nor gone by. */
let unvisited = 0;
/** @type {native.Settings} */
let settings;
/** @type {mocha.Run} */
let run;
/** Those of the test that `seek` stopped at. @type {native.Closure[]} */
let closures = [];
/** @type {Map<unknown, unknown>} */
const rejections = new Map();
/** Waits for the jobs and timers that a call has left. @type {(() => void) | undefined} */
let finish;

/** @type {Record<string, (...texts: string[]) => Promise<unknown>>} */
const calls = {
  async load(file, settingsJson, orderJson) {
    settings = JSON.parse(settingsJson);
    order = JSON.parse(orderJson);
    globals.install(settings.env);
    Object.assign(globalThis, mocha.api);
    modules.load(file);
    await settled();
    run = new mocha.Run();
    if (run.tests.length === 0) mocha.refuseStrayHooks();
    return modules.projectFiles();
  },

  /** No closure runs here, so after the first, a hook that fails may only lack what it would have written. */
  async record() {
    const cases = [];
    let start = Infinity;
    for (const [position, test] of run.tests.entries()) {
      await run.advanceTo(position, () => position <= start);
      if (!test.skip) {
        modules.refuseStubs(test.stack);
        await run.runBody(test).catch((thrown) => thrown instanceof Refusal && problems.add(thrown.problem));
      }
      const { recorded, callsTest } = native.translate(test, position, settings, run, position > start);
      if (callsTest) start = Math.min(start, position);
      cases.push(recorded);
    }
    await run.advanceTo(run.tests.length, () => start === Infinity);
    if (cases.length > 0) modules.refuseMissing();
    if (start === Infinity) return { cases };
    // This engine is of no further use.
    [order, unvisited] = [{ start, tests: cases.map(fingerprint) }, Infinity];
    return { cases, order: JSON.stringify(order) };
  },

  /** Gives false if this engine is past the test. */
  async seek(text) {
    const position = Number(text);
    if (run.isPast(position) || (order && position < unvisited - 1)) return false;
    const test = run.tests[position];
    await visit(position, test);
    const translated = native.translate(test, position, settings, run, position > (order?.start ?? Infinity));
    if (order && fingerprint(translated.recorded) !== order.tests[position]) {
      const message = "an earlier test's callback changes this test's steps or settings, or whether it is skipped";
      throw new Refusal(message, { hint: native.FIXED, stack: test.stack });
    }
    closures = translated.closures;
    return true;
  },

  async finish() {
    if (unvisited !== Infinity) await visit(run.tests.length);
    return true;
  },

  async run(number, response, value) {
    const result = await closures[Number(number)](JSON.parse(response), JSON.parse(value));
    modules.refuseStubs();
    return result;
  },
};

/** Runs the hooks before a test, or after the last. @param {number} position @param {mocha.Test} [test] */
async function visit(position, test) {
  const from = unvisited;
  unvisited = position + 1;
  await run.enter(position, test);
  const revived = order && run.tests.slice(from, position).find(
    (other, index) => !other.skip && order?.tests[from + index] === SKIPPED,
  );
  if (revived) {
    const message = `\`${revived.title}\` skips itself unless an earlier test's callback has run`;
    throw new Refusal(message, { hint: "skips are fixed before any test starts", stack: revived.stack });
  }
}

/** All that the runner was told of a test. @param {any} recorded */
const fingerprint = ({ skip, given, turns }) =>
  skip ? SKIPPED : JSON.stringify([given, turns.map((/** @type {any} */ turn) => turn.entries)]);

/** @returns {Promise<void>} */
const settled = () => new Promise((resolve) => (finish = resolve));

/** @param {string} name @param {string[]} texts */
async function answer(name, texts) {
  let value;
  try {
    value = await calls[name](...texts);
  } catch (thrown) {
    problems.add(problemOf(thrown));
  }
  await settled();
  const lateCalls = mocha.takeLateCallsOfDone();
  // Otherwise timers fire before the hooks that may clear them, and recording has already seen the whole file run.
  if (name === "record" || order) lateCalls.forEach((problem) => problems.add(problem));
  rejections.forEach((reason) => problems.add(problemOf(reason)));
  const json = JSON.stringify({ value, problems: [...problems] });
  rejections.clear();
  problems.clear();
  return json;
}

/** Gives whether there is more to do. */
function idle() {
  if (globals.fireTimer()) return true;
  const waiting = finish;
  finish = undefined;
  waiting?.();
  return waiting !== undefined;
}

/** @param {string} name @param {...any} values */
module.exports = (name, ...values) => {
  if (name === "idle") return idle();
  if (name !== "rejection") return answer(name, values);
  const [promise, reason, isHandled] = values;
  return void (isHandled ? rejections.delete(promise) : rejections.set(promise, reason));
};
