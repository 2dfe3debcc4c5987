const buffer = require('node:buffer');

const ENCODINGS = ['utf8', 'utf16le', 'latin1', 'ascii', 'base64', 'base64url', 'hex'];

module.exports = {
  'bytes in each encoding': () => ENCODINGS.map((encoding) => Buffer.from([0x61, 0xc3, 0xa9, 0xfb, 0xff]).toString(encoding)),
  'text in each encoding': () => ENCODINGS.map((encoding) => Buffer.from('abcd€', encoding)),
  'byteLength in each encoding': () => ENCODINGS.map((encoding) => Buffer.byteLength('YWI=', encoding)),
  'basic authentication': () => Buffer.from('zoë:pass').toString('base64'),
  'the payload of a token': () => JSON.parse(Buffer.from('eyJzdWIiOiI_Pz4-In0', 'base64')),
  'base64 with line breaks and rubbish': () => [Buffer.from('YW\nJj ZA', 'base64'), Buffer.from('YQ==YQ==', 'base64'), Buffer.from('*', 'base64')],
  'hex stops at the first fault': () => [Buffer.from('0aFg11', 'hex'), Buffer.from('abc', 'hex')],
  'a lone surrogate': () => Buffer.from('a\ud83d'),
  'a character cut in two': () => [Buffer.from('a€').toString('utf8', 0, 3), Buffer.from('😀b').subarray(1).toString()],
  'numbers are cut to bytes': () => Buffer.from([256, -1, 1.9, '7', NaN]),
  'to JSON and back': () => [JSON.stringify(Buffer.from('hi')), Buffer.from(JSON.parse(JSON.stringify(Buffer.from('hi'))))],
  'joined to a string': () => `${Buffer.from('é')}` + Buffer.from('!'),
  'a view of an ArrayBuffer': () => {
    const bytes = new Uint8Array([1, 2, 3, 4]);
    Buffer.from(bytes.buffer, 1, 2).fill(9);
    return bytes;
  },
  'slice shares its memory': () => {
    const whole = Buffer.from('abc');
    whole.slice(-1)[0] = 0x21;
    return whole.toString();
  },
  'a copy of a typed array': () => [Buffer.from(new Uint16Array([1, 258])), Buffer.copyBytesFrom(new Uint16Array([1, 258]))],
  concat: () => [Buffer.concat([Buffer.from('a'), new Uint8Array([98])], 3), Buffer.concat([])],
  'concat of strings': () => Buffer.concat(['a']),
  'alloc and fill': () => [Buffer.alloc(5, 'ab'), Buffer.alloc(3, 'YQ==', 'base64'), Buffer.alloc(4).fill('é', 1), Buffer.alloc(3).fill(Buffer.from([1, 2]))],
  'a negative size': () => Buffer.alloc(-1),
  'from undefined': () => Buffer.from(undefined),
  'from an object': () => Buffer.from({ text: 'a' }),
  'an unknown encoding': () => Buffer.from('a').toString('utf-9'),
  'write keeps characters whole': () => {
    const target = Buffer.alloc(4);
    return [target.write('a€€'), target.write('ff', 3, 'hex'), target];
  },
  copy: () => {
    const target = Buffer.from('abcdef');
    return [target.copy(target, 2, 0, 5), target.toString()];
  },
  searching: () => ['é', 0x61, Buffer.from('b'), '', 'z'].map((needle) => [Buffer.from('aébaé').indexOf(needle, 1), Buffer.from('aébaé').lastIndexOf(needle)]),
  'searching from the end': () => [Buffer.from('abab').indexOf('a', -2), Buffer.from('abab').includes('62', 0, 'hex')],
  comparing: () => [Buffer.from('a').equals(Buffer.from('a')), ['b', 'ab', 'a'].map((text) => Buffer.from(text)).sort(Buffer.compare).map(String), Buffer.from('abc').compare(Buffer.from('bc'), 0, 2, 1)],
  'reading integers': () => ['readUInt8', 'readInt16BE', 'readUInt32LE', 'readBigInt64BE'].map((method) => Buffer.from('fffe010203040506', 'hex')[method](0)),
  'writing floats': () => {
    const target = Buffer.alloc(12);
    return [target.writeDoubleLE(0.1, target.writeFloatBE(1.5)), target.toString('hex'), target.readDoubleLE(4)];
  },
  'reading past the end': () => Buffer.alloc(2).readUInt32BE(0),
  'writing too large a number': () => Buffer.alloc(1).writeUInt8(256),
  'swapping bytes': () => [Buffer.from([1, 2, 3, 4]).swap16(), Buffer.from([1, 2, 3, 4]).swap32()],
  'what counts as a buffer': () => [Buffer.isBuffer(new Uint8Array(1)), Buffer.alloc(1) instanceof Uint8Array, Buffer.isEncoding('UTF-8'), Buffer.alloc(1).map((byte) => byte).constructor.name],
  'isUtf8 and isAscii': () => [buffer.isUtf8(Buffer.from([0xc3])), buffer.isUtf8(Buffer.from('é')), buffer.isAscii(Buffer.from('é'))],
  transcode: () => buffer.transcode(Buffer.from('é€'), 'utf8', 'latin1'),
  'the old constructor': () => new Buffer('aGk=', 'base64').toString(),
  'the limit on strings': () => [buffer.constants.MAX_STRING_LENGTH, buffer.INSPECT_MAX_BYTES, Buffer.poolSize],
};
