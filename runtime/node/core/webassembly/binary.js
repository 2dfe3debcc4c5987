// Reads what a WebAssembly module imports and exports. Its code is not looked at.
import { host } from "../engine.js";

/**
 * @typedef {object} Interface
 * @property {{module: string, name: string, kind: string}[]} imports
 * @property {{name: string, kind: string}[]} exports
 * @property {{name: string, bytes: Uint8Array}[]} customSections
 * @property {boolean} hasStart
 */

const KINDS = ["function", "table", "memory", "global", "tag"];
const SECTIONS = { custom: 0, imports: 2, exports: 7, start: 8, last: 13 };
const PREAMBLE = [
  ["magic word", "00 61 73 6d"],
  ["version", "01 00 00 00"],
];
/** The reference types that a heap type follows. */
const [NULLABLE_REFERENCE, REFERENCE] = [0x63, 0x64];

export class MalformedModule extends Error {}

class Cursor {
  position = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @param {number} length */
  take(length) {
    if (this.position + length > this.bytes.length) {
      throw new MalformedModule(`expected ${length} bytes, fell off end @+${this.position}`);
    }
    this.position += length;
    return this.bytes.subarray(this.position - length, this.position);
  }

  byte() {
    return this.position < this.bytes.length ? this.bytes[this.position++] : this.take(1)[0];
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.byte();
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }

  /** @returns {string} */
  name() {
    return host("text.decode", this.take(this.number()), "utf8");
  }

  kind() {
    const kind = KINDS[this.byte()];
    if (!kind) throw new MalformedModule(`invalid kind @+${this.position}`);
    return kind;
  }

  /** @template T @param {(cursor: Cursor) => T} readItem */
  list(readItem) {
    const items = [];
    for (let left = this.number(); left > 0; left--) items.push(readItem(this));
    return items;
  }
}

/** @param {Uint8Array} bytes @returns {Interface} */
export function readInterface(bytes) {
  if (bytes.length === 0) throw new MalformedModule("BufferSource argument is empty");
  const cursor = new Cursor(bytes);
  for (const [what, expected] of PREAMBLE) {
    const found = Array.from(cursor.take(4), (byte) => byte.toString(16).padStart(2, "0")).join(" ");
    if (found === expected) continue;
    throw new MalformedModule(`expected ${what} ${expected}, found ${found} @+${cursor.position - 4}`);
  }
  /** @type {Interface} */
  const result = { imports: [], exports: [], customSections: [], hasStart: false };
  while (cursor.position < bytes.length) {
    const id = cursor.byte();
    if (id > SECTIONS.last) throw new MalformedModule(`unknown section code #0x${id.toString(16)}`);
    const section = new Cursor(cursor.take(cursor.number()));
    if (id === SECTIONS.imports) result.imports = section.list(readImport);
    if (id === SECTIONS.exports) result.exports = section.list(readExport);
    if (id === SECTIONS.start) result.hasStart = true;
    if (id === SECTIONS.custom) {
      result.customSections.push({ name: section.name(), bytes: section.bytes.slice(section.position) });
    }
  }
  return result;
}

/** @param {Cursor} cursor */
function readImport(cursor) {
  const entry = { module: cursor.name(), name: cursor.name(), kind: cursor.kind() };
  if (entry.kind === "table" || entry.kind === "global") {
    const type = cursor.byte();
    if (type === NULLABLE_REFERENCE || type === REFERENCE) cursor.number();
  }
  if (entry.kind === "table" || entry.kind === "memory") {
    const hasMaximum = cursor.byte() & 1;
    if (hasMaximum) cursor.number();
  }
  if (entry.kind === "tag") cursor.byte();
  // A type's index, a limit, or whether a global is mutable.
  cursor.number();
  return entry;
}

/** @param {Cursor} cursor */
function readExport(cursor) {
  const entry = { name: cursor.name(), kind: cursor.kind() };
  cursor.number();
  return entry;
}
