// Each intent uses the network in a way that only the sandbox's mocks and clock can answer. Errors are swallowed.
const dns = require('node:dns/promises');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const { buffer, text } = require('node:stream/consumers');
const tls = require('node:tls');

const API = 'https://api.example.test';
const EMPTY_MODULE = '0061736d01000000';
/** Exports `run` and `memory`. */
const MODULE = `${EMPTY_MODULE}0104016000000302010005030100010710020372756e0000066d656d6f727902000a040102000b`;

const sleep = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
const responseTo = async (request) => (await once(request, 'response'))[0];
const read = async (request) => text(await responseTo(request));
const fetchText = async (...parameters) => (await fetch(...parameters)).text();
const wasmExports = () => new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(MODULE, 'hex'))).exports;

async function timed(work) {
  const start = Date.now();
  const result = await work().catch((error) => error.cause?.code ?? error.code);
  return `${result} after ${Date.now() - start}`;
}

function giveUpAfter(timeout, url) {
  const request = https.get(url, { timeout });
  return read(request.on('timeout', () => request.destroy()));
}

const intents = {
  Prompt: () => timed(async () => [await read(https.get(`${API}/fact`)), await fetchText(`${API}/fact`), await fetchText(`${API}/fact`)]),
  async SlowWithDeadline() {
    const deadline = setTimeout(() => {}, 7500);
    await read(https.get(`${API}/fact`));
    return timed(() => fetchText(`${API}/slow`)).finally(() => clearTimeout(deadline));
  },
  GetTimesOut: () => timed(() => giveUpAfter(700, `${API}/slow`)),
  FetchTimesOut: () => timed(() => fetchText(`${API}/slow`, { signal: AbortSignal.timeout(700) }).catch((error) => error.name)),
  Together: () => Promise.all([read(https.get(`${API}/fact?1`)), fetchText(`${API}/fact?2`), read(https.get(`${API}/fact?3`))]),
  async LookedUp() {
    const { address } = await dns.lookup('api.example.test');
    return [address, await read(https.get({ host: address, path: '/fact', headers: { host: 'api.example.test' } }))];
  },
  OwnSocket() {
    const createConnection = () => tls.connect({ socket: net.connect(443, 'api.example.test'), servername: 'api.example.test' });
    return read(https.get(`${API}/fact`, { createConnection }));
  },
  UrlAsHost: () => read(https.get({ host: `${API}/fact` })),
  StaleLength: async () => [await read(https.get(`${API}/stale`)), await fetchText(`${API}/stale`)],
  async LengthInCharacters() {
    const post = () => read(https.request(`${API}/scores`, { method: 'POST', headers: { 'content-length': 4 } }).end('éabc'));
    return [await post(), await post()];
  },
  async Large() {
    const url = 'https://things.s3.amazonaws.com/large';
    const body = Buffer.alloc(300_000, 'abcdefg');
    await fetchText(url, { method: 'PUT', body });
    const fetched = Buffer.from(await (await fetch(url)).arrayBuffer());
    return [body.equals(fetched), body.equals(await buffer(await responseTo(https.get(url))))];
  },

  ForgetsRequest: () => void https.request(`${API}/scores`, { method: 'POST' }).end('a'),
  async ForgetsSecondFetch() {
    await fetchText(`${API}/fact`);
    await sleep(5);
    fetch(`${API}/scores`, { method: 'POST', body: 'a' });
  },
  Unstubbed: () => read(https.get(`${API}/other`)),
  Redis: () => text(net.connect(6379, 'cache.example.test').end('*1\r\n$4\r\nPING\r\n')),
  Silent: () => text(net.connect(3306, 'database.example.test')),
  Probe: async () => (await once(tls.connect(993, 'mail.example.test'), 'secureConnect')).length,
  Tunnel: () => read(http.request({ host: 'proxy.example.test', method: 'CONNECT', path: 'api.example.test:443' }).end()),
  WebSocket: () => once(new WebSocket('wss://api.example.test/'), 'error'),
  Http2: () => text(tls.connect({ host: 'api.example.test', port: 443, ALPNProtocols: ['h2'] })),
  RelativePath: () => read(https.get({ host: 'api.example.test', path: 'fact' })),
  LowerCaseMethod: () => fetchText(`${API}/fact`, { method: 'patch' }),
  Pinned: () => read(https.get(`${API}/fact`, { checkServerIdentity: (_, certificate) => void certificate.fingerprint256 })),
  Listen: () => http.createServer().listen(3000),
  Query: () => dns.resolveTxt('example.test'),
  WasmFunction: () => wasmExports().run(),
  WasmMemory: () => wasmExports().memory.buffer,
};

// It answers through the callback, so a socket that kept the event loop alive would hold up the answer.
exports.handler = ({ request }, context, callback) => {
  const say = (found) => callback(null, { version: '1.0', response: { outputSpeech: { type: 'PlainText', text: String(found) } } });
  Promise.resolve().then(intents[request.intent.name]).then(say, (error) => say(error.code));
};
