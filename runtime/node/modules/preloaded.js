// An accelerator: vetted packages whose top levels ran before the snapshot.
//
// Their modules wait here, unseen, until the skill loads one. It is then adopted with all that it had loaded, provided
// that the variables which it read are still the same. Otherwise it runs again like any other package.
import { env, variables } from "../core/environment.js";
import { process } from "../core/library.js";
import { skill } from "../lambda/skill.js";
import { isLoadingHooked } from "./commonjs.js";

/**
 * @typedef {object} Preloaded
 * @property {any} module
 * @property {[string, string | undefined][]} conditions The variables that it and what it loads have read.
 * @property {(() => void)[]} onAdoption
 */

const { Promise } = globalThis;

/** By path. @type {Map<string, Preloaded>} */
export const preloaded = new Map();
/** What these have loaded is missing from `require.cache` until someone looks, which few skills do. @type {any[]} */
const adopted = [];

/** @param {string} filename @param {Record<string, any>} cache */
export function adopt(filename, cache) {
  const held = preloaded.get(filename);
  if (!held) return undefined;
  const isSame = process.env === env && held.conditions.every(([name, value]) => variables[name] === value);
  // The AWS SDK keeps the `Promise` that it finds as it loads, and some skills put in a library's first.
  if (skill.isPlain || !isSame || isLoadingHooked() || globalThis.Promise !== Promise) {
    // The rest are given up too, since they may refer to this one.
    abandonPreloaded(cache);
    return cache[filename];
  }
  adopted.push(held.module);
  cache[filename] = held.module;
  for (const prepare of held.onAdoption) prepare();
  return held.module;
}

/** From now on, a package that has not been adopted runs like any other. @param {Record<string, any>} cache */
export function abandonPreloaded(cache) {
  revealAdopted(cache);
  preloaded.clear();
}

/** @param {Record<string, any>} cache */
export function revealAdopted(cache) {
  while (adopted.length > 0) {
    const module = adopted.pop();
    if (!preloaded.delete(module.filename)) continue;
    cache[module.filename] = module;
    adopted.push(...module.children);
  }
  return cache;
}
