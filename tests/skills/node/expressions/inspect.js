const { Console } = require('node:console');
const { Writable } = require('node:stream');
const { format, formatWithOptions, inspect } = require('node:util');

/** What a console writes while it is used. */
function printed(use) {
  let text = '';
  const stream = new Writable({
    write(chunk, encoding, done) {
      text += chunk;
      done();
    },
  });
  use(new Console(stream));
  return text;
}

/** A stack holds paths, which differ between machines. */
function withoutFrames(error) {
  error.stack = `${error.name}: ${error.message}`;
  return error;
}

module.exports = {
  primitives: () => ["it's", 'a\n"b"\'', -0, 10n, Symbol('s'), null, undefined].map((value) => inspect(value)),
  'an envelope beyond the depth': () => inspect({ request: { intent: { slots: { city: { value: 'Rome' } }, list: [[1]] } } }),
  'an envelope at any depth': () => inspect({ request: { type: 'IntentRequest', intent: { name: 'WeatherIntent', slots: { city: { name: 'city', value: 'Rome' } } } } }, { depth: null }),
  'keys that need quotes': () => inspect({ 'en-US': 1, plain: 2, 3: 3, [Symbol('s')]: 4 }),
  'a long array': () => inspect(Array.from({ length: 120 }, (unused, index) => index * 7)),
  'an array of wide characters': () => inspect(Array.from({ length: 14 }, (unused, index) => '天気😀'.repeat(index % 3))),
  'holes and extra keys': () => inspect(Object.assign(Array(4), { 1: 'a', extra: true })),
  'a match': () => inspect('a1'.match(/(?<digit>\d)/)),
  'a long string with line breaks': () => inspect({ text: 'A line that is rather long, and goes on for a while.\n'.repeat(2) }),
  'maps and sets': () => inspect([new Map([['a', { b: 1 }]]), new Set([1, 'a']), new WeakMap()]),
  iterators: () => inspect([new Map([['a', 1]]).entries(), new Set([1]).values(), [1].values(), (function* () {})()]),
  'classes and instances': () => {
    class Player { score = 1; }
    class Guest extends Player {}
    return inspect([Player, Guest, new Guest(), Object.create(null), Object.create(Player.prototype)]);
  },
  functions: () => inspect([function named() {}, () => {}, async function later() {}, function* many() {}, Object.assign(() => {}, { a: 1 }), Math.max]),
  'getters and setters': () => [false, true].map((getters) => inspect({ get a() { return 1; }, set b(value) { this.c = value; } }, { getters })),
  'a cycle': () => {
    const node = { children: [] };
    node.children.push({ parent: node });
    return inspect(node);
  },
  promises: () => {
    const rejected = Promise.reject(3);
    rejected.catch(() => {});
    return inspect([Promise.resolve({ a: 1 }), new Promise(() => {}), rejected]);
  },
  'dates, regexes and boxes': () => inspect([new Date(0), new Date(NaN), /a/gi, Object(1), Object('a'), Object(true)]),
  'binary data': () => inspect([Buffer.from('hi'), Buffer.alloc(60), new Uint8Array(2), new ArrayBuffer(2), new DataView(new ArrayBuffer(1))]),
  'an error with a code and a cause': () => inspect(Object.assign(withoutFrames(new Error('outer', { cause: withoutFrames(new TypeError('inner')) })), { code: 'E' })),
  'the first line of an error': () => inspect(new (class SlotError extends Error {})('empty')).split('\n')[0],
  'a proxy': () => [false, true].map((showProxy) => inspect(new Proxy({ a: 1 }, {}), { showProxy })),
  'arguments and tags': () => inspect([(function () { return arguments; })(1), { [Symbol.toStringTag]: 'Tag' }, Math]),
  'a custom inspection': () => inspect({ secret: { [inspect.custom]: (depth, options) => options.stylize(`<hidden ${depth}>`, 'special') } }),
  colours: () => inspect({ a: 1, b: 'c', d: null }, { colors: true }),
  'options for the layout': () => [{ compact: false }, { sorted: true, breakLength: 10 }, { maxArrayLength: 1, maxStringLength: 2, numericSeparator: true }].map((options) => inspect({ b: [10000, 2], a: 'text' }, options)),
  'hidden properties': () => inspect([1], true, 1),
  'a URL': () => inspect(new URL('https://a.example/b?c=d')),
  'web classes': () => inspect([new Headers({ a: 'b' }), new AbortController(), new Blob(['a'])]),
  'an emitter': () => inspect(new (require('node:events'))()),
  'format with each placeholder': () => format('%s %d %i %f %j %O %c%%', 'a', '1.5', 2.9, '3.5x', { a: 1 }, [1], 'color: red'),
  'format with %s': () => [{ a: { b: { c: 1 } } }, [1, 2], null, -0, 5n, Symbol('s'), new Date(0), { toString: () => 'own' }].map((value) => format('%s', value)),
  'format with %o': () => format('%o', { list: [1] }),
  'format with too few and too many values': () => [format('%s and %s', 'a'), format('%s', 'a', 'b', { c: 1 }), format(1, 'a'), format('100%'), format('%d', {})],
  formatWithOptions: () => formatWithOptions({ depth: 0 }, 'got %O', { a: { b: 1 } }),
  'console.log': () => printed((console) => console.log('score %d:', 3, { list: ['a'] }, undefined)),
  'console.table': () => printed((console) => console.table([{ name: 'Zoë', score: 3 }, { name: '太郎', level: 1 }])),
  'console.group': () => printed((console) => [console.group('turn'), console.warn('a\nb'), console.groupEnd(), console.info('c')]),
  'console.count': () => printed((console) => [console.count(), console.count('a'), console.countReset(), console.count()]),
  'console.dir and assert': () => printed((console) => [console.dir({ a: { b: 1 } }, { depth: 0 }), console.assert(false, 'no %s', 'slot'), console.assert(true)]),
  'console.time': () => printed((console) => [console.time('call'), console.timeEnd('call')]).replace(/[\d.]+m?s/, 'TIME'),
  'the methods of the console': () => ['log', 'debug', 'trace', 'table', 'timeLog', 'dirxml', 'clear', 'Console'].map((name) => typeof console[name]),
};
