// `process.env`.
import { node } from "./host.js";
import { setZone } from "./local-time.js";
import { noteEffect, observer } from "./purity.js";

/** @type {Record<string, string>} */
export let variables = {};

/** Drops the empty environment of the build. */
export function useCaseEnvironment() {
  variables = JSON.parse(node.environment());
  setZone(variables.TZ);
}

/** @param {string | symbol} name */
function read(name) {
  if (typeof name === "string") observer.current?.variables.add(name);
  return variables;
}

/** @param {string | symbol} key @param {unknown} value */
function write(key, value) {
  const name = String(key);
  noteEffect();
  if (observer.current) return true;
  variables[name] = String(value);
  if (name === "TZ") setZone(variables.TZ);
  return true;
}

/** @type {Record<string, string | undefined>} */
export const env = new Proxy(
  {},
  {
    get: (_, name) => Reflect.get(read(name), name),
    has: (_, name) => name in read(name),
    getOwnPropertyDescriptor: (_, name) => Reflect.getOwnPropertyDescriptor(read(name), name),
    set: (_, name, value) => write(name, value),
    defineProperty: (_, name, { value }) => write(name, value),
    deleteProperty(_, name) {
      noteEffect();
      Reflect.deleteProperty(variables, name);
      if (name === "TZ") setZone(undefined);
      return true;
    },
    ownKeys() {
      noteEffect();
      return Reflect.ownKeys(variables);
    },
  },
);
