const assert = require('node:assert');
const util = require('node:util');

/** The names in `util.types` that hold for a value. */
const typesOf = (value) => Object.keys(util.types).filter((name) => util.types[name](value)).sort();

module.exports = {
  promisify: () => util.promisify((a, done) => done(null, a, 'dropped'))('kept'),
  'promisify passes an error on': () => util.promisify((done) => done(new RangeError('no')))(),
  'promisify of setTimeout': () => util.promisify(setTimeout)(1, 'value'),
  'promisify of undefined': () => util.promisify(undefined),
  callbackify: () => new Promise((resolve) => util.callbackify(() => Promise.reject(null))((error) => resolve([error, error.reason]))),
  inherits: () => {
    const EventEmitter = require('node:events');
    function Game() { EventEmitter.call(this); }
    util.inherits(Game, EventEmitter);
    return [new Game() instanceof EventEmitter, Game.super_ === EventEmitter, new Game().emit('start')];
  },
  deprecate: () => util.deprecate((a) => a + 1, 'old')(1),
  debuglog: () => util.debuglog('quiz').enabled,
  'old helpers': () => [util.isArray([]), util.isString('a'), util.isNullOrUndefined(null), util.isDate(new Date(0)), util._extend({ a: 1 }, { b: 2 })],
  isDeepStrictEqual: () => [[{ a: [1] }, { a: [1] }], [0, -0], [NaN, NaN], [new Set([{}]), new Set([{}])], [{}, Object.create(null)], [Buffer.from('a'), Buffer.from('b')]].map(([a, b]) => util.isDeepStrictEqual(a, b)),
  'types of collections': () => [new Map(), new Set(), new WeakMap(), new Map().keys(), new Set().keys(), Object.create(Map.prototype)].map(typesOf),
  'types of functions': () => [async () => {}, function* () {}, async function* () {}, (function* () {})(), (function () { return arguments; })()].map(typesOf),
  'types of binary data': () => [Buffer.alloc(1), new Float64Array(1), new ArrayBuffer(1), new SharedArrayBuffer(1), new DataView(new ArrayBuffer(1))].map(typesOf),
  'types of other objects': () => [new Date(0), /a/, new TypeError(), Object.create(Error.prototype), Promise.resolve(), { then() {} }, new Proxy({}, {}), Object(1n)].map(typesOf),
  parseArgs: () => util.parseArgs({ args: ['-v', '--level=2', '--tag', 'a', '--tag', 'b', 'rest'], allowPositionals: true, options: { verbose: { type: 'boolean', short: 'v' }, level: { type: 'string' }, tag: { type: 'string', multiple: true } } }),
  'parseArgs with an unknown option': () => util.parseArgs({ args: ['--what'] }),
  parseEnv: () => util.parseEnv('A=1\n# note\nB="two words"\nexport C=3 # more'),
  'styleText and its removal': () => [util.styleText(['bold', 'red'], 'a', { validateStream: false }), util.stripVTControlCharacters('\x1b[31ma\x1b[0m')],
  MIMEType: () => {
    const type = new util.MIMEType('Text/HTML; Charset="utf-8"');
    return [type.essence, type.params.get('charset'), String(type)];
  },
  getSystemErrorName: () => [util.getSystemErrorName(-2), util.getSystemErrorMap().get(-111)],
  toUSVString: () => util.toUSVString('a\ud800'),
  'assert with a message': () => assert(0, 'a slot is needed'),
  'assert without a message': () => assert.ok([].length > 0),
  'assert with an error': () => assert(false, new RangeError('own')),
  'assert.equal is loose': () => [assert.equal(1, '1'), assert.deepEqual({ a: 1 }, { a: '1' }), assert.notStrictEqual(0, -0)],
  'assert.strictEqual of numbers': () => assert.strictEqual(1, 2),
  'assert.strictEqual of sentences': () => assert.strict.equal('You have 1 point.', 'You have 1 points.'),
  'assert.deepStrictEqual': () => assert.deepStrictEqual({ a: 1, b: [1, 2] }, { a: 1, b: [1, 3] }),
  'assert.match': () => assert.match('hello', /bye/),
  'assert.throws with a shape': () => assert.throws(() => new URL('a'), { code: 'ERR_INVALID_URL', name: 'TypeError' }),
  'assert.throws when nothing does': () => assert.throws(() => {}, TypeError),
  'assert.rejects when nothing does': () => assert.rejects(async () => {}),
  'assert.ifError': () => assert.ifError(new Error('passed on')),
  'assert.fail': () => assert.fail(),
  'the fields of an AssertionError': () => ({ ...new assert.AssertionError({ actual: 1, expected: 2, operator: '===' }) }),
  'structuredClone of data': () => structuredClone({ at: new Date(0), seen: new Set([1]), by: new Map([['a', /b/g]]), none: undefined, big: 1n, bytes: Buffer.from([1]) }),
  'structuredClone keeps cycles': () => {
    const node = {};
    const copy = structuredClone(Object.assign(node, { self: node }));
    return [copy.self === copy, copy === node];
  },
  'structuredClone drops prototypes': () => util.inspect(structuredClone([new (class Player { score = 1; })(), { get a() { return 1; } }])),
  'structuredClone of an error': () => {
    const copy = structuredClone(Object.assign(new RangeError('far', { cause: 1 }), { code: 'E' }));
    return [copy, copy.cause, copy instanceof RangeError];
  },
  'structuredClone of a function': () => structuredClone({ run() {} }),
  'structuredClone with a transfer': () => {
    const memory = new ArrayBuffer(2);
    return [structuredClone(memory, { transfer: [memory] }), memory.byteLength];
  },
  'a copy through v8': () => require('node:v8').deserialize(require('node:v8').serialize({ a: [1, new Date(0)], b: new Map([[1, 'é']]) })),
};
