const Module = require('node:module');
const path = require('node:path');

const relative = (file) => path.relative(__dirname, file);
const topLevelThis = this;
const originalExports = exports;

/** The code of the error that loading ends in. Its message would hold paths. */
const codeOf = (load) => (async () => load())().then(() => 'loaded', (error) => error.code);

module.exports = {
  'the variables of a module': () => [relative(__filename), module.filename === __filename, module.path === __dirname, module.loaded, topLevelThis === originalExports],
  'a module is not the main one': () => [require.main === module, relative(module.parent.filename)],
  'where packages are looked for': () => module.paths.slice(0, 2).map(relative),
  'JSON without its extension': () => [require('./loaded/strings'), require('./loaded/strings') === require('./loaded/strings.json')],
  'the index of a folder': () => [require('./loaded/folder'), relative(require.resolve('./loaded/folder/'))],
  'an absolute and computed path': () => require(path.join(__dirname, 'loaded', ['strings', 'json'].join('.'))),
  'a cycle sees what is there so far': () => require('./loaded/first'),
  'deleting from the cache': () => {
    const first = require('./loaded/fresh');
    const same = first === require('./loaded/fresh');
    delete require.cache[require.resolve('./loaded/fresh')];
    return [same, first === require('./loaded/fresh')];
  },
  'a module that throws is not kept': () => codeOf(() => require('./loaded/throws')).then(() => require.resolve('./loaded/throws') in require.cache),
  'a missing package': () => (async () => require('not-installed'))().catch((error) => [error.code, error.message.split('\n')[0], relative(error.requireStack[0])]),
  'names differ by case': () => codeOf(() => require('./loaded/Strings.json')),
  'require of an ES module': () => codeOf(() => require('./loaded/counter.mjs')),
  'require of nothing': () => require(undefined),
  'an unknown built-in': () => require('node:nothing'),
  'built-ins with and without the prefix': () => [require('path') === require('node:path'), require.resolve('fs'), require.resolve('node:fs'), require('fs/promises') === require('fs').promises],
  isBuiltin: () => ['fs', 'node:test', 'test', 'stream/web', 'axios'].map(Module.isBuiltin),
  builtinModules: () => Module.builtinModules,
  createRequire: () => Module.createRequire(path.join(__dirname, 'loaded/any.js'))('./strings.json'),
  'require.extensions': () => Object.keys(require.extensions),
  'wrapping require, as tracers do': () => {
    const [original, seen] = [Module.prototype.require, []];
    Module.prototype.require = function (name) {
      seen.push(name);
      return original.call(this, name);
    };
    require('./loaded/strings');
    Module.prototype.require = original;
    return seen;
  },
  'an alias, as module-alias makes one': () => {
    const original = Module._resolveFilename;
    Module._resolveFilename = (name, ...rest) => original.call(Module, name.replace('@data', './loaded'), ...rest);
    try {
      return require('@data/strings');
    } finally {
      Module._resolveFilename = original;
    }
  },
  'a module from a string': () => {
    const made = new Module('made');
    made._compile('module.exports = 6 * 7', path.join(__dirname, 'made.js'));
    return made.exports;
  },
  'import of an ES module': async () => {
    const counter = await import('./loaded/counter.mjs');
    return [Object.keys(counter), counter.default, counter.increase() === counter.count, counter[Symbol.toStringTag]];
  },
  'import.meta': async () => {
    const { meta } = await import('./loaded/counter.mjs');
    return [relative(meta.filename), relative(meta.dirname), meta.url.startsWith('file:///'), meta.resolve('./a.js') === new URL('a.js', meta.url).href];
  },
  'import of CommonJS': async () => ({ ...(await import('./loaded/named.cjs')) }),
  'import of a built-in': async () => [(await import('node:path')).default === path, (await import('path')).join === path.join],
  'import of JSON': async () => (await import('./loaded/strings.json', { with: { type: 'json' } })).default,
  'import of JSON without its type': () => codeOf(() => import('./package.json')),
  'import without an extension': () => codeOf(() => import('./loaded/fresh')),
  'import of a folder': () => codeOf(() => import('./loaded/folder')),
  'import of a data URL': async () => (await import('data:text/javascript,export default 7')).default,
};
