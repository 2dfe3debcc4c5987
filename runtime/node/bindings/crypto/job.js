// Work that Node does either at once or in its thread pool.
import { schedule } from "../../core/loop.js";

const SYNCHRONOUS = 1;

/**
 * Makes the class of a job. `prepare` gets the constructor's arguments after the mode. It checks and copies them, and
 * gives the work. What `prepare` throws reaches the caller at once; what the work throws is the job's result.
 * @param {(...values: any[]) => () => unknown} prepare
 */
export function jobClass(prepare) {
  return class {
    #mode;
    #work;
    /** Set by Node's library. @type {(error: unknown, result: unknown) => void} */
    ondone;

    /** @param {number} mode @param {unknown[]} values */
    constructor(mode, ...values) {
      this.#mode = mode;
      this.#work = prepare(...values);
    }

    run() {
      const outcome = attempt(this.#work);
      if (this.#mode === SYNCHRONOUS) return outcome;
      schedule({ isLocal: true, run: () => this.ondone(...outcome) });
      return undefined;
    }
  };
}

/** @param {() => unknown} work @returns {[error: unknown, result: unknown]} */
function attempt(work) {
  try {
    return [undefined, work()];
  } catch (error) {
    return [error, undefined];
  }
}
