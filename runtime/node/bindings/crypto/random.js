// Random bytes, which follow the case's seed.
import { host } from "../../core/engine.js";
import { bytesOf } from "../buffer.js";
import { jobClass } from "./job.js";

const PIECE_BYTES = 64 * 1024;
const SEED_BYTES = 32;

/** @param {Uint8Array} target */
export function fillRandomly(target) {
  for (let offset = 0; offset < target.length; offset += PIECE_BYTES) {
    target.set(host("random.bytes", Math.min(PIECE_BYTES, target.length - offset)), offset);
  }
  return target;
}

/** The entropy for one call to the host. @returns {Uint8Array} */
export const seed = () => host("random.bytes", SEED_BYTES);

const RandomBytesJob = jobClass((target, offset, size) => () => {
  fillRandomly(bytesOf(target, offset, offset + size));
});

export const members = { RandomBytesJob, secureBuffer: (/** @type {number} */ size) => new Uint8Array(size) };
