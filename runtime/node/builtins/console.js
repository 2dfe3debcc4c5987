// `console`, which writes to the case's log.
import { log } from "../core/host.js";
import { now } from "../core/loop.js";
import { format, inspect } from "./util.js";

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const starts = new Map();

/** @param {boolean} isError @returns {(...values: unknown[]) => void} */
const printer =
  (isError) =>
  (...values) => {
    log(isError, `${values.length === 1 && typeof values[0] === "string" ? values[0] : format(...values)}\n`);
  };
const [out, err] = [printer(false), printer(true)];

/** @param {unknown[]} values */
const group = (...values) => void (values.length > 0 && out(...values));
const timeLog = (label = "default") => out(`${label}: ${now() - starts.get(label)}ms`);

export const console = {
  log: out,
  info: out,
  debug: out,
  table: out,
  warn: err,
  error: err,
  trace: (/** @type {unknown[]} */ ...values) => err(new Error(format(...values)).stack.replace(/^Error/, "Trace")),
  dir: (/** @type {unknown} */ value, /** @type {object} */ options) => out(inspect(value, options)),
  /** @param {unknown} holds @param {unknown[]} values */
  assert: (holds, ...values) =>
    void (holds || err(values.length > 0 ? `Assertion failed: ${format(...values)}` : "Assertion failed")),
  count: (label = "default") => out(`${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`),
  countReset: (label = "default") => void counts.delete(label),
  time: (label = "default") => void starts.set(label, now()),
  timeLog,
  timeEnd: timeLog,
  group,
  groupCollapsed: group,
  groupEnd() {},
  clear() {},
};
