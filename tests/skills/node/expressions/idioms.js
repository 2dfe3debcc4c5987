// Short pieces of the kind that skills are made of.
const NOW = new Date('2026-03-08T18:05:09Z');
const FACTS = [{ id: 'b', level: 2, text: 'Owls hoot.' }, { id: 'a', level: 1, text: 'Fish & chips' }, { id: 'c', level: 2, text: 'Zoë <3' }];

module.exports = {
  'a seeded shuffle through sort': () => {
    let state = 7;
    const random = () => (state = (state * 16807) % 2147483647) / 2147483647;
    return Array.from({ length: 12 }, (unused, index) => index).sort(() => random() - 0.5);
  },
  'a hash of a user id': () => [...'amzn1.ask.account.PLAYER'].reduce((hash, letter) => (Math.imul(hash, 31) + letter.charCodeAt(0)) >>> 0, 0),
  'sorting by text with subtraction': () => FACTS.toSorted((a, b) => a.id - b.id).map(({ id }) => id),
  'sorting by two keys': () => FACTS.toSorted((a, b) => b.level - a.level || a.id.localeCompare(b.id)).map(({ id }) => id),
  'sorting with a constant': () => [[1, 2, 3].sort(() => -1), [1, 2, 3].sort(() => 1)],
  'distinct values': () => [...new Set(FACTS.map(({ level }) => level))],
  'a copy through JSON': () => JSON.parse(JSON.stringify({ at: NOW, seen: new Set([1]), none: undefined, best: -Infinity })),
  'a spoken list': () => ['tea', 'milk', 'jam'].join(', ').replace(/, ([^,]*)$/, ' and $1'),
  'escaping for SSML': () => FACTS.map(({ text }) => text.replace(/[<>&'"]/g, (sign) => `&#${sign.charCodeAt(0)};`)),
  'stripping SSML': () => '<speak>One<break time="1s"/> <emphasis>two</emphasis></speak>'.replace(/<[^>]*>?/gm, ''),
  'capitalising words': () => "o'brien à la crème".replace(/\b\w/g, (letter) => letter.toUpperCase()),
  'a regex from what was said': () => new RegExp('c++ (new)'.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'), 'i').test('C++ (NEW)'),
  'the parts of a duration': () => /^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?)?$/.exec('PT45M').map(Number),
  'a number slot that was not understood': () => ['?', undefined, '', '07'].map((value) => [parseInt(value, 10), Number(value), isNaN(value)]),
  'rounding to cents': () => [1.005, 2.675, 19.99 * 3].map((price) => [Math.round(price * 100) / 100, +price.toFixed(2)]),
  'degrees from Kelvin': () => `${294.26 - 273.15} or ${(294.26 - 273.15) * 1.8 + 32}`,
  'a distance on the globe': () => {
    const [from, to, across] = [51.5074, 48.8566, 2.48].map((degrees) => (degrees * Math.PI) / 180);
    const half = Math.sin((to - from) / 2) ** 2 + Math.cos(from) * Math.cos(to) * Math.sin(across / 2) ** 2;
    return 12742 * Math.atan2(Math.sqrt(half), Math.sqrt(1 - half));
  },
  'days until a birthday': () => Math.round((Date.parse('November 6, 2026') - NOW) / 86_400_000),
  'the start of the day': () => new Date(new Date(NOW).setHours(0, 0, 0, 0)),
  'the Monday of this week': () => new Date(new Date(NOW).setDate(NOW.getDate() - ((NOW.getDay() + 6) % 7))).toISOString().slice(0, 10),
  'seconds as a clock': () => new Date(3725 * 1000).toISOString().substr(11, 8),
  'a date plus a number': () => [NOW + 1, NOW - 1, NOW > '2026-01-01'],
  'the hour of the user': () => Number(NOW.toLocaleString('en-US', { hour: 'numeric', hour12: false, timeZone: 'Europe/London' })),
  'the words of a local time': () => NOW.toLocaleTimeString('en-US', { hour: 'numeric', minute: '2-digit' }).split(' '),
  'an error in a template': () => [`${new TypeError('no')}`, `${Object.assign(new Error(), { name: '' })}`, `${new Error({ status: 500 }).message}`],
  'an error as JSON with all its properties': () => {
    const error = new Error('no');
    return Object.keys(JSON.parse(JSON.stringify(error, Object.getOwnPropertyNames(error))));
  },
  'an error in the old style': () => {
    function SkillError(message) {
      this.message = message;
      Error.captureStackTrace(this, SkillError);
    }
    SkillError.prototype = Object.assign(Object.create(Error.prototype), { name: 'SkillError' });
    return [new SkillError('no') instanceof Error, new SkillError('no').stack.split('\n')[0]];
  },
  'forEach does not wait': async () => {
    const seen = [];
    FACTS.forEach(async ({ id }) => seen.push(await id));
    return [[...seen], await seen];
  },
  'a promise that was not awaited': () => [`${Promise.resolve(1)}`, JSON.stringify({ fact: Promise.resolve(1) })],
  'promises in a chain by reduce': () => FACTS.reduce((before, { id }) => before.then((ids) => ids + id), Promise.resolve('')),
  'the first failure of Promise.all': () => Promise.all([new Promise(() => {}), Promise.reject(new RangeError('first')), Promise.reject(new Error('second'))]),
  'a variable that all closures share': () => {
    const readers = [];
    for (var index = 0; index < 2; index++) readers.push(() => index);
    return readers.map((read) => read());
  },
  'this in a detached method': () => (0, { read() { return this === globalThis; } }.read)(),
  'a variable that was never declared': () => new Function('quizSpeech = "hi"; return [globalThis.quizSpeech, delete globalThis.quizSpeech]')(),
  'arguments follows its parameters': () => (function (first) { first = 2; return [first, Array.prototype.slice.call(arguments), arguments.callee.length]; })(1),
  'eval sees local variables': () => ((score) => [score, eval('score * 2'), (0, eval)('typeof score')])(4),
  'a handler that is no function': () => FACTS.map('text'),
  'a class called without new': () => (class Skill {})(),
  'in on a string': () => 'value' in FACTS[0].id,
  'an object without a prototype in a template': () => `${Object.create(null)}`,
};
