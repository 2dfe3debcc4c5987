// A binding with the shape and the constants of Node's own, in which every function fails the case by name.
// `bindings/` then fills in those that work, so one that is missing is never a plain `TypeError`.
import { engine, host } from "./engine.js";
import { lackingInBinding } from "./errors.js";

/** @param {string} name @returns {any} */
export function outlineOf(name) {
  const text = host("runtime.text", `bindings/${name}.json`);
  return text === undefined ? {} : revive(JSON.parse(text), name);
}

/** @param {any} value What `install/library.js` wrote. @param {string} path @returns {unknown} */
function revive(value, path) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => revive(item, path));
  if ("$number" in value) return Number(value.$number);
  if ("$array" in value) return new globalThis[value.$array](value.length);
  if ("$symbol" in value) {
    return path.startsWith("util.privateSymbols") ? engine.privateSymbol(value.$symbol) : Symbol(value.$symbol);
  }
  if ("$function" in value) {
    const stub = Object.assign(lackingInBinding(path), value.$function);
    for (const method of value.methods) stub.prototype[method] = lackingInBinding(`${path}.${method}`);
    return stub;
  }
  const { $hidden: hidden = [], ...members } = value;
  const revived = path.startsWith("constants.") ? Object.create(null) : {};
  for (const [name, member] of Object.entries(members)) revived[name] = revive(member, `${path}.${name}`);
  for (const name of hidden) Object.defineProperty(revived, name, { enumerable: false });
  return revived;
}
