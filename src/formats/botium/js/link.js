// Runs Botium convos as the scripts of a case. Its modules and its settings follow.

/** @typedef {(module: {exports: unknown}, exports: unknown, require: (name: string) => unknown) => void} Body */

/**
 * @param {Record<string, [Record<string, string> | null, Body]>} modules By id. A user's own has the ids of its imports.
 * @param {import("./run.js").Settings} settings
 */
module.exports.link = (modules, settings) => {
  /** @type {Map<string, {exports: unknown}>} */
  const loaded = new Map();
  /** @param {string} id @returns {any} */
  const load = (id) => {
    if (!Object.hasOwn(modules, id)) return load("./extensions.js").provided[id];
    if (!loaded.has(id)) {
      const [imports, body] = modules[id];
      const own = { exports: {} };
      loaded.set(id, own);
      body.call(own.exports, own, own.exports, (name) => {
        const found = imports ? imports[name] : name;
        if (found) return load(found);
        throw new Error(`custom code has no I/O, so it cannot require \`${name}\``);
      });
    }
    return loaded.get(id)?.exports;
  };
  return { botium: load("./run.js").start(settings, load) };
};
