// `setTimeout` and its kin.
import { coded } from "./errors.js";
import { cancel, now, schedule } from "./loop.js";

const MAX_DELAY = 2 ** 31 - 1;
/** Only timers that were turned into a number can be cleared by one. @type {Map<number, Timeout>} */
const numbered = new Map();

class Timeout {
  /** @type {import('./loop.js').Task} */
  #task;
  #delay;
  #id = 0;

  /** @param {Function} callback @param {unknown[]} values @param {number} delay @param {boolean} repeats */
  constructor(callback, values, delay, repeats) {
    if (typeof callback !== "function") {
      throw coded("ERR_INVALID_ARG_TYPE", 'The "callback" argument must be of type function', TypeError);
    }
    const run = () => {
      if (repeats) this.refresh();
      callback.apply(this, values);
    };
    this.#delay = delay;
    this.#task = schedule({ due: now() + delay, run, isTimer: true });
  }

  refresh() {
    cancel(this.#task);
    this.#task.due = now() + this.#delay;
    schedule(this.#task);
    return this;
  }

  close() {
    cancel(this.#task);
    return this;
  }

  ref() {
    this.#task.unreferenced = false;
    return this;
  }

  unref() {
    this.#task.unreferenced = true;
    return this;
  }

  hasRef() {
    return !this.#task.unreferenced;
  }

  [Symbol.toPrimitive]() {
    numbered.set((this.#id ||= numbered.size + 1), this);
    return this.#id;
  }
}

/** @param {any} delay */
const clamp = (delay) => (delay >= 1 && delay <= MAX_DELAY ? Math.trunc(delay) : 1);

/** @param {Function} callback @param {number} [delay] @param {...unknown} values */
export const setTimeout = (callback, delay, ...values) => new Timeout(callback, values, clamp(delay), false);

/** @param {Function} callback @param {number} [delay] @param {...unknown} values */
export const setInterval = (callback, delay, ...values) => new Timeout(callback, values, clamp(delay), true);

/** @param {Function} callback @param {...unknown} values */
export const setImmediate = (callback, ...values) => new Timeout(callback, values, 0, false);

/** @param {unknown} timer */
export function clearTimeout(timer) {
  (timer instanceof Timeout ? timer : numbered.get(Number(timer)))?.close();
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval };

export const promises = {
  /** @param {number} [delay] @param {unknown} [value] @param {{signal?: AbortSignal}} [options] */
  setTimeout: (delay, value, { signal } = {}) =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(resolve, delay, value);
      const abort = () => {
        timer.close();
        reject(abortError(signal));
      };
      if (signal?.aborted) abort();
      signal?.addEventListener("abort", abort);
    }),
  /** @param {unknown} [value] */
  setImmediate: (value) => new Promise((resolve) => setImmediate(resolve, value)),
};

/** @param {AbortSignal} signal */
export function abortError(signal) {
  return Object.assign(coded("ABORT_ERR", "The operation was aborted"), { name: "AbortError", cause: signal.reason });
}

setTimeout[Symbol.for("nodejs.util.promisify.custom")] = promises.setTimeout;
setImmediate[Symbol.for("nodejs.util.promisify.custom")] = promises.setImmediate;
