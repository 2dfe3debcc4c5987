// Randomness that follows the case's seed. The engine's own generator would be frozen into the snapshot.
import { nodeProcess } from "./host.js";
import { noteEffect } from "./purity.js";

/** @type {Int32Array | undefined} */
let state;

/** @param {number} length @returns {Uint8Array} */
export function entropy(length) {
  noteEffect();
  return nodeProcess.entropy(length);
}

export function forgetSeed() {
  state = undefined;
}

/** The small fast counting generator, sfc32. */
function next() {
  const s = (state ??= new Int32Array(entropy(16).buffer));
  const result = (s[0] + s[1] + s[3]++) | 0;
  s[0] = s[1] ^ (s[1] >>> 9);
  s[1] = s[2] + (s[2] << 3);
  s[2] = ((s[2] << 21) | (s[2] >>> 11)) + result;
  return result >>> 0;
}

export function random() {
  noteEffect();
  return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}
