// Errors in Node's style, and those for what the sandbox lacks.
import { host } from "./host.js";
import { noteEffect } from "./purity.js";
import { callerLocation } from "./stack.js";

/** @param {string} code @param {string} message @param {ErrorConstructor} [Type] */
export const coded = (code, message, Type = Error) => Object.assign(new Type(message), { code });

/** Fails the case, whatever the skill makes of the error. @param {string} what @returns {never} */
export function unsupported(what) {
  const location = callerLocation();
  noteEffect();
  host.unsupported(what.toWellFormed(), location);
  throw coded("ERR_SANDBOX_UNSUPPORTED", `the sandbox does not support ${what}${location && ` (${location})`}`);
}

/** A function or class that can be imported and extended, but not used. @param {string} name @returns {any} */
export function lacking(name) {
  return function () {
    unsupported(`\`${name}\``);
  };
}

/**
 * Adds members that fail when they are used.
 * @template {object} T
 * @param {string} owner @param {T} members @param {string} names Separated by spaces.
 */
export function withLacking(owner, members, names) {
  for (const name of names.split(/\s+/)) members[name] ??= lacking(`${owner}.${name}`);
  return members;
}
