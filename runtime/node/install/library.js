// Writes to `data/` what the runtime takes from the pinned Node: its JavaScript library, an outline of the bindings
// that the library expects, and Intl's data. It runs once, under that Node with `--expose-internals`.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { writeData } from "../intl/data.js";
import { asOnLinux } from "./linux.js";

const { internalBinding } = createRequire(import.meta.url)("internal/test/binding");

/** V8's profiler tools and the TypeScript stripper, which need what the sandbox lacks and are most of the bytes. */
const UNUSED = /^internal\/deps\/(v8|amaro)\//;
/** It holds the library's source. */
const NOT_OUTLINED = "builtins";

/** @param {string} path @param {string} text */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/**
 * A value as JSON, with a note in place of each function, symbol and typed array. `core/outline.js` reads it back.
 * @param {any} value @param {number} depth @returns {unknown}
 */
function outline(value, depth) {
  if (typeof value === "symbol") return { $symbol: value.description };
  if (ArrayBuffer.isView(value)) return { $array: value.constructor.name, length: Reflect.get(value, "length") };
  if (typeof value === "function") {
    const constants = Object.entries(value).filter(([, member]) => typeof member === "number");
    const methods = Object.getOwnPropertyNames(value.prototype ?? {}).filter((name) => name !== "constructor");
    return { $function: Object.fromEntries(constants), methods };
  }
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  if (typeof value !== "object" || value === null) return typeof value === "bigint" ? Number(value) : value;
  if (Array.isArray(value)) return value.map((item) => outline(item, depth + 1));
  const names = depth > 4 ? [] : Object.getOwnPropertyNames(value);
  const members = Object.fromEntries(names.map((name) => [name, outline(value[name], depth + 1)]));
  const hidden = names.filter((name) => !Object.prototype.propertyIsEnumerable.call(value, name));
  return hidden.length > 0 ? { ...members, $hidden: hidden } : members;
}

const { natives, builtinIds, config } = internalBinding("builtins");
const ids = builtinIds.filter((/** @type {string} */ id) => !UNUSED.test(id)).sort();
const bindingNames = new Set();
for (const id of ids) {
  write(`data/library/${id}.js`, natives[id]);
  for (const [, name] of natives[id].matchAll(/internalBinding\('(\w+)'\)/g)) bindingNames.add(name);
}

for (const name of bindingNames) {
  if (name === NOT_OUTLINED) continue;
  let binding;
  try {
    binding = internalBinding(name);
  } catch {
    // The library also names bindings that only other builds of Node have.
    continue;
  }
  write(`data/bindings/${name}.json`, JSON.stringify(asOnLinux(name, outline(binding, 0))));
}

const facts = {
  builtinIds: ids,
  config,
  versions: process.versions,
  options: internalBinding("options").getCLIOptionsValues(),
  errorMessages: Object.fromEntries(internalBinding("uv").getErrorMap().values()),
};
write("data/facts.json", JSON.stringify(facts));

await writeData("data/intl");
