// What Rust calls. `program.rs` is the other side.

const globals = require("./globals.js");
const { Refusal, problemOf, problems } = require("./host.js");
const mocha = require("./mocha.js");
const modules = require("./modules.js");
const native = require("./native.js");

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
  async load(file, json) {
    settings = JSON.parse(json);
    globals.install(settings.env);
    Object.assign(globalThis, mocha.api);
    modules.load(file);
    await settled();
    run = new mocha.Run();
    if (run.tests.length === 0) mocha.refuseStrayHooks();
    return modules.projectFiles();
  },

  async record() {
    const cases = [];
    for (const [position, test] of run.tests.entries()) {
      await run.advanceTo(position);
      if (!test.skip) {
        modules.refuseStubs(test.stack);
        await run.runBody(test).catch((thrown) => thrown instanceof Refusal && problems.add(thrown.problem));
      }
      cases.push(native.translate(test, position, settings, run).recorded);
      run.passTest(test);
    }
    await run.advanceTo(run.tests.length);
    if (cases.length > 0) modules.refuseMissing();
    return cases;
  },

  /** Gives whether any of the file's code ran. */
  async seek(position) {
    const hasRun = await run.advanceTo(Number(position));
    closures = native.translate(run.tests[Number(position)], Number(position), settings, run).closures;
    return hasRun;
  },

  async run(number, response, value) {
    const result = await closures[Number(number)](JSON.parse(response), JSON.parse(value));
    modules.refuseStubs();
    return result;
  },
};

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
