module.exports = {
  'length and code points': () => ['é😀'.length, [...'é😀'].length, '😀'.codePointAt(0), '😀'.slice(0, 1), '😀'.at(-1).isWellFormed(), 'a\ud800'.toWellFormed()],
  'changing case': () => ['straße'.toUpperCase(), 'İ'.toLowerCase(), 'ΟΔΟΣ'.toLowerCase(), 'ǆ'.toUpperCase()],
  'removing accents': () => 'Crème Brûlée, São Paulo'.normalize('NFD').replace(/\p{Diacritic}/gu, ''),
  'full-width forms': () => '１２３ ｶﾞｷﾞ ㍿ ﬁ'.normalize('NFKC'),
  'padding and trimming': () => ['7'.padStart(3, '0'), 'a'.padEnd(4, 'xy'), '\ufeff\u00a0 a\u200b\n'.trim()],
  'substr, substring and slice': () => ['abcdef'.substr(-3, 2), 'abcdef'.substring(4, 1), 'abcdef'.slice(4, 1), 'abc'.charAt(9), 'abc'.charCodeAt(9)],
  split: () => ['a, b,c'.split(/\s*(,)\s*/), 'abc'.split('', 2), ''.split(','), ''.split('')],
  'patterns in a replacement': () => ['costs X'.replace('X', '$5 $$ $& $`'), 'a b'.replace(/(\w) (\w)/, '$2 $1 $3'), 'a.b.c'.replaceAll('.', "$'")],
  'a function as a replacement': () => 'at {time} on {day}'.replace(/\{(?<key>\w+)\}/g, (match, key, offset, text, groups) => `${groups.key}@${offset}`),
  'replaceAll with a regex that is not global': () => 'a'.replaceAll(/a/, 'b'),
  'repeating a negative number of times': () => 'a'.repeat(-1),
  'named groups and indices': () => {
    const match = /(?<year>\d{4})-W(?<week>\d\d)(?<weekend>-WE)?/d.exec('in 2026-W11');
    return [match, match.index, match.groups, match.indices.groups];
  },
  matchAll: () => [...'1 egg, 20 g'.matchAll(/(\d+) (\w+)/g)].map((match) => [match.index, ...match]),
  'a global regex keeps its place': () => {
    const digit = /\d/g;
    return [digit.test('a1'), digit.lastIndex, digit.test('a1'), digit.lastIndex];
  },
  'look-behind and look-ahead': () => ['1234567'.replace(/\B(?=(\d{3})+(?!\d))/g, ','), 'Hi. Bye! Ok'.split(/(?<=[.!])\s/)],
  'Unicode properties': () => ['天気はアメ😀é'.match(/\p{Script=Han}+|\p{Script=Katakana}+|\p{Emoji_Presentation}|\p{Ll}/gu), /[\p{L}--[a-z]]/v.test('a')],
  'word boundaries and case folding': () => [/\bcafé\b/i.test('CAFÉ au lait'), /É/i.test('é'), /^b$/m.test('a\r\nb'), /a.b/s.test('a\nb')],
  'the source of a regex': () => [new RegExp('a/b', 'yig'), new RegExp('').source, /[/]{/.source],
  'an invalid regex': () => new RegExp(['(', 'a'].join('')),
  'encoding URIs': () => [encodeURIComponent("a b&é/😀!'()*"), encodeURI('https://a/b c?d=é#[f]'), escape('é€+'), unescape('%u20AC%E9')],
  'decoding a broken URI': () => decodeURIComponent('100%'),
  'atob and btoa': () => [btoa('é'), atob('YQ'), atob(' Y Q = = ')],
  'btoa beyond Latin-1': () => btoa('€'),
  'atob of other characters': () => atob('a-b_'),
  'a date as text': () => ['toString', 'toUTCString', 'toDateString', 'toTimeString', 'toJSON'].map((method) => new Date(1772357400123)[method]()),
  'ISO dates': () => ['2026', '2026-03', '2026-03-01T09:30', '2026-03-01T09:30:00+0530', '2026-03-01T24:00:00Z', '2026-03-01T09:30:00.123456Z'].map((text) => new Date(text)),
  'dates in feeds and databases': () => ['Sun, 01 Mar 2026 09:30:00 PST', '2026-03-01 09:30:00', '2026/3/1', '03/01/2026 9:30 PM', '2026-3-1', '1 March 2026'].map((text) => new Date(text)),
  'dates that slots hold': () => ['2026-W11', '2026-W11-WE', '202X', '2026-SU', 'XXXX-03-01', '09:30', 'PRESENT_REF', '2026-02-30'].map((text) => new Date(text)),
  'dates joined from slots': () => ['March 1, 2026', 'march 1 2026 09:30', 'March 1st 2026', '3 1 2026', 'December 25', '13/01/2026'].map((text) => new Date(text)),
  'fields of a date overflow': () => [new Date(2026, 0, 32), new Date(2026, 2, 0), new Date(99, 0), new Date(new Date(2026, 0, 31).setMonth(1))],
  'parts of a date': () => ['getDay', 'getHours', 'getYear', 'getTimezoneOffset'].map((method) => new Date('2026-03-01T09:30:00-08:00')[method]()),
  'an invalid date': () => [String(new Date('soon')), new Date(undefined).getTime(), new Date(null), new Date(NaN).toLocaleDateString()],
  'toISOString of an invalid date': () => new Date('soon').toISOString(),
  TextEncoder: () => [new TextEncoder().encode('é😀\ud800'), new TextEncoder().encodeInto('aé€', new Uint8Array(4))],
  'TextDecoder mends broken bytes': () => new TextDecoder().decode(new Uint8Array([0xef, 0xbb, 0xbf, 0x61, 0xff, 0xe2, 0x82])),
  'TextDecoder in pieces': () => {
    const decoder = new TextDecoder();
    return [decoder.decode(new Uint8Array([0x61, 0xe2, 0x82]), { stream: true }), decoder.decode(new Uint8Array([0xac]))];
  },
  'a fatal TextDecoder': () => new TextDecoder('utf-8', { fatal: true }).decode(new Uint8Array([0xff])),
  'TextDecoder for Latin-1': () => [new TextDecoder('iso-8859-1').encoding, new TextDecoder('latin1').decode(new Uint8Array([0x47, 0xf6, 0xdf]))],
  'TextDecoder for UTF-16': () => new TextDecoder('utf-16le').decode(new Uint8Array([0xff, 0xfe, 0xac, 0x20])),
  'TextDecoder for Shift JIS': () => new TextDecoder('shift_jis').decode(new Uint8Array([0x93, 0x56, 0x8b, 0x43])),
  'TextDecoder for an unknown encoding': () => new TextDecoder('klingon'),
  'StringDecoder waits for whole characters': () => {
    const decoder = new (require('node:string_decoder').StringDecoder)('utf8');
    return [[0xf0, 0x9f], [0x98], [0x80, 0xc3]].map((bytes) => decoder.write(Buffer.from(bytes))).concat(decoder.end());
  },
  'StringDecoder for base64': () => {
    const decoder = new (require('node:string_decoder').StringDecoder)('base64');
    return [decoder.write(Buffer.from('abcd')), decoder.write(Buffer.from('e')), decoder.end()];
  },
  'StringDecoder for UTF-16': () => {
    const decoder = new (require('node:string_decoder').StringDecoder)('ucs2');
    const bytes = Buffer.from('a😀', 'utf16le');
    return [decoder.encoding, decoder.write(bytes.subarray(0, 5)), decoder.end(bytes.subarray(5))];
  },
};
