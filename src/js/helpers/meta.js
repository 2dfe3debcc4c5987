// Stands for `import.meta`.
/* eslint no-unused-vars: off -- the converted code uses these */
const __sandboxMeta = (() => {
  const { encodeURI, encodeURIComponent } = globalThis;
  /** @param {string} path */
  const toUrl = (path) => `file://${encodeURI(path).replace(/[?#]/g, encodeURIComponent)}`;
  /** @param {string} specifier */
  const resolve = (specifier) => {
    const found = require.resolve(specifier);
    return found.startsWith('/') ? toUrl(found) : `node:${found.replace(/^node:/, '')}`;
  };
  return { dirname: __dirname, filename: __filename, resolve, url: toUrl(__filename) };
})();
