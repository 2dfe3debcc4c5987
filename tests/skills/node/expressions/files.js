const fs = require('node:fs');
const fsp = require('node:fs/promises');
const path = require('node:path');
const readline = require('node:readline');
const { pipeline } = require('node:stream/promises');
const { pathToFileURL } = require('node:url');
const { promisify } = require('node:util');

const describe = (error) => ({ name: error.name, message: error.message, ...error });

async function outcome(work) {
  try {
    return await work();
  } catch (error) {
    return describe(error);
  }
}

/** Runs in a new folder that holds `a.txt`, `d/b.txt`, the empty `e`, and `l`, a link to `a.txt`. */
const inFolder = (work) => async () => {
  const [before, folder] = [process.cwd(), fs.mkdtempSync('/tmp/files-')];
  process.chdir(folder);
  process.umask(0o22);
  fs.writeFileSync('a.txt', 'héllo');
  fs.mkdirSync('d');
  fs.mkdirSync('e');
  fs.writeFileSync('d/b.txt', 'one\ntwo\n');
  fs.symlinkSync('a.txt', 'l');
  try {
    const result = await outcome(work);
    return JSON.stringify([result, contents('.')]).replaceAll(folder, '<folder>');
  } finally {
    process.chdir(before);
    fs.rmSync(folder, { recursive: true });
  }
};

function contents(name) {
  const stats = fs.lstatSync(name);
  if (stats.isSymbolicLink()) return `-> ${fs.readlinkSync(name)}`;
  if (stats.isFile()) return `${stats.mode.toString(8)} ${stats.nlink} ${fs.readFileSync(name)}`;
  return Object.fromEntries(fs.readdirSync(name).map((child) => [child, contents(`${name}/${child}`)]));
}

const FORMS = {
  sync: (name) => fs[`${name}Sync`],
  callback: (name) => promisify(fs[name]),
  promise: (name) => fsp[name],
};
const recursive = true;

// Each is tried in all three forms.
const CALLS = {
  readFile: [['a.txt'], ['l', 'utf8'], ['d/../a.txt', 'hex'], ['no', 'utf8'], ['no/x'], ['d'], ['d', 'utf8'], ['a.txt/x'], ['a.txt/'], [''], ['x'.repeat(256)], ['/dev/null', 'utf8']],
  writeFile: [['n', 'new'], ['l', 'x'], ['n', Uint8Array.of(65), { mode: 0o660 }], ['a.txt', 'x', { flag: 'wx' }], ['a.txt', 'X', { flag: 'r+' }], ['d', 'x'], ['no/x', 'x'], ['n/', 'x'], ['n', '6869', 'hex'], ['/dev/null', 'x']],
  appendFile: [['a.txt', '!'], ['n', '!']],
  truncate: [['a.txt', 1], ['a.txt', 8], ['no']],
  access: [['a.txt'], ['a.txt', 6], ['a.txt', 1], ['no'], ['a.txt', 8], ['a.txt', 'r']],
  stat: [['no'], ['a.txt/x']],
  lstat: [['no']],
  statfs: [['no']],
  readdir: [['.'], ['d', 'buffer'], ['.', { withFileTypes: true }], ['.', { recursive }], ['no'], ['a.txt']],
  opendir: [['no'], ['a.txt']],
  mkdir: [['n'], ['n/'], ['d'], ['no/x'], ['n/o/p', { recursive }], ['n/o/', { recursive }], ['d', { recursive }], ['a.txt', { recursive }], ['a.txt/x/y', { recursive }]],
  rmdir: [['e'], ['d'], ['a.txt'], ['no'], ['e/.']],
  unlink: [['a.txt'], ['l'], ['d'], ['no']],
  rm: [['a.txt'], ['d'], ['d', { recursive }], ['no'], ['no', { force: true }]],
  rename: [['a.txt', 'd/b.txt'], ['d', 'e'], ['e', 'd'], ['d', 'd/x'], ['d', 'a.txt'], ['a.txt', 'e'], ['no', 'x'], ['l', 'm'], ['d', 'd']],
  link: [['a.txt', 'n'], ['a.txt', 'l'], ['d', 'n'], ['no', 'n']],
  symlink: [['nowhere', 'n'], ['d', 'l']],
  readlink: [['l'], ['l', 'buffer'], ['a.txt'], ['no']],
  realpath: [['l'], ['d/../e/'], ['no']],
  copyFile: [['a.txt', 'n'], ['l', 'd/b.txt'], ['a.txt', 'l'], ['a.txt', 'd/b.txt', 1], ['no', 'n'], ['d', 'n'], ['a.txt', 'd']],
  chmod: [['l', 0o600], ['no', 0o600]],
  chown: [['a.txt', -1, -1], ['no', -1, -1]],
  utimes: [['no', 1, 1]],
  lutimes: [['no', 1, 1]],
  cp: [['a.txt', 'n/o'], ['a.txt', 'd/b.txt'], ['l', 'n'], ['d', 'n/o', { recursive }], ['d', 'e', { recursive }], ['d', 'n'], ['d', 'd/x', { recursive }], ['d', 'a.txt', { recursive }], ['a.txt', 'd'], ['a.txt', 'a.txt'], ['no', 'n'], ['no', 'n', { dereference: true }], ['a.txt', 'l']],
};

for (const [name, calls] of Object.entries(CALLS)) {
  for (const values of calls) {
    for (const [form, pick] of Object.entries(FORMS)) {
      exports[`${name} ${JSON.stringify(values).slice(0, 60)}, ${form}`] = inFolder(() => pick(name)(...values));
    }
  }
}

const kinds = (stats) => ['isFile', 'isDirectory', 'isSymbolicLink', 'isCharacterDevice'].filter((test) => stats[test]());

Object.assign(exports, {
  "the skill's own files": async () => [
    fs.readFileSync(path.join(__dirname, 'package.json'), 'utf8'),
    await fsp.readFile(pathToFileURL(`${__dirname}/package.json`), 'base64'),
    fs.statSync(Buffer.from(`${__dirname}/loaded/../package.json`)).size,
    fs.readdirSync(`${__dirname}/loaded`, { withFileTypes: true }).map((entry) => [entry.name, kinds(entry)]),
    [__filename, `${__filename}/`, `${__dirname}/no/x`].map(fs.existsSync),
    [fs.realpathSync(__filename) === __filename, fs.realpathSync.native(`${__dirname}/.`) === __dirname],
    [fs.statSync(__filename).ino === fs.statSync(__dirname).ino, fs.statSync(__filename).ino === fs.lstatSync(__filename).ino],
    (await outcome(() => fs.readFileSync(`${__filename}/x`))).code,
  ],
  'copying from the skill': inFolder(() => {
    fs.cpSync(`${__dirname}/loaded`, 'n', { recursive });
    // The modes of the copies are those of the checkout, so they are not left to be compared.
    return [fs.readdirSync('n', { recursive }), fs.readFileSync('n/first.js', 'utf8'), fs.rmSync('n', { recursive })];
  }),
  'copying over a folder': inFolder(async () => {
    fs.symlinkSync('b.txt', 'd/m');
    fs.writeFileSync('e/b.txt', 'old');
    fs.cpSync('d', 'n', { recursive, verbatimSymlinks: true });
    fs.cpSync('d', 'e', { recursive, force: false });
    return (await outcome(() => fs.cpSync('d', 'e', { recursive, force: false, errorOnExist: true }))).code;
  }),
  'kinds of file': inFolder(() => ['a.txt', 'd', 'l', '/dev/null'].map((name) => [kinds(fs.statSync(name)), kinds(fs.lstatSync(name))])),
  'stat without an error': inFolder(() => Promise.all(['no', 'a.txt/x'].flatMap((name) => [fs.statSync, fs.lstatSync].map((stat) => outcome(() => stat(name, { throwIfNoEntry: false })))))),
  'times': inFolder(() => {
    const isRecent = Math.abs(fs.statSync('a.txt').mtimeMs - Date.now()) < 5000;
    fs.utimesSync('a.txt', 1000.5, new Date(2e12));
    const [stats, big] = [fs.statSync('l'), fs.statSync('l', { bigint: true })];
    return [isRecent, stats.atimeMs, stats.mtime, `${big.atimeNs} ${big.size}`];
  }),
  'links in a circle': inFolder(() => {
    fs.symlinkSync('x', 'x');
    return fs.readFileSync('x');
  }),
  'the parent of a linked folder': inFolder(() => {
    fs.mkdirSync('d/deep');
    fs.symlinkSync(path.resolve('d/deep'), 'x');
    return [fs.readFileSync('x/../b.txt', 'utf8'), fs.realpathSync.native('x/..'), kinds(fs.lstatSync('x/'))];
  }),
  'positions': inFolder(() => {
    const [fd, parts] = [fs.openSync('n', 'w+'), [Buffer.alloc(2), Buffer.alloc(9)]];
    const counts = [fs.writeSync(fd, 'abc'), fs.writeSync(fd, 'é', 5), fs.writevSync(fd, [Buffer.from('d'), Uint8Array.of(101)])];
    counts.push(fs.readvSync(fd, parts, 1), fs.readSync(fd, parts[1], 7, 2, 0n), fs.readSync(fd, parts[0], 0, 2, 99));
    fs.ftruncateSync(fd, 2);
    fs.writeSync(fd, new Uint16Array([0x4142]));
    fs.closeSync(fd);
    return [counts, parts];
  }),
  'a removed file stays open': inFolder(() => {
    const fd = fs.openSync('a.txt');
    fs.unlinkSync('a.txt');
    return [fs.fstatSync(fd).nlink, fs.readFileSync(fd, 'utf8'), fs.readFileSync(fd, 'utf8'), fs.closeSync(fd)];
  }),
  'bad descriptors': inFolder(async () => {
    const fd = fs.openSync('a.txt');
    const misuses = [() => fs.writeSync(fd, 'x'), () => fs.ftruncateSync(fd), () => promisify(fs.write)(fd, 'x')];
    for (const bad of [999, -1, 1.5, 'x', undefined]) misuses.push(() => fs.closeSync(bad), () => fs.fstatSync(bad));
    misuses.push(() => fs.readFileSync(999, 'utf8'), () => fs.readFileSync(999), () => fs.writeFileSync(999, 'x'));
    return [await Promise.all(misuses.map(outcome)), fs.closeSync(fd)];
  }),
  'a FileHandle': inFolder(async () => {
    const file = await fsp.open('a.txt', 'a+');
    await file.write('1', 0);
    await file.appendFile('2');
    await file.sync();
    const seen = [await file.read(Buffer.alloc(3), 0, 3, 5), (await file.stat()).size];
    await file.close();
    return [seen, file.fd, await outcome(() => file.stat())];
  }),
  'a FileHandle as lines and as a web stream': inFolder(async () => {
    const file = await fsp.open('a.txt');
    const text = await new Response(file.readableWebStream()).text();
    await file.close();
    return [text, await Array.fromAsync((await fsp.open('d/b.txt')).readLines())];
  }),
  'streams': inFolder(async () => {
    await pipeline(fs.createReadStream('d/b.txt', { start: 1, end: 5, highWaterMark: 2 }), fs.createWriteStream('n'));
    const lines = await Array.fromAsync(readline.createInterface({ input: fs.createReadStream('n') }));
    return [lines, await outcome(() => fs.createReadStream('no').toArray())];
  }),
  'opendir': inFolder(async () => {
    const entries = await Array.fromAsync(await fsp.opendir('.', { recursive, bufferSize: 2 }));
    const folder = fs.opendirSync('d');
    return [entries.map((entry) => `${entry.name} ${kinds(entry)}`).sort(), folder.readSync(), folder.readSync(), folder.closeSync()];
  }),
  'glob': inFolder(async () => [fs.globSync('**/*.txt').sort(), await Array.fromAsync(fsp.glob('d/*'))]),
  'mkdtemp': inFolder(async () => {
    const made = [fs.mkdtempSync('t-'), await fsp.mkdtemp('t-')];
    const modes = made.map((name) => [/^t-\w{6}$/.test(name), fs.statSync(name).mode, fs.rmdirSync(name)]);
    return [made[0] === made[1], modes, (await outcome(() => fs.mkdtempSync('no/t-'))).code];
  }),
  'many appends': inFolder(() => {
    for (let count = 0; count < 2000; count++) fs.appendFileSync('n', 'x'.repeat(1000));
    return [fs.statSync('n').size, fs.unlinkSync('n')];
  }),
  'a callback comes after ticks and promises': () =>
    new Promise((resolve) => {
      const order = [];
      fs.access(__filename, (...values) => resolve([order, values]));
      process.nextTick(() => order.push('tick'));
      Promise.resolve().then(() => order.push('promise'));
    }),
  'random bytes': () => {
    const [fd, bytes] = [fs.openSync('/dev/urandom'), Buffer.alloc(16)];
    return [fs.readSync(fd, bytes), bytes.some(Boolean), fs.closeSync(fd)];
  },
  'standard output': async () => [fs.writeSync(1, 'oné\n'), (await promisify(fs.write)(1, Buffer.from('two\n'))).bytesWritten],
});
