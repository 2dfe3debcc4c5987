const { AsyncLocalStorage, AsyncResource } = require('node:async_hooks');
const EventEmitter = require('node:events');
const timers = require('node:timers/promises');

/** The order in which `schedule` has its notes taken, once there are this many. */
function order(count, schedule) {
  const notes = [];
  return new Promise((resolve) => schedule((note) => notes.push(note) === count && resolve(notes)));
}

/** What the store holds in a callback that `schedule` arranges from inside it. */
function storeSeenBy(schedule) {
  const storage = new AsyncLocalStorage();
  return new Promise((resolve) => storage.run('kept', () => schedule(() => resolve(storage.getStore()))));
}

module.exports = {
  'listeners run in order': () => order(5, (note) => {
    const emitter = new EventEmitter().on('a', () => note('on')).once('a', () => note('once')).prependListener('a', () => note('first'));
    emitter.emit('a');
    emitter.emit('a');
  }),
  'an error event without a listener': () => new EventEmitter().emit('error', new RangeError('unheard')),
  'an error event that is no error': () => new EventEmitter().emit('error', { status: 500 }),
  'a listener that is no function': () => new EventEmitter().on('a', undefined),
  'counting listeners': () => {
    const emitter = new EventEmitter().on('a', String).once('a', Number).on(Symbol('b'), String).off('a', Number);
    return [emitter.eventNames(), emitter.listeners('a'), emitter.listenerCount('a'), emitter.getMaxListeners()];
  },
  'events.once': () => {
    const emitter = new EventEmitter();
    setImmediate(() => emitter.emit('ready', 1, 2));
    return EventEmitter.once(emitter, 'ready');
  },
  'events.once with a signal': () => EventEmitter.once(new EventEmitter(), 'never', { signal: AbortSignal.timeout(1) }),
  'events.on': () => {
    const emitter = new EventEmitter();
    setImmediate(() => [emitter.emit('item', 1), emitter.emit('item', 2), emitter.emit('end')]);
    return Array.fromAsync(EventEmitter.on(emitter, 'item', { close: ['end'] }));
  },
  captureRejections: () => order(1, (note) => new EventEmitter({ captureRejections: true }).on('error', note).on('a', () => Promise.reject(new Error('late'))).emit('a')),
  EventTarget: () => order(3, (note) => {
    const target = new EventTarget();
    target.addEventListener('a', (event) => [note(event.detail), event.preventDefault()], { once: true });
    for (const detail of ['first', 'second']) note(target.dispatchEvent(new CustomEvent('a', { detail, cancelable: true })));
  }),
  'aborting a controller': () => order(2, (note) => {
    const controller = new AbortController();
    controller.signal.onabort = (event) => note(event.type);
    controller.abort();
    note([controller.signal.aborted, controller.signal.reason]);
  }),
  throwIfAborted: () => AbortSignal.abort('enough').throwIfAborted(),
  'AbortSignal.any with a time-out': async () => {
    const signal = AbortSignal.any([new AbortController().signal, AbortSignal.timeout(1)]);
    await EventEmitter.once(signal, 'abort');
    return signal.reason;
  },
  DOMException: () => [new DOMException('gone', 'NotFoundError'), String(new DOMException()), DOMException.ABORT_ERR],
  'ticks, promises, immediates and timers inside a timer': () => order(6, (note) => setTimeout(() => {
    setTimeout(note, 0, 'timer');
    setImmediate(note, 'immediate');
    Promise.resolve('promise').then(note);
    queueMicrotask(() => note('microtask'));
    process.nextTick(note, 'tick');
    note('now');
  })),
  'a tick inside a promise waits for other promises': () => order(2, async (note) => {
    await null;
    process.nextTick(note, 'tick');
    Promise.resolve('promise').then(note);
  }),
  'ticks run between immediates': () => order(4, (note) => {
    setImmediate(() => [setImmediate(note, 'next round'), process.nextTick(note, 'tick'), note('first')]);
    setImmediate(note, 'second');
  }),
  'promises run between timers': () => order(3, (note) => {
    setTimeout(() => [note('first'), Promise.resolve('promise').then(note)], 2);
    setTimeout(note, 2, 'second');
  }),
  'a shorter timer overtakes': () => order(2, (note) => [setTimeout(note, 500, 'long'), setTimeout(note, 1, 'short')]),
  'odd delays count as 1': () => order(4, (note) => [1, 0, -5, 'soon'].forEach((delay) => setTimeout(note, delay, delay))),
  'returning a promise takes more turns than awaiting it': () => order(5, (note) => {
    (async () => Promise.resolve('returned'))().then(note);
    (async () => await Promise.resolve('awaited'))().then(note);
    Promise.resolve().then(() => note(1)).then(() => note(2)).then(() => note(3));
  }),
  'an interval until it is cleared': () => order(3, (note) => {
    let count = 0;
    const interval = setInterval(() => [++count === 3 && clearInterval(interval), note(count)], 1);
  }),
  'clearing a timer by its number': () => order(1, (note) => [clearTimeout(+setTimeout(note, 1, 'cleared')), clearImmediate(setImmediate(note, 'cleared')), setTimeout(note, 5, 'kept')]),
  'ref and unref': () => {
    const timer = setTimeout(() => {}, 1000);
    return [timer.constructor.name, timer.hasRef(), timer.unref().hasRef(), timer.refresh() === timer, clearTimeout(timer)];
  },
  'a timer without a function': () => setTimeout(undefined, 1),
  'timers as promises': () => Promise.all([timers.setTimeout(1, 'a'), timers.setImmediate('b'), timers.scheduler.wait(1)]),
  'an aborted sleep': () => timers.setTimeout(5000, null, { signal: AbortSignal.timeout(1) }),
  'a race with a time-out': () => Promise.race([timers.setTimeout(1, 'timed out'), new Promise(() => {})]),
  'a timer moves the clocks': async () => {
    const [wall, steady, fine] = [Date.now(), performance.now(), process.hrtime.bigint()];
    await timers.setTimeout(20);
    return [Date.now() - wall >= 15, performance.now() - steady >= 15, process.hrtime.bigint() - fine >= 15_000_000n];
  },
  'a store survives await': () => storeSeenBy(async (done) => done(await timers.setTimeout(1))),
  'a store survives callbacks': () => Promise.all([setTimeout, setImmediate, process.nextTick, queueMicrotask].map(storeSeenBy)),
  'a store survives a thenable': () => storeSeenBy(async (done) => await { then: done }),
  'a store survives a stream': () => storeSeenBy((done) => require('node:stream').Readable.from(['a']).on('end', done).resume()),
  'stores of parallel work stay apart': () => {
    const storage = new AsyncLocalStorage();
    const work = (name) => storage.run(name, () => timers.setImmediate().then(() => storage.getStore()));
    return Promise.all([work('a'), work('b'), storage.getStore()]);
  },
  'nested stores and exit': () => {
    const storage = new AsyncLocalStorage();
    const read = () => storage.getStore();
    return storage.run(1, () => [storage.run(2, read), read(), storage.exit(read)]);
  },
  'a bound function keeps its store': () => {
    const storage = new AsyncLocalStorage();
    const read = () => storage.getStore();
    const [bound, snapshot] = storage.run('then', () => [AsyncResource.bind(read), AsyncLocalStorage.snapshot()]);
    return storage.run('now', () => [bound(), snapshot(read), read()]);
  },
  'a diagnostics channel': () => order(1, (note) => {
    const { channel, subscribe } = require('node:diagnostics_channel');
    const turns = channel('quiz:turn');
    subscribe('quiz:turn', (message, name) => note([message, name, turns.hasSubscribers]));
    turns.publish({ score: 1 });
  }),
  'a message channel': () => order(1, (note) => {
    const { port1, port2 } = new MessageChannel();
    port2.onmessage = ({ data }) => [port2.close(), note(data)];
    port1.postMessage({ seen: new Set([1]) });
  }),
};
