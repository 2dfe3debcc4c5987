const assert = require('node:assert');
const crypto = require('node:crypto');
const { EventEmitter, once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const querystring = require('node:querystring');
const { Readable } = require('node:stream');
const timers = require('node:timers/promises');
const url = require('node:url');
const util = require('node:util');
const zlib = require('node:zlib');
const attempt = require('../attempt');

const TEXT = 'né 日本 🎉, and long enough for either way of encoding';

exports.Bytes = () => [
  ['hex', 'base64', 'base64url', 'latin1', 'utf16le'].map((encoding) => Buffer.from(TEXT).subarray(0, 12).toString(encoding)),
  [Buffer.byteLength(TEXT), Buffer.from('_-8', 'base64url'), Buffer.from(TEXT).toString('utf8', 1, 5), String(Buffer.from('\ud800'))],
  [new TextDecoder().decode(new TextEncoder().encode(TEXT)), btoa('é'), zlib.gunzipSync(zlib.gzipSync(TEXT)).toString()],
  ['md5', 'sha1', 'sha256', 'sha512'].map((name) => crypto.createHash(name).update(TEXT).update(Buffer.from([1])).digest('hex')),
  ['key', 'k'.repeat(200)].map((key) => crypto.createHmac('sha384', key).update(TEXT).digest('base64')),
  [crypto.randomBytes(5).length, crypto.randomUUID().length, crypto.randomInt(3, 4)],
];

exports.Urls = () => {
  const parsed = new URL('../b c?x=1&x=é#top', 'https://user@Bücher.example:443/a/z/');
  parsed.searchParams.append('y', 'a&b');
  return [
    parsed,
    parsed.searchParams.getAll('x'),
    url.parse('https://example.test:8080/p?q=1', true).query,
    querystring.stringify({ a: [1, 2], b: 'é ü' }),
    [path.join('a', '..', 'b/'), path.relative('/a/b', '/a/c'), path.parse('/x/y.tar.gz'), path.basename(__filename)],
  ];
};

exports.Files = async ({ requestEnvelope }) => {
  const data = path.join(__dirname, '../data');
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'probe-'));
  fs.writeFileSync(`${scratch}/a`, 'one');
  await fs.promises.appendFile(`${scratch}/a`, 'two');
  fs.renameSync(`${scratch}/a`, `${scratch}/b`);
  const written = [fs.readdirSync(scratch), fs.readFileSync(`${scratch}/b`, 'utf8')];
  fs.rmSync(scratch, { recursive: true });
  return [
    written,
    fs.existsSync(scratch),
    fs.readdirSync(data, { withFileTypes: true }).map((entry) => [entry.name, entry.isFile()]),
    [fs.readFileSync('data/lines.txt', 'utf8'), fs.statSync(`${data}/lines.txt`).size],
    String(await util.promisify(fs.readFile)(`${data}/lines.txt`)),
    await fs.createReadStream(`${data}/lines.txt`, 'utf8').toArray(),
    require(`../data/${requestEnvelope.request.locale}`),
    await attempt(() => fs.readFileSync('data/none.txt'), ['code', 'message', 'errno']),
    await attempt(() => require('./' + 'none'), ['code']),
  ];
};

exports.Loop = async () => {
  const order = [];
  await timers.setTimeout(1);
  setTimeout(() => order.push('late timer'), 60);
  clearTimeout(setTimeout(() => order.push('cleared'), 1));
  setImmediate(() => {
    Promise.resolve().then(() => order.push('promise in immediate'));
    process.nextTick(() => order.push('tick in immediate'));
    order.push('immediate');
  });
  process.nextTick(() => order.push('tick'));
  queueMicrotask(() => order.push('microtask'));
  const emitter = new EventEmitter();
  setTimeout(() => emitter.emit('done', 1, 2), 90);
  return [await once(emitter, 'done'), order, await Readable.from([1, 2]).map((n) => n * 2).toArray()];
};

exports.Formats = async () => [
  util.format('%s has %d of %j', 'she', 2, { a: [1] }, new Map([[1, { deep: { er: { est: 1 } } }]])),
  util.inspect([new Set('a'), new Date(0), /x/g, Symbol('s'), 1n, Buffer.from('a'), class Point {}, null]),
  [util.isDeepStrictEqual({ a: [1] }, { a: [1] }), structuredClone({ at: new Date(0) }).at instanceof Date],
  await attempt(() => assert.strictEqual(1, 2), ['code']),
  await attempt(() => ({}).missing.property, ['name', 'message']),
  [(1234567.891).toLocaleString('en-IN'), new Date(0).toLocaleString('ja-JP', { timeZone: 'Asia/Tokyo' }), String(new Date(0))],
  ['March 1, 2026 9:05 PM', '1/15/2026, 7:00:00 AM', '2026-03-01T09:00', '2026-W10', 'soon'].map((text) => new Date(text)),
];

exports.Zone = () => {
  process.env.TZ = 'America/New_York';
  const summer = new Date('2026-07-01T02:30:00Z');
  const moved = new Date(2026, 2, 7, 2, 30);
  moved.setDate(8);
  const found = [
    [summer.getHours(), summer.getDate(), summer.getDay(), summer.getTimezoneOffset(), String(summer), summer.toDateString()],
    [summer.toLocaleString('en-US'), new Intl.DateTimeFormat().resolvedOptions().timeZone],
    [moved, new Date(2026, 10, 1, 1, 30), new Date('2026-07-01T12:00'), new Date('2026-07-01'), new Date('July 1, 2026 9:00 GMT')],
    [Date.parse('7/1/2026, 9:00:00 PM'), summer instanceof Date, new Date(summer).getTime()],
  ];
  process.env.TZ = 'UTC';
  return [found, summer.getHours()];
};
