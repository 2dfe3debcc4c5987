// Loads the other files of this folder as CommonJS. The host calls this expression's value.

/**
 * @param {(name: string, ...texts: string[]) => string} ask
 * @param {(code: string, file: string) => any} evaluate
 */
(ask, evaluate) => {
  /** @type {Map<string, {exports: any}>} */
  const loaded = new Map();
  /** @param {string} name */
  const load = (name) => {
    let module = loaded.get(name);
    if (!module) {
      loaded.set(name, (module = { exports: {} }));
      evaluate(`(function (module, require) {"use strict";${ask("own", name)}\n})`, name)(module, load);
    }
    return module.exports;
  };
  Object.assign(load("./host.js").rust, { ask, evaluate });
  return load("./main.js");
};
