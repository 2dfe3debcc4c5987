const { AsyncLocalStorage } = require('node:async_hooks');
const { once } = require('node:events');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const { Readable } = require('node:stream');
const { text } = require('node:stream/consumers');
const tls = require('node:tls');

const API = 'https://api.example.test';

async function summary(request) {
  const [response] = await once(request, 'response');
  const { statusCode, statusMessage, httpVersion, headers } = response;
  return [statusCode, statusMessage, httpVersion, headers['content-type'], await text(response), response.complete];
}

async function fetched(...parameters) {
  const response = await fetch(...parameters);
  const { status, statusText, url, redirected, headers } = response;
  return [status, statusText, url, redirected, headers.get('content-type'), await response.text()];
}

/** The names of a request's events until it closes, with the codes of its errors. */
function eventsOf(request) {
  const events = [];
  for (const name of ['socket', 'finish', 'response', 'timeout', 'abort', 'error']) {
    request.on(name, (value) => events.push(name === 'error' ? `${value.code} ${value.message}` : name));
  }
  return new Promise((resolve) => request.on('close', () => resolve(events)));
}

/** Gives `http` a connection on which these pieces arrive. */
function answeredWith(pieces, options) {
  const socket = new (require('node:stream').Duplex)({ read() {}, write: (chunk, encoding, done) => done() });
  const request = http.get({ createConnection: () => socket, ...options });
  request.once('socket', () => setImmediate(() => [...pieces, null].forEach((piece) => socket.push(piece))));
  return request;
}

const causeOf = (promise) => promise.catch(({ message, cause }) => [message, cause.name, cause.code, cause.message]);

/** A module that imports `env.log` and exports `run` and `memory`. */
const MODULE = Buffer.from(
  '0061736d01000000010401600000020b0103656e76036c6f6700000302010005030100010710020372756e0001066d656d6f727902000a040102000b',
  'hex',
);

module.exports = {
  'https.get': () => summary(https.get(`${API}/fact?city=Zürich`)),
  'http.get on a port of its own': () => summary(http.get('http://plain.example.test:8080/fact')),
  'an error status': () => summary(https.get(`${API}/missing`)),
  'a redirect is not followed': () => summary(https.get(`${API}/moved`)),
  'no content': () => summary(https.request(`${API}/empty`, { method: 'DELETE' }).end()),
  HEAD: () => summary(https.request(`${API}/fact`, { method: 'HEAD' }).end()),
  'a chunked response': () => summary(https.get(`${API}/chunked`)),
  'a body of known length': () => summary(https.request(`${API}/scores`, { method: 'POST' }).end('{"name":"Zoë"}')),
  'a body in chunks': () => {
    const request = https.request(`${API}/scores`, { method: 'POST' });
    request.write('é');
    request.write(Buffer.from('ab'));
    request.addTrailers({ 'x-sum': '1' });
    setTimeout(() => request.end('6364', 'hex'), 5);
    return summary(request);
  },
  'a piped body': () => summary(Readable.from(['a', 'b']).pipe(https.request(`${API}/scores`, { method: 'POST' }))),
  'a body that waits for 100 Continue': () => {
    const request = https.request(`${API}/scores`, { method: 'POST', headers: { expect: '100-continue' } });
    return summary(request.on('continue', () => request.end('now')));
  },
  'repeated headers': async () => {
    const [response] = await once(answeredWith(['HTTP/1.1 200 OK\r\nA: 1\r\na:2 \r\nSet-Cookie: b\r\n\r\n']), 'response');
    return [response.headers, response.rawHeaders];
  },
  'a response that comes a byte at a time': async () => {
    const bytes = 'HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nSum: 3\r\n\r\n';
    const [response] = await once(answeredWith([...bytes]), 'response');
    return [response.statusMessage, await text(response), response.trailers];
  },
  'a body that ends with the connection': () => summary(answeredWith(['HTTP/1.0 200 OK\r\n\r\nab', 'c'])),
  'a body that is cut short': () => summary(answeredWith(['HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nab'])),
  'a response that is not HTTP': () => summary(answeredWith(['220 ready\r\n\r\n'])),
  'headers beyond the limit': () => summary(answeredWith([`HTTP/1.1 200 OK\r\nA: ${'a'.repeat(200)}\r\n\r\n`], { maxHeaderSize: 99 })),
  'the events of a request': () => eventsOf(https.get(`${API}/fact`, (response) => response.resume())),
  'a time-out alone does not abort': () => {
    const request = https.get(`${API}/slow`, { timeout: 100 });
    return eventsOf(request.on('timeout', () => setTimeout(() => request.destroy(), 50)));
  },
  'a signal aborts a request': () => eventsOf(https.get(`${API}/slow`, { signal: AbortSignal.timeout(100) })),
  'a request that is destroyed at once is not sent': () => eventsOf(https.get(`${API}/unsent`, { agent: false }).destroy()),
  'a request that is never ended': () => {
    const request = https.request(`${API}/unsent`, { agent: false, timeout: 50 });
    return eventsOf(request.on('timeout', () => request.destroy(new Error('gave up'))));
  },
  'an agent keeps its connection': async () => {
    const agent = new https.Agent({ keepAlive: true });
    const reused = [];
    for (let count = 0; count < 3; count++) {
      const request = https.get(`${API}/fact`, { agent }, (response) => response.resume());
      await once(request, 'close');
      reused.push(request.reusedSocket);
    }
    return [reused, Object.values(agent.freeSockets).flat().length];
  },
  'requests queue for one socket, each in its context': () => {
    const agent = new https.Agent({ keepAlive: true, maxSockets: 1 });
    const storage = new AsyncLocalStorage();
    const ask = (resolve) => https.get(`${API}/fact`, { agent }, (response) => response.resume() && resolve(storage.getStore()));
    return Promise.all([1, 2, 3].map((number) => storage.run(number, () => new Promise(ask))));
  },
  'a subclass of Agent with a look-up of its own': () => {
    class Pinned extends https.Agent {
      createConnection(options) {
        return super.createConnection({ ...options, lookup: (name, _, done) => done(null, [{ address: '192.0.2.7', family: 4 }]) });
      }
    }
    return summary(https.get(`${API}/fact`, { agent: new Pinned({ minVersion: 'TLSv1.2' }) }));
  },
  'HTTP written by hand': async () => {
    const socket = tls.connect({ host: 'api.example.test', port: 443 });
    socket.write('GET /missing HTTP/1.1\r\nHost: api.example.test\r\nConnection: close\r\n\r\n');
    const lines = (await text(socket)).split('\r\n');
    return [lines[0], lines.at(-1)];
  },
  'a server that does not listen': () => [http.createServer().listening, net.createServer().address()],

  fetch: () => fetched(`${API}/fact?a=b c#d`),
  'fetch follows a redirect': () => fetched(`${API}/moved`),
  'fetch leaves a redirect': () => fetched(`${API}/moved`, { redirect: 'manual' }),
  'fetch refuses a redirect': () => causeOf(fetch(`${API}/moved`, { redirect: 'error' })),
  'fetch of HEAD': () => fetched(`${API}/fact`, { method: 'HEAD' }),
  'fetch of no content': () => fetched(`${API}/empty`, { method: 'DELETE' }),
  'fetch of a chunked response': () => fetched(`${API}/chunked`),
  'fetch posts text': () => fetched(`${API}/scores`, { method: 'POST', body: 'Zoë' }),
  'fetch posts nothing': () => fetched(`${API}/scores`, { method: 'POST' }),
  'fetch posts a stream': () => fetched(`${API}/scores`, { method: 'POST', body: Readable.from(['a', 'b']), duplex: 'half' }),
  'fetch posts a stream of text': () => {
    const body = ReadableStream.from(['é', 'b']);
    return fetched(`${API}/scores`, { method: 'POST', body, duplex: 'half' });
  },
  'fetch with a header that only the pool takes': () => fetched(`${API}/fact`, { headers: { connection: 'close' } }),
  'fetch with a header that undici refuses': () => causeOf(fetch(`${API}/unsent`, { headers: { 'keep-alive': 'yes' } })),
  'fetch with a control character in a header': () => causeOf(fetch(`${API}/unsent`, { headers: { a: 'b\x01c' } })),
  'fetch times out': () => fetch(`${API}/slow`, { signal: AbortSignal.timeout(100) }).catch((error) => error.name),
  'fetch that is aborted at once is not sent': () => {
    const controller = new AbortController();
    const response = fetch(`${API}/unsent`, { signal: controller.signal });
    controller.abort(new Error('no need'));
    return response;
  },
  'fetches at once': async () => (await Promise.all([1, 2, 3].map(() => fetched(`${API}/missing`)))).map(([status]) => status),

  'a block list': () => {
    const list = new net.BlockList();
    list.addAddress('192.0.2.1');
    list.addRange('198.51.100.1', '198.51.100.9');
    list.addSubnet('2001:db8:0:0:1::', 80, 'ipv6');
    const checks = [['192.0.2.1'], ['192.0.2.2'], ['198.51.100.9'], ['::ffff:192.0.2.1', 'ipv6'], ['2001:db8::1:0:0:5', 'ipv6'], ['x']];
    return [list.rules, checks.map((check) => list.check(...check))];
  },
  'socket addresses': () => ['[2001:0DB8:0:0:1:0:0:0]:81', '[::ffff:c000:201]', '[::]', '192.0.2.1:81', 'x'].map(net.SocketAddress.parse),
  'an invalid socket address': () => new net.SocketAddress({ address: '::1' }),

  'the members of WebAssembly': () => [Object.getOwnPropertyNames(WebAssembly).sort(), Object.keys(WebAssembly), String(WebAssembly)],
  'a test for WebAssembly': () => new WebAssembly.Instance(new WebAssembly.Module(MODULE.subarray(0, 8))) instanceof WebAssembly.Instance,
  'validating modules': () => [MODULE, MODULE.subarray(0, 20), Buffer.from('nonsense')].map(WebAssembly.validate),
  'compiling what is no module': () => WebAssembly.compile(Buffer.from('nonsense')),
  'what a module imports and exports': async () => {
    const { module, instance } = await WebAssembly.instantiate(MODULE, { env: { log() {} } });
    const { run, memory } = instance.exports;
    return [WebAssembly.Module.imports(module), WebAssembly.Module.exports(module), typeof run, memory instanceof WebAssembly.Memory];
  },
  'an import that is missing': () => new WebAssembly.Instance(new WebAssembly.Module(MODULE), { env: {} }),
  'a memory grows': () => {
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 2 });
    const before = memory.buffer;
    new Uint8Array(before)[5] = 7;
    return [memory.grow(1), before.byteLength, memory.buffer.byteLength, new Uint8Array(memory.buffer)[5]];
  },
};
