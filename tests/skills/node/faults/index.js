// A bare Lambda function. Each intent does one thing that the sandbox must be faithful to, or loud about.
const childProcess = require('child_process');
const fs = require('fs');
const { Worker } = require('worker_threads');
const { explode } = require('./nested');

const atStart = { table: process.env.TABLE, time: new Date().toISOString(), random: Math.random() };
const say = (found) => ({
  version: '1.0',
  sessionAttributes: { found },
  response: { outputSpeech: { type: 'PlainText', text: 'Done.' }, shouldEndSession: true },
});
const swallow = (work) => {
  try {
    return work();
  } catch (error) {
    return error.code;
  }
};
const post = () => fetch('https://api.example.test/scores', { method: 'POST' });
const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
let late = 'not yet';

const intents = {
  Start: async () => say({ ...atStart, id: crypto.randomUUID() }),
  Callback: (event, context, callback) => void setTimeout(callback, 5, null, say('callback')),
  Succeed: (event, context) => context.succeed(say('succeed')),
  Fail: (event, context) => context.fail('refused'),
  Silent: () => {},
  Argument: async (event, context, callback, debug) => say(debug ?? 'none'),
  async Context(event, context) {
    const before = Date.now();
    await sleep(3000);
    return say([Date.now() - before, context.getRemainingTimeInMillis(), typeof context.awsRequestId]);
  },
  async Frozen() {
    setTimeout(() => (late = 'fired'), 100);
    await sleep(1);
    return say(late);
  },
  Interval(event, context, callback) {
    context.callbackWaitsForEmptyEventLoop = !process.env.IMPATIENT;
    setInterval(() => {}, 1000);
    callback(null, say('interval'));
  },
  Throw: async () => explode(),
  TimerThrows: () => new Promise(() => setTimeout(explode, 1)),
  async Dropped() {
    (async () => explode())();
    return say('dropped');
  },
  async Caught() {
    const failures = Array.from({ length: 100 }, async () => explode());
    return say((await Promise.allSettled(failures.slice(0, process.env.AWAITED))).length);
  },
  async Forgetful() {
    post();
    return say('forgetful');
  },
  Careful: async () => say((await post()).status),
  Exit: async () => say(swallow(() => process.exit(2))),
  Spawn: async () => say(swallow(() => childProcess.execSync('true'))),
  Thread: async () => say(swallow(() => new Worker('./nested.js'))),
  AddOn: async () => say(swallow(() => require('./add-on.node').run())),
  Write: async () => say([`${__dirname}/new`, '/tmp/new'].map((file) => swallow(() => fs.appendFileSync(file, 'x') ?? fs.readFileSync(file, 'utf8')))),
};

intents.Hasty = (event, context, callback) => {
  post();
  callback(null, say('hasty'));
};

exports.handler = (event, ...rest) => intents[event.request.intent.name](event, ...rest);
