// How Node's library calls its file system binding: at once, with a callback, or for a promise.
import { facts, internalBinding, requireBuiltin } from "../../core/library.js";
import { schedule } from "../../core/loop.js";

/** @typedef {string | Uint8Array} Path */

export const kUsePromises = Symbol("fs_use_promises_symbol");

export class FSReqCallback {
  /** @type {(error: Error | null, result?: unknown) => void} */
  oncomplete;
}

/** What a system call refuses. It becomes an `Error`, which costs a stack trace, only if Node's library is told. */
export class Failure {
  /** @param {string} code */
  constructor(code) {
    this.code = code;
    /** @type {{syscall: string, path?: Path, dest?: Path} | undefined} */
    this.call = undefined;
  }

  get errno() {
    return internalBinding("uv")[`UV_${this.code}`];
  }

  toError() {
    const { errno, code, call } = this;
    const details = { errno, code, syscall: call.syscall };
    let message = `${code}: ${facts.errorMessages[code]}, ${call.syscall}`;
    if (call.path !== undefined) message += ` '${(details.path = textOf(call.path))}'`;
    if (call.dest !== undefined) message += ` -> '${(details.dest = textOf(call.dest))}'`;
    return Object.assign(new Error(message), details);
  }
}

/** @param {string} code @returns {never} */
export function fail(code) {
  throw new Failure(code);
}

/** The result, or the failure. @template T @param {() => T} work @returns {T | Failure} */
export function attempt(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Failure) return error;
    throw error;
  }
}

/**
 * Does the work at once, as a thread of Node's may, and tells of it in the way that `request` asks for.
 * @param {unknown} request @param {Failure["call"]} call What an error names. @param {() => unknown} work
 * @returns {any}
 */
export function perform(request, call, work) {
  const outcome = attempt(work);
  const hasFailed = outcome instanceof Failure;
  if (hasFailed) outcome.call ??= call;
  if (request === kUsePromises) {
    return new Promise((resolve, reject) => {
      schedule({ isLocal: true, run: () => (hasFailed ? reject(outcome.toError()) : resolve(outcome)) });
    });
  }
  if (request instanceof FSReqCallback) {
    const run = () => {
      if (hasFailed) request.oncomplete(outcome.toError());
      else if (outcome === undefined) request.oncomplete(null);
      else request.oncomplete(null, outcome);
    };
    schedule({ isLocal: true, run });
    return undefined;
  }
  if (hasFailed) throw outcome.toError();
  return outcome;
}

/** @param {string | Uint8Array} content @param {string} [encoding] @returns {any} */
export const bufferOf = (content, encoding) => requireBuiltin("buffer").Buffer.from(content, encoding);

/** @param {Path} path @returns {string} */
export const textOf = (path) => (typeof path === "string" ? path : bufferOf(path).toString());

/** A name or a path, as the caller wants it. @param {string} text @param {string} [encoding] */
export function encoded(text, encoding) {
  if (!encoding || encoding === "utf8") return text;
  return encoding === "buffer" ? bufferOf(text) : bufferOf(text).toString(encoding);
}
