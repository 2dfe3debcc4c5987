// Starts every module that is converted to CommonJS. The module may have an `Object` of its own.
/* eslint no-unused-vars: off -- the converted code uses these */
globalThis.Object.defineProperty(exports, '__esModule', { value: true });

/** @param {string} name @param {() => unknown} read */
function __sandboxExport(name, read) {
  const get = () => {
    try {
      return read();
    } catch (error) {
      // In a cycle the binding may not be initialised yet. The output of tsc and of bundlers then gives `undefined`.
      if (error instanceof globalThis.ReferenceError) return undefined;
      throw error;
    }
  };
  globalThis.Object.defineProperty(exports, name, { enumerable: true, get });
}

/** @param {any} source */
function __sandboxExportAll(source) {
  const { Object } = globalThis;
  for (const name of Object.keys(source ?? {})) {
    if (name !== 'default' && !Object.hasOwn(exports, name)) __sandboxExport(name, () => source[name]);
  }
}
