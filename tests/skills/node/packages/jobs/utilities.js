const { setTimeout: sleep } = require('node:timers/promises');
const failure = require('../failure');

const PLAYERS = [
  { name: 'Zoë', team: 'red', score: 3 },
  { name: 'Sam', team: 'blue', score: 10 },
  { name: 'Ann', team: 'red', score: 10 },
];

module.exports = {
  lodash() {
    const _ = require('lodash');
    return [
      _(PLAYERS).orderBy(['score', 'name'], ['desc', 'asc']).groupBy('team').mapValues((team) => _.map(team, 'name')).value(),
      _.merge(_.cloneDeep({ at: new Date(0), a: [{ b: 1 }] }), { a: [{ c: 2 }] }),
      _.template('Hi <%= name %>')(PLAYERS[0]),
      _.startCase(_.deburr('crèmeBrûlée')),
      [_.isNative(Map), _.isBuffer(Buffer.alloc(1)), _.isTypedArray(new Uint8Array(1)), _.isPlainObject(process.versions)],
    ];
  },

  underscore() {
    const _ = require('underscore');
    return [_.chain(PLAYERS).where({ team: 'red' }).sortBy('name').pluck('name').value(), _.countBy(PLAYERS, 'score'), _.template('<%- a %>')({ a: '<' })];
  },

  ramda() {
    const R = require('ramda');
    return R.pipe(R.sortWith([R.descend(R.prop('score')), R.ascend(R.prop('name'))]), R.map(R.evolve({ score: R.inc })), R.take(2))(PLAYERS);
  },

  async() {
    const async = require('async');
    return async.auto({
      names: (done) => async.mapLimit(PLAYERS, 2, (player, next) => setImmediate(next, null, player.name), done),
      sentence: ['names', async ({ names }) => names.join(' and ')],
    });
  },

  async bluebird() {
    const Bluebird = require('bluebird');
    const double = Bluebird.promisify((number, done) => setTimeout(done, 1, null, number * 2));
    return [
      await Bluebird.map(PLAYERS, ({ score }) => double(score), { concurrency: 2 }),
      await failure(() => new Bluebird(() => {}).timeout(5)),
    ];
  },

  rxjs() {
    const { concatMap, delay, from, lastValueFrom, of, scan, toArray } = require('rxjs');
    const scores = from(PLAYERS).pipe(concatMap(({ score }) => of(score).pipe(delay(1))));
    return lastValueFrom(scores.pipe(scan((sum, score) => sum + score), toArray()));
  },

  async 'p-retry'() {
    const { default: retry } = await import('p-retry');
    const failed = [];
    const work = (attempt) => (attempt < 3 ? Promise.reject(new Error('busy')) : 'done');
    return [await retry(work, { minTimeout: 2, onFailedAttempt: ({ attemptNumber }) => failed.push(attemptNumber) }), failed];
  },

  async 'lru-cache'() {
    const cache = new (require('lru-cache').LRUCache)({ max: 2, ttl: 60_000, fetchMethod: async (key) => key.toUpperCase() });
    for (const { name } of PLAYERS) await cache.fetch(name);
    const entries = [...cache.entries()];
    cache.set('brief', 1, { ttl: 5 });
    await sleep(30);
    return [entries, cache.has('brief')];
  },

  async 'node-cache'() {
    const cache = new (require('node-cache'))({ stdTTL: 60 });
    cache.set('players', PLAYERS);
    cache.set('brief', 1, 0.005);
    await sleep(30);
    return [cache.get('players'), cache.get('players') === PLAYERS, cache.has('brief'), cache.getStats()];
  },

  'decimal.js'() {
    const Decimal = require('decimal.js');
    return [new Decimal(0.1).plus(0.2), new Decimal('19.99').times('1.19').toFixed(2), Decimal.sqrt(2)];
  },

  long() {
    const large = require('long').fromString('-1234567890123');
    const unsigned = large.toUnsigned();
    return [large.mul(76543210), large.div(1000), large.mod(1000), unsigned.div(3), unsigned.mod(7)].map(String);
  },

  geolib() {
    const { getCompassDirection, getDistance } = require('geolib');
    const [london, paris] = [{ latitude: 51.5074, longitude: -0.1278 }, { latitude: 48.8566, longitude: 2.3522 }];
    return [getDistance(london, paris), getCompassDirection(london, paris)];
  },
};
