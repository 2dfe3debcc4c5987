// `AbortController`.
import { Event, EventTarget } from "event-target-shim";
import { setTimeout } from "../core/timers.js";

export { Event, EventTarget };

export class AbortSignal extends EventTarget {
  aborted = false;
  /** @type {unknown} */
  reason;
  /** @type {((event: Event) => void) | null} */
  onabort = null;

  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @param {number} delay */
  static timeout(delay) {
    const signal = new AbortSignal();
    setTimeout(
      () => abort(signal, new DOMException("The operation was aborted due to timeout", "TimeoutError")),
      delay,
    ).unref();
    return signal;
  }

  /** @param {AbortSignal[]} signals */
  static any(signals) {
    const any = new AbortSignal();
    for (const signal of signals) {
      if (signal.aborted) abort(any, signal.reason);
      signal.addEventListener("abort", () => abort(any, signal.reason));
    }
    return any;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }
}

export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}

/** @param {AbortSignal} signal @param {unknown} reason */
function abort(signal, reason = new DOMException("This operation was aborted", "AbortError")) {
  if (!signal.aborted) {
    const event = new Event("abort");
    Object.assign(signal, { aborted: true, reason }).onabort?.(event);
    signal.dispatchEvent(event);
  }
  return signal;
}
