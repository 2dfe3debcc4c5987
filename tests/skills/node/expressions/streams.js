const { once } = require('node:events');
const readline = require('node:readline');
const stream = require('node:stream');
const consumers = require('node:stream/consumers');
const { finished, pipeline } = require('node:stream/promises');

const { Duplex, PassThrough, Readable, Transform, Writable } = stream;
const bytesOf = (...pieces) => Readable.from(pieces.map((piece) => Buffer.from(piece)), { objectMode: false });
const upperCase = () => new Transform({ transform: (chunk, encoding, done) => done(null, String(chunk).toUpperCase()), flush: (done) => done(null, '!') });

/** The names of these events, in the order in which they come until the stream closes. */
function eventsOf(subject, names) {
  const seen = [];
  for (const name of names) subject.on(name, () => seen.push(name));
  return new Promise((resolve) => subject.on('close', () => resolve(seen)));
}

module.exports = {
  'the events of a readable': () => eventsOf(Readable.from(['a', 'b']), ['resume', 'data', 'end']),
  'the events of a writable': () => {
    const sink = new Writable({ highWaterMark: 1, write: (chunk, encoding, done) => setImmediate(done) });
    sink.once('drain', () => sink.end());
    return Promise.all([sink.write('ab'), eventsOf(sink, ['drain', 'prefinish', 'finish'])]);
  },
  'the events of a destroyed stream': () => eventsOf(new PassThrough().destroy(new Error('gone')), ['error', 'end', 'finish']),
  'setEncoding joins a cut character': () => bytesOf([0x61, 0xc3], [0xa9]).setEncoding('utf8').reduce((text, piece) => text + piece, ''),
  'read with a size, and unshift': () => {
    const source = new Readable({ read() {} });
    source.push('abcde');
    source.unshift(source.read(2).subarray(1));
    return [String(source.read(3)), source.read(9), source.readableLength];
  },
  'default high-water marks': () => [new Readable().readableHighWaterMark, new Writable({ objectMode: true }).writableHighWaterMark],
  'pipe through a transform': () => consumers.text(bytesOf('a', 'é').pipe(upperCase())),
  'pipeline with generators': () => pipeline([1, 2], async function* (numbers) { for await (const number of numbers) yield number * 2; }, (numbers) => Array.fromAsync(numbers)),
  'pipeline destroys all on an error': async () => {
    const [source, sink] = [new Readable({ read() { this.push('a'); } }), new Writable({ write: (chunk, encoding, done) => done(new Error('full')) })];
    const error = await new Promise((resolve) => stream.pipeline(source, sink, resolve));
    return [error, source.destroyed, sink.errored];
  },
  'pipeline with a signal': () => pipeline(new PassThrough(), new PassThrough(), { signal: AbortSignal.timeout(1) }),
  'a premature close': () => finished(new PassThrough().destroy()),
  'a write after the end': async () => {
    const sink = new PassThrough().end();
    sink.write('late');
    return once(sink, 'error');
  },
  'a write of a number': () => new PassThrough().write(7),
  'a readable without read': () => new Readable().toArray(),
  'cork gathers writes': () => new Promise((resolve) => {
    const sink = new Writable({ decodeStrings: false, writev: (writes) => resolve(writes.map(({ chunk }) => chunk)) });
    sink.cork();
    sink.write('a');
    sink.end('b');
  }),
  'leaving a loop destroys the stream': async () => {
    const source = Readable.from([1, 2, 3]);
    for await (const number of source) if (number === 2) break;
    return [source.destroyed, source.readableEnded];
  },
  operators: () => Readable.from([1, 2, 3, 4]).filter((number) => number > 1).map(async (number) => number * 2, { concurrency: 2 }).take(2).toArray(),
  compose: () => consumers.text(stream.compose(new PassThrough(), upperCase()).end('a')),
  'Duplex.from': () => consumers.text(Duplex.from(async function* (source) { for await (const piece of source) yield `<${piece}>`; }).end('a')),
  consumers: () => Promise.all([consumers.json(bytesOf('{"a"', ':1}')), consumers.buffer(bytesOf('a')), consumers.arrayBuffer(bytesOf('a'))]),
  'a stream in the old style': () => {
    function Source() { Readable.call(this); }
    require('node:util').inherits(Source, Readable);
    Source.prototype._read = function () { this.push('old'); this.push(null); };
    return Promise.all([new Source() instanceof stream, consumers.text(new Source())]);
  },
  'to a web stream and back': () => consumers.text(Readable.fromWeb(Readable.toWeb(bytesOf('a', 'b')))),
  'a reader of a web stream': async () => {
    const source = new ReadableStream({ start: (controller) => [controller.enqueue('a'), controller.close()] });
    const reader = source.getReader();
    return [source.locked, await reader.read(), await reader.read()];
  },
  'a second reader': () => {
    const source = new ReadableStream();
    return [source.getReader(), source.getReader()];
  },
  'a web stream that fails': () => new ReadableStream({ pull: (controller) => controller.error(new RangeError('broken')) }).getReader().read(),
  'cancelling a web stream': () => new Promise((cancel) => new ReadableStream({ cancel }).cancel('enough')),
  tee: () => Promise.all(ReadableStream.from([1, 2]).tee().map((branch) => Array.fromAsync(branch))),
  TransformStream: () => Array.fromAsync(ReadableStream.from(['a b', 'c']).pipeThrough(new TransformStream({ transform: (text, controller) => text.split(' ').forEach((word) => controller.enqueue(word)) }))),
  'text through web streams': () => Array.fromAsync(ReadableStream.from(['é', '😀']).pipeThrough(new TextEncoderStream()).pipeThrough(new TextDecoderStream())),
  pipeTo: async () => {
    const seen = [];
    await ReadableStream.from([1, 2]).pipeTo(new WritableStream({ write: (number) => void seen.push(number), close: () => void seen.push('closed') }));
    return seen;
  },
  'a byte stream with a buffer of its reader': () => {
    const source = new ReadableStream({ type: 'bytes', start: (controller) => controller.enqueue(new Uint8Array([1, 2, 3])) });
    return source.getReader({ mode: 'byob' }).read(new Uint8Array(2));
  },
  'back-pressure of a writer': () => {
    const writer = new WritableStream({}, new CountQueuingStrategy({ highWaterMark: 2 })).getWriter();
    const before = writer.desiredSize;
    writer.write('a');
    return [before, writer.desiredSize];
  },
  'lines in a loop': () => Array.fromAsync(readline.createInterface({ input: bytesOf('a\r', '\nb\n\n', 'é'), crlfDelay: Infinity })),
  'lines as events': () => eventsOf(readline.createInterface({ input: bytesOf('a\nb\n') }), ['line', 'pause']),
  'a question': async () => {
    const [input, output] = [new PassThrough(), new PassThrough()];
    const answer = require('node:readline/promises').createInterface({ input, output }).question('Name? ');
    input.end('Zoë\n');
    return [await answer, String(output.read())];
  },
};
