const { once } = require('node:events');
const os = require('node:os');
const { PerformanceObserver, monitorEventLoopDelay } = require('node:perf_hooks');
const vm = require('node:vm');

const kinds = (object) => Object.fromEntries(Object.entries(object).map(([name, value]) => [name, typeof value]));

module.exports = {
  'what tells Node from other hosts': () => [process.release.name, process.platform, process.browser, process.versions.node.split('.')[0], process.version === `v${process.versions.node}`],
  'versions that libraries read': () => ['v8', 'uv', 'openssl', 'modules', 'icu', 'electron', 'bun'].map((name) => typeof process.versions[name]),
  'the process as a module': () => [require('node:process') === process, process instanceof require('node:events'), global === globalThis],
  'arguments and ids': () => [Array.isArray(process.argv), Array.isArray(process.execArgv), typeof process.execPath, typeof process.pid, typeof process.title, typeof process.getuid()],
  'a variable of the case': () => [process.env.PRESET, 'PRESET' in process.env, { ...process.env }.PRESET, process.env.preset, process.env.NODE_ENV],
  'variables become text': () => [7, true, undefined, null, { a: 1 }].map((value) => {
    process.env.QUIZ_VALUE = value;
    return process.env.QUIZ_VALUE;
  }),
  'deleting a variable': () => [(process.env.QUIZ_GONE = 'a'), delete process.env.QUIZ_GONE, Object.hasOwn(process.env, 'QUIZ_GONE')],
  'setting TZ moves local time': () => {
    const before = process.env.TZ;
    process.env.TZ = 'America/Chicago';
    const summer = new Date('2026-07-01T12:00:00Z');
    const seen = [summer.getHours(), summer.getTimezoneOffset(), summer.toString(), summer.toLocaleTimeString(), new Date(2026, 0, 1).toISOString()];
    process.env.TZ = before ?? 'UTC';
    return seen;
  },
  'the working folder is that of the skill': () => process.cwd() === __dirname,
  'the standard streams': () => [process.stdout.fd, process.stderr.fd, process.stdout.isTTY, process.stdout.writable, require('node:tty').isatty(1)],
  hrtime: () => [process.hrtime(process.hrtime()).map(Number.isInteger), typeof process.hrtime.bigint(), process.uptime() >= 0],
  'the use of memory and CPU': () => [kinds(process.memoryUsage()), kinds(process.cpuUsage())],
  emitWarning: async () => {
    process.emitWarning('old option', { type: 'QuizWarning', code: 'Q1' });
    return once(process, 'warning');
  },
  'listeners for signals': () => [process.on('SIGTERM', String).listeners('SIGTERM').includes(String), process.off('SIGTERM', String) === process],
  'nextTick without a function': () => process.nextTick('soon'),
  getBuiltinModule: () => [process.getBuiltinModule('os') === os, process.getBuiltinModule('axios')],
  'the kind of system': () => [os.platform(), os.type(), os.EOL, os.endianness(), os.tmpdir(), os.devNull, os.arch() === process.arch],
  'facts about the machine': () => ['hostname', 'release', 'homedir', 'totalmem', 'freemem', 'uptime', 'availableParallelism', 'networkInterfaces'].map((name) => typeof os[name]()),
  'processors and load': () => [kinds(os.cpus()[0]), os.loadavg().length],
  'constants of the system': () => [os.constants.signals.SIGTERM, os.constants.errno.ENOENT, require('node:constants').O_RDWR],
  'the main thread': () => [require('node:worker_threads').isMainThread, require('node:worker_threads').threadId, require('node:cluster').isPrimary],
  'the performance clock': () => [require('node:perf_hooks').performance === performance, Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000],
  'marks and measures': () => {
    performance.mark('asked', { startTime: 5, detail: { turn: 1 } });
    performance.mark('answered', { startTime: 12 });
    return [performance.measure('turn', 'asked', 'answered'), performance.getEntriesByName('asked')];
  },
  'a measure from an unknown mark': () => performance.measure('turn', 'never'),
  PerformanceObserver: () => new Promise((resolve) => {
    new PerformanceObserver((list, observer) => [observer.disconnect(), resolve(list.getEntries().map(({ name }) => name))]).observe({ entryTypes: ['mark'] });
    performance.mark('watched');
  }),
  'a monitor of the event loop': () => {
    const monitor = monitorEventLoopDelay();
    return [monitor.enable(), monitor.disable(), monitor.count];
  },
  'vm.runInNewContext': () => {
    const context = { score: 2 };
    return [vm.runInNewContext('var doubled = score * 2; typeof require', context), context];
  },
  'Intl in a context': () => vm.runInNewContext('[(1234.5).toLocaleString(), typeof Intl.Collator, typeof WebAssembly]'),
  'vm.runInThisContext': () => vm.runInThisContext('[6 * 7, typeof process, typeof module]'),
  'a script run twice in one context': () => {
    const [script, context] = [new vm.Script('count += 1'), vm.createContext({ count: 0 })];
    return [script.runInContext(context), script.runInContext(context), vm.isContext(context)];
  },
  'a context has its own built-ins': () => [vm.runInNewContext('[]') instanceof Array, Array.isArray(vm.runInNewContext('[]'))],
  'vm.compileFunction': () => vm.compileFunction('return a + b', ['a', 'b'])(1, 2),
  'a syntax error in a script': () => (async () => new vm.Script('1 +'))().catch((error) => error.name),
};
