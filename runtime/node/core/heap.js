// Readies the engine's heap for a snapshot. An instance pays for each page that it writes to.

/** The engine keeps a pool for each size of block up to this, in steps of 8 bytes. */
const LARGEST_POOLED = 512;
const PLUG_BYTES_PER_POOL = 24 * 1024;
const SPARE_NAMES = 1000;

/** @type {unknown[]} */
const kept = [];

export function settleHeap() {
  __cqjs.runGc();
  instantiateBuiltIns();
  makeRoom();
  plugPools();
}

/** Grows the engine's tables of names and of shapes if they are nearly full, or each instance would have to. */
export function makeRoom() {
  Array.from({ length: SPARE_NAMES }, (_, number) => ({ [`spare ${number}`]: true }));
}

/**
 * Keeps an object for each step of building one like `sample`, and like those inside it. The engine makes a new shape
 * for each property that is added, unless a living object has that shape already.
 * @param {unknown} sample
 */
export function keepShapes(sample) {
  if (typeof sample !== "object" || !sample) return;
  const entries = Array.isArray(sample) ? [] : Object.keys(sample).map((key) => [key, 0]);
  for (let count = 0; count <= entries.length; count++) kept.push(Object.fromEntries(entries.slice(0, count)));
  Object.values(sample).forEach(keepShapes);
}

/** The engine makes a built-in method's function object on first use. */
function instantiateBuiltIns() {
  const types = [Object, Function, Array, String, Number, Boolean, Symbol, Promise, Map, Set, RegExp, Date, Error];
  const iterators = [[].values(), new Map().keys(), new Set().keys()].map(Object.getPrototypeOf);
  const owners = [...types, ...types.map((type) => type.prototype), ...iterators, JSON, Math, Reflect];
  owners.forEach(Object.getOwnPropertyDescriptors);
}

/** Fills the gaps that garbage left all over the pools, so that an instance's own objects lie together. */
function plugPools() {
  for (let size = 8; size < LARGEST_POOLED; size += 8) {
    kept.push(Array.from({ length: PLUG_BYTES_PER_POOL / (size + 24) }, () => "x".repeat(size)));
  }
}
