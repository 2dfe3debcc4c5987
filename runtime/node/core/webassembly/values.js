// The memories, tables and globals that JavaScript can make without any module.
import { lacking, unsupported } from "../errors.js";

/** Older runtimes hide it from the skill. */
const moveBuffer = ArrayBuffer.prototype.transfer;
const PAGE_SIZE = 65536;
const MAX_PAGES = 65536;

/** @typedef {{initial: number, maximum?: number, shared?: boolean, element?: string}} Limits */

export class Memory {
  /** It is only made when it is read, since libraries reserve much and may never use it. @type {ArrayBufferLike} */
  #buffer;
  #pages;
  #maximum;
  #isShared;

  /** @param {Limits} limits */
  constructor({ initial, maximum = MAX_PAGES, shared = false }) {
    if (initial === undefined) throw new TypeError("WebAssembly.Memory(): Property 'initial': required");
    if (initial > maximum) {
      const problem = `value ${maximum} is below the lower bound ${initial}`;
      throw new RangeError(`WebAssembly.Memory(): Property 'maximum': ${problem}`);
    }
    this.#pages = initial;
    this.#maximum = maximum;
    this.#isShared = shared;
  }

  get buffer() {
    this.#buffer ??= new (this.#isShared ? SharedArrayBuffer : ArrayBuffer)(this.#pages * PAGE_SIZE);
    return this.#buffer;
  }

  /** @param {number} pages */
  grow(pages) {
    const before = this.#pages;
    if (before + pages > this.#maximum) throw new RangeError("WebAssembly.Memory.grow(): Maximum memory size exceeded");
    if (this.#buffer && this.#isShared) unsupported("growing a shared `WebAssembly.Memory`");
    this.#pages += pages;
    this.#buffer &&= moveBuffer.call(this.#buffer, this.#pages * PAGE_SIZE);
    return before;
  }
}

export class Table {
  /** @type {unknown[]} */
  #items;
  #maximum;
  #empty;

  /** @param {Limits} limits @param {unknown} [value] */
  constructor({ element, initial, maximum = Infinity }, value) {
    this.#empty = element === "externref" ? undefined : null;
    this.#items = Array(initial).fill(value ?? this.#empty);
    this.#maximum = maximum;
  }

  get length() {
    return this.#items.length;
  }

  /** @param {number} index */
  get(index) {
    return this.#items[this.#checked("get", index)];
  }

  /** @param {number} index @param {unknown} [value] */
  set(index, value = this.#empty) {
    this.#items[this.#checked("set", index)] = value;
  }

  /** @param {number} count @param {unknown} [value] */
  grow(count, value = this.#empty) {
    const { length } = this;
    if (length + count > this.#maximum) {
      throw new RangeError(`WebAssembly.Table.grow(): failed to grow table by ${count}`);
    }
    this.#items = this.#items.concat(Array(count).fill(value));
    return length;
  }

  /** @param {string} method @param {number} index */
  #checked(method, index) {
    if (index < this.length) return index;
    throw new RangeError(`WebAssembly.Table.${method}(): invalid index ${index} into table of size ${this.length}`);
  }
}

/** @type {Record<string, (value: any) => unknown>} */
const CONVERSIONS = {
  i32: (value) => value | 0,
  i64: (value = 0n) => BigInt.asIntN(64, value),
  f32: (value = 0) => Math.fround(value),
  f64: (value = 0) => Number(value),
  externref: (value) => value,
  anyfunc: (value = null) => value,
};

export class Global {
  #value;
  #convert;
  #isMutable;

  /** @param {{value: string, mutable?: boolean}} type @param {unknown} [value] */
  constructor(type, value) {
    this.#convert = CONVERSIONS[type.value];
    if (!this.#convert) {
      throw new TypeError("WebAssembly.Global(): Descriptor property 'value' must be a WebAssembly type");
    }
    this.#isMutable = type.mutable;
    this.#value = this.#convert(value);
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    if (!this.#isMutable) {
      throw new TypeError("set WebAssembly.Global.value: Can't set the value of an immutable global.");
    }
    this.#value = this.#convert(value);
  }

  valueOf() {
    return this.#value;
  }
}

/** Only a module's code could tell one from another. */
export class Tag {}

export const Exception = lacking("WebAssembly.Exception");
