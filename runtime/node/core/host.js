// The host's imports. A string with a lone surrogate cannot cross to it, so a skill's text is mended first.
import host from "skill-sandbox:runtime/host@0.1.0";
import node from "skill-sandbox:runtime/node@0.1.0";
import nodeProcess from "skill-sandbox:runtime/node-process@0.1.0";
import { noteEffect } from "./purity.js";

export { host, node, nodeProcess };

/** @param {string} text @returns {Uint8Array} */
export const encode = (text) => node.encode(text.toWellFormed());

/** @param {boolean} isError @param {string} text */
export function log(isError, text) {
  noteEffect();
  host.log(isError, text.toWellFormed());
}
