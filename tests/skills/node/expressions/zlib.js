// Compressors are free to choose their bytes, so most of these read back what they wrote, or what Node wrote.
const { buffer, text } = require('node:stream/consumers');
const { promisify } = require('node:util');
const zlib = require('node:zlib');

const WORDS = 'the quick brown fox jumps over the lazy dog';
const GZIPPED = Buffer.from('1f8b0800000000000003cb48cdc9c9070086a6103605000000', 'hex');
const LONG = Array.from({ length: 20_000 }, (_, line) => `${(line * 7919) % 100_003} ${line % 13}\n`).join('');
const PAIRS = [['gzip', 'gunzip'], ['deflate', 'inflate'], ['deflateRaw', 'inflateRaw'], ['gzip', 'unzip'], ['deflate', 'unzip'], ['brotliCompress', 'brotliDecompress']];
const QUICK = { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } };

function failure(action) {
  try {
    return action();
  } catch ({ message, code, errno }) {
    return { message, code, errno };
  }
}

module.exports = {
  'a short text in each format': () => PAIRS.map(([pack]) => zlib[`${pack}Sync`]('hello').toString('hex')),
  'nothing in each format': () => PAIRS.map(([pack, unpack]) => zlib[`${unpack}Sync`](zlib[`${pack}Sync`](''))),
  'a long text there and back': () => PAIRS.map(([pack, unpack]) => zlib[`${unpack}Sync`](zlib[`${pack}Sync`](LONG, QUICK)).toString() === LONG),
  'with callbacks': () => Promise.all(PAIRS.map(async ([pack, unpack]) => String(await promisify(zlib[unpack])(await promisify(zlib[pack])(LONG, QUICK))) === LONG)),
  'a callback comes after ticks and promises': () =>
    new Promise((resolve) => {
      const order = [];
      zlib.gzip(WORDS, () => resolve([...order, 'gzip']));
      process.nextTick(() => order.push('tick'));
      Promise.resolve().then(() => order.push('promise'));
    }),
  'piped streams': async () => {
    const gzip = zlib.createGzip();
    const result = text(gzip.pipe(zlib.createGunzip()));
    for (const word of WORDS.split(' ')) gzip.write(word);
    gzip.end();
    return [await result, gzip.bytesWritten];
  },
  'a byte at a time': () => {
    const unzip = zlib.createUnzip();
    for (const byte of [...GZIPPED, ...GZIPPED]) unzip.write(Buffer.of(byte));
    return text(unzip.end());
  },
  'a flush makes the text so far readable': async () => {
    const deflate = zlib.createDeflate();
    deflate.write(WORDS);
    await new Promise((resolve) => deflate.flush(resolve));
    return zlib.inflateSync(deflate.read(), { finishFlush: zlib.constants.Z_SYNC_FLUSH }).toString();
  },
  'a change of level': async () => {
    const deflate = zlib.createDeflate();
    deflate.write(WORDS);
    await new Promise((resolve) => deflate.params(0, zlib.constants.Z_DEFAULT_STRATEGY, resolve));
    const packed = await buffer(deflate.end('as it is'));
    return [packed.includes('as it is'), zlib.inflateSync(packed).toString()];
  },
  'level 0 stores': () => zlib.gzipSync('hello', { level: 0 }),
  'output that just fills a chunk': () => zlib.gunzipSync(zlib.gzipSync(Buffer.alloc(128, 'a')), { chunkSize: 64 }).length,
  'large chunks': () => zlib.inflateSync(zlib.deflateSync(LONG, { chunkSize: 1 << 20 }), { chunkSize: 1 << 20 }).length,
  'two members': () => zlib.gunzipSync(Buffer.concat([GZIPPED, GZIPPED])).toString(),
  'zeros after the end': () => zlib.gunzipSync(Buffer.concat([GZIPPED, Buffer.alloc(9)])).toString(),
  'rubbish after the end': () => [GZIPPED, zlib.deflateSync('hello')].map((bytes) => failure(() => zlib.unzipSync(Buffer.concat([bytes, Buffer.from('rubbish')])).toString())),
  'not compressed': () => PAIRS.map(([, unpack]) => failure(() => zlib[`${unpack}Sync`]('not compressed at all'))),
  'cut short': () => PAIRS.map(([pack, unpack]) => failure(() => zlib[`${unpack}Sync`](zlib[`${pack}Sync`](WORDS).subarray(0, -3)))),
  'no input': () => PAIRS.map(([, unpack]) => failure(() => zlib[`${unpack}Sync`](''))),
  'a wrong checksum': () => failure(() => zlib.gunzipSync(Buffer.from(GZIPPED).fill(1, 18, 19))),
  'an error for a callback': () => promisify(zlib.gunzip)('not compressed'),
  'a dictionary': () => {
    const dictionary = Buffer.from(WORDS);
    const packed = zlib.deflateSync(WORDS, { dictionary });
    const raw = zlib.inflateRawSync(zlib.deflateRawSync(WORDS, { dictionary }), { dictionary }).toString();
    return [raw, ...[dictionary, undefined, Buffer.from('other')].map((given) => failure(() => zlib.inflateSync(packed, { dictionary: given }).toString()))];
  },
  maxOutputLength: () => zlib.gunzipSync(zlib.gzipSync(LONG), { maxOutputLength: 1000 }),
  'Brotli from Node': () => zlib.brotliDecompressSync(Buffer.from('1b2800f025e85a10420e494656c252221f00bfe502', 'hex')).toString(),
  crc32: () => [zlib.crc32('héllo'), zlib.crc32(Buffer.from('llo'), zlib.crc32('hé')), zlib.crc32('', 2 ** 32 - 1)],
  CompressionStream: () => new Response(new Blob([WORDS]).stream().pipeThrough(new CompressionStream('gzip')).pipeThrough(new DecompressionStream('gzip'))).text(),
};
