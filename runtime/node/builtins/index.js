// The table of Node's built-in modules, and of the WIT's imports.
import assert from "assert";
import EventEmitter from "events";
import path from "path";
import punycode from "punycode/punycode.js";
import querystring from "querystring-es3";
import clock from "skill-sandbox:skill/clock@0.1.0";
import dynamodb from "skill-sandbox:skill/dynamodb@0.1.0";
import http from "skill-sandbox:skill/http@0.1.0";
import i18n from "skill-sandbox:skill/i18n@0.1.0";
import stream from "stream";
import stringDecoder from "string_decoder";
import url from "url";
import * as webStreams from "web-streams-polyfill";
import { URL, URLSearchParams } from "whatwg-url";
import zlib from "zlib";
import { withLacking } from "../core/errors.js";
import { Module, builtins, createRequire } from "../core/modules.js";
import * as timers from "../core/timers.js";
import buffer from "./buffer.js";
import { console } from "./console.js";
import crypto from "./crypto.js";
import fs from "./fs.js";
import { clientFor, urlToHttpOptions } from "./http.js";
import { performance, process } from "./process.js";
import util from "./util.js";

/** Importing these is harmless, and using them fails the case. */
const LACKING = {
  async_hooks: "AsyncLocalStorage AsyncResource createHook executionAsyncId",
  child_process: "ChildProcess exec execFile execFileSync execSync fork spawn spawnSync",
  cluster: "fork",
  dgram: "createSocket Socket",
  diagnostics_channel: "channel subscribe tracingChannel",
  dns: "lookup resolve resolve4 resolve6 Resolver reverse setDefaultResultOrder",
  "dns/promises": "lookup resolve resolve4 resolve6 Resolver reverse",
  domain: "create Domain",
  http2: "connect createSecureServer createServer",
  inspector: "open Session",
  net: "connect createConnection createServer Server Socket",
  readline: "createInterface Interface",
  "readline/promises": "createInterface Interface",
  repl: "start",
  tls: "connect createSecureContext createServer TLSSocket",
  tty: "ReadStream WriteStream",
  v8: "deserialize getHeapStatistics serialize",
  vm: "compileFunction createContext runInContext runInNewContext runInThisContext Script",
  worker_threads: "MessageChannel MessagePort Worker",
  os: "cpus freemem loadavg networkInterfaces totalmem uptime userInfo",
  zlib: "brotliCompress brotliCompressSync brotliDecompress brotliDecompressSync",
};

const isIPv4 = (/** @type {string} */ text) => /^((25[0-5]|(2[0-4]|1\d|[1-9]|)\d)(\.(?!$)|$)){4}$/.test(text);
const isIPv6 = (/** @type {string} */ text) => URL.canParse(`http://[${text}]`);
const fileURLToPath = (/** @type {unknown} */ file) => decodeURIComponent(new URL(String(file)).pathname);

/** @param {AsyncIterable<any>} source */
async function collect(source) {
  const chunks = [];
  for await (const chunk of source) chunks.push(Buffer.from(chunk));
  return Buffer.concat(chunks);
}

/** @param {unknown} first @param {unknown} second */
function isDeepStrictEqual(first, second) {
  try {
    assert.deepStrictEqual(first, second);
    return true;
  } catch {
    return false;
  }
}

/** @param {Record<string, unknown>} values */
const constant = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => value]));

const modules = {
  assert,
  buffer,
  console,
  crypto,
  fs,
  process,
  punycode,
  querystring,
  stream,
  "assert/strict": assert.strict,
  cluster: { isMaster: true, isPrimary: true, isWorker: false },
  constants: fs.constants,
  events: EventEmitter,
  "fs/promises": fs.promises,
  http: clientFor("http:"),
  http2: { constants: {} },
  https: clientFor("https:"),
  module: Object.assign(Module, {
    Module,
    createRequire: (/** @type {unknown} */ from) =>
      createRequire(/^file:/.test(String(from)) ? fileURLToPath(from) : String(from)),
  }),
  net: { isIPv4, isIPv6, isIP: (/** @type {string} */ text) => (isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0) },
  os: {
    EOL: "\n",
    constants: { signals: {}, errno: {} },
    ...constant({
      arch: "x64",
      endianness: "LE",
      homedir: "/home/sbx_user1051",
      hostname: "sandbox",
      platform: "linux",
    }),
    ...constant({ release: "5.10.0", tmpdir: "/tmp", type: "Linux" }),
  },
  path: Object.assign(path, { posix: path, toNamespacedPath: String }),
  "path/posix": path,
  perf_hooks: { performance },
  "stream/consumers": {
    buffer: collect,
    text: async (/** @type {AsyncIterable<unknown>} */ source) => String(await collect(source)),
    json: async (/** @type {AsyncIterable<unknown>} */ source) => JSON.parse(String(await collect(source))),
  },
  "stream/promises": stream.promises,
  "stream/web": { ...webStreams },
  string_decoder: stringDecoder,
  timers: { ...timers },
  "timers/promises": timers.promises,
  tty: { isatty: () => false },
  url: {
    ...url,
    URL,
    URLSearchParams,
    fileURLToPath,
    urlToHttpOptions,
    format: (/** @type {any} */ value) => (value instanceof URL ? value.href : url.format(value)),
    pathToFileURL: (/** @type {string} */ file) =>
      new URL(`file://${encodeURI(path.resolve(file)).replace(/[?#]/g, encodeURIComponent)}`),
  },
  util: Object.assign(util, { isDeepStrictEqual }),
  "util/types": util.types,
  worker_threads: { isMainThread: true, parentPort: null, threadId: 0 },
  zlib: { ...zlib, constants: Object.fromEntries(Object.entries(zlib).filter(([name]) => name.startsWith("Z_"))) },
};

for (const [name, members] of Object.entries(LACKING)) modules[name] = withLacking(name, modules[name] ?? {}, members);
for (const [name, module] of Object.entries(modules)) builtins[name] = builtins[`node:${name}`] = module;
Object.assign(Module, { builtinModules: Object.keys(modules) });

for (const [name, module] of Object.entries({ clock, dynamodb, http, i18n })) {
  builtins[`skill-sandbox:skill/${name}`] = builtins[`skill-sandbox:skill/${name}@0.1.0`] = { ...module };
}
