// What ordinary code can see of the engine: stacks, weak references, sorting and dates.
// Many of these are wrong on purpose, for the sake of the error.
/* eslint-disable no-unused-vars */

function random(seed) {
  return () => (seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) / 2 ** 32;
}

function hash(value) {
  let sum = 0;
  for (const character of JSON.stringify(value)) sum = (Math.imul(sum, 31) + character.codePointAt(0)) | 0;
  return sum;
}

/** Texts made from `samples` by a few random edits. */
function mutations(samples, pieces, split, count) {
  const next = random(1);
  const below = (limit) => Math.floor(next() * limit);
  return Array.from({ length: count }, () => {
    const parts = samples[below(samples.length)].match(split);
    for (let edits = below(3); edits >= 0; edits--) {
      parts.splice(below(parts.length + 1), below(3), pieces[below(pieces.length)]);
    }
    return parts.join("");
  });
}

function frames(error) {
  return error.stack.split("\n").slice(1).map((line) => line.replace(/[^ (]*:(\d+:\d+)/, "$1").trim());
}

function caller() {
  return frames(new Error())[1];
}

function thrown(run) {
  try {
    run();
  } catch (error) {
    return error;
  }
}

function withSetting(name, value, run) {
  const before = Error[name];
  Error[name] = value;
  try {
    return run();
  } finally {
    Error[name] = before;
  }
}

function callSite() {
  return withSetting("prepareStackTrace", (_, sites) => sites[1], () => {
    const holder = {};
    Error.captureStackTrace(holder, withSetting);
    return holder.stack;
  });
}

function describeSite(site) {
  const methods = "getFunctionName getMethodName getTypeName getLineNumber getColumnNumber isToplevel isConstructor isNative isEval isAsync isPromiseAll getPromiseIndex getEnclosingLineNumber";
  return [...methods.split(" ").map((name) => site[name]()), typeof site.getThis(), typeof site.getFunction()];
}

function sorts(makeArray, makeComparator) {
  const next = random(7);
  return [0, 1, 2, 3, 10, 31, 63, 64, 65, 200, 700].map((length) => {
    const calls = [];
    const comparator = makeComparator(next);
    const sorted = makeArray(Array.from({ length }, (_, index) => (index % 97) * 3 + Math.floor(next() * 9))).sort((a, b) => {
      calls.push(a, b);
      return comparator(a, b);
    });
    return [hash(calls), hash([...sorted])];
  });
}

function lastMatch(run) {
  run("abc€adbcxyzw");
  return ["$1", "$2", "$9", "input", "lastMatch", "lastParen", "leftContext", "rightContext"].map((name) => RegExp[name]);
}

/** What `run` logs and how it ends, with a dot for each promise tick. */
async function ticks(run) {
  const events = [];
  const log = (event) => events.push(event);
  run(log).then((value) => log(JSON.stringify(value)), (error) => log(`threw ${error.name ?? error}`));
  for (let tick = 0; tick < 20; tick++) log(await ".");
  return events.join(" ");
}

async function* slowToClose(log) {
  try {
    yield 1;
  } finally {
    await null;
    log("closed");
  }
}

function asyncIterable(methods) {
  return { [Symbol.asyncIterator]: () => ({ next: () => ({ value: 1 }), ...methods }) };
}

async function throwInLoop(iterable) {
  for await (const item of iterable) throw item;
}

function sloppy(body) {
  try {
    return new Function(body)();
  } catch (error) {
    return String(error);
  }
}

const u = undefined;
const o = {};

const DATES = [
  "2020-03-08T02:30:15.123+05:30",
  "2020-11-01 01:30:00",
  "2020-02-30",
  "2020-13-01",
  "2020-1-1",
  "+012020-01-01T24:00:00Z",
  "Tue, 15 Nov 1994 08:12:31 GMT",
  "Sun Mar 08 2020 02:30:00 GMT-0500 (Eastern Standard Time)",
  "3/8/2020, 2:30:00 PM",
  "March 7, 2021 10:00 am EST",
  "March 7th 2021",
  "7 March",
  "Room 12",
  "12",
  "2024-W05",
  "10:30",
];

module.exports = {
  "stack is an own accessor that comes first": () => {
    const error = new Error("a", { cause: 1 });
    const { get, set, ...flags } = Object.getOwnPropertyDescriptor(error, "stack");
    return [Reflect.ownKeys(error), typeof get, typeof set, flags, "stack" in Error.prototype];
  },
  "the engine's own errors have a stack first": () => Reflect.ownKeys(thrown(() => null.a)),
  "the header is made when the stack is first read": () => {
    const error = new TypeError("a");
    error.message = "b";
    const first = error.stack.split("\n")[0];
    error.message = "c";
    return [first, error.stack.split("\n")[0]];
  },
  "a stack can be set to anything": () => Object.assign(new Error(), { stack: 5 }).stack,
  "a stack is inherited": () => Object.create(new Error("a")).stack.split("\n")[0],
  "a subclass's constructor is not in the stack": () => {
    class Custom extends Error {}
    return (function make() { return frames(new Custom())[0]; })();
  },
  "frames name methods, accessors and constructors": () => {
    class Base {
      constructor() { this.made = caller(); }
      method() { return caller(); }
      static create() { return caller(); }
      get value() { return caller(); }
    }
    class Derived extends Base {}
    const object = new Derived();
    return [object.made, object.method(), Derived.create(), object.value, object.method.call(1), object.method.call(null)];
  },
  "frames name a function by where it was put": () => {
    function Old() {}
    Old.prototype.run = function () { return caller(); };
    const api = { alias: function real() { return caller(); } };
    api.handler = () => caller();
    return [new Old().run(), api.alias(), api.handler(), api.handler.name];
  },
  "frames of built-ins": () => [[1].map(caller)[0], "a".replace(/a/, caller), Array.from([1], caller)[0]],
  "columns count UTF-16 units": () => (function wide() { return ["€😀", caller()]; })(),
  "a failure is placed at its property, operator or pattern": () =>
    [() => u.a, () => u[0], () => 1n + 1, () => new o.f(), () => o.delete(), () => { const { a } = u; }].map(
      (run) => frames(thrown(run))[0].match(/\d+:\d+/)[0],
    ),
  "async frames": async () => {
    async function inner() { await null; return frames(new Error()); }
    async function middle() { return await inner(); }
    async function outer() { return await Promise.all([1, middle()]); }
    return (await outer())[1].filter((frame) => frame.startsWith("at async")).slice(0, 3);
  },
  "captureStackTrace leaves out a function and what it called": () => {
    const target = { name: "Mine", message: "a" };
    function inner() { Error.captureStackTrace(target, inner); }
    (function outer() { inner(); })();
    return [target.stack.split("\n")[0], frames(target)[0], Object.keys(target)];
  },
  "captureStackTrace with a function that is not running": () => {
    const target = {};
    Error.captureStackTrace(target, hash);
    return target.stack;
  },
  "stackTraceLimit": () => [0, 1, "1"].map((limit) => withSetting("stackTraceLimit", limit, () => new Error().stack?.split("\n").length ?? null)),
  "stackTraceLimit can exceed 64": () => {
    const descend = (depth) => (depth ? descend(depth - 1) : new Error());
    return withSetting("stackTraceLimit", 90, () => frames(descend(100)).length);
  },
  "prepareStackTrace runs once, on the first read": () => {
    const error = new Error("a");
    let calls = 0;
    return withSetting("prepareStackTrace", (given) => [++calls, given === error], () => [calls, error.stack, error.stack]);
  },
  "call sites": () => [
    { method() { return describeSite(callSite()); } }.method(),
    (function plain() { return describeSite(callSite()); })(),
    new (class Made { constructor() { this.site = describeSite(callSite()); } })().site,
  ],
  "a stack overflow has a stack": () => {
    const error = thrown(function descend() { descend(); });
    return [error.stack.split("\n")[0], frames(error).length];
  },

  "a WeakRef keeps its target": async () => {
    const reference = new WeakRef({ a: 1 });
    await null;
    return reference.deref();
  },
  "a FinalizationRegistry does not fire early": async () => {
    const fired = [];
    const registry = new FinalizationRegistry((value) => fired.push(value));
    registry.register({}, "a");
    for (let turn = 0; turn < 5; turn++) await null;
    return [fired, registry.unregister({})];
  },

  "sort with a consistent comparator": () => sorts(Array.from, () => (a, b) => a - b),
  "sort with a random comparator": () => sorts(Array.from, (next) => () => next() - 0.5),
  "sort with a boolean comparator": () => sorts(Array.from, () => (a, b) => a > b),
  "sort with a comparator that is sometimes wrong": () => sorts(Array.from, (next) => (a, b) => (next() < 0.03 ? b - a : a - b)),
  "sort of a typed array": () => sorts((items) => Int32Array.from(items), (next) => () => next() - 0.5),
  "toSorted": () => [1, 2, 3, 4, 5].toSorted(() => -1),

  "the last match of test": () => lastMatch((text) => /(b)(x)?/.test(text)),
  "the last match of replace": () => lastMatch((text) => text.replace(/(c)/g, "")),
  "the last match of split": () => lastMatch((text) => text.split(/(b)/)),
  "the last match of match": () => lastMatch((text) => text.match(/(.)c/g)),
  "the last match outlasts a failure": () => lastMatch((text) => [text.search(/(d)/), /q/.test(text)]),
  "the last match with many groups": () => lastMatch((text) => /(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)/.exec(text)),

  "Date.parse": () => DATES.map((text) => String(Date.parse(text))),
  "Date.parse of mangled dates": () =>
    hash(mutations(DATES, "2020 1 13 32 00 60 0530 - / : . + T Z GMT pm Jan Mon (x) )".split(" ").concat(" ", ""), /\d+|[a-z]+|./gi, 2000).map(Date.parse)),
  "a date's text": () => [new Date(0).toString(), new Date(0).toTimeString()],

  "JSON.parse of mangled JSON": () =>
    hash(
      mutations(['{"a":[1,-2.5e+3,true,null],\r\n"b":{"c":"x\\n\\u00e9€"}}', '[[],{}, "a",0]'], [...'{}[],:"\\ \n01-.etx€', ""], /[^]/g, 1000).map(
        (text) => thrown(() => JSON.parse(text))?.message,
      ),
    ),

  "a native function's text": () => [Math.max, Map, hash.bind(null), new Proxy(hash, {})].map((run) => Function.prototype.toString.call(run)),
  "a function's caller and arguments": () => {
    function inner() { return [inner.caller.name, [...inner.arguments]]; }
    return [(function outer() { return inner(1, 2); })(), inner.caller, inner.arguments];
  },
  "a function can have a fileName": () => Object.assign(() => {}, { fileName: "a" }).fileName,
  "joining an array that contains itself": () => {
    const items = [1];
    items.push(items, [2, items]);
    return [items.join("-"), String(items)];
  },
  "a call can spread 100,000 arguments": () => ((...items) => items.length)(...Array(100000)),
  "Math.hypot": () => {
    const next = random(3);
    return [hash(Array.from({ length: 500 }, () => Math.hypot(next(), next() * 9))), String(Math.hypot(NaN, -Infinity)), Math.hypot()];
  },
  "Atomics": () => {
    const cells = new Int32Array(new SharedArrayBuffer(8));
    return [Atomics.add(cells, 0, 2), Atomics.compareExchange(cells, 0, 2, 5), Atomics.load(cells, 0), Atomics.wait(cells, 0, 0), Atomics.wait(cells, 0, 5, 0), Atomics.notify(cells, 0)];
  },
  "for await waits for return() when its body throws": () => ticks((log) => throwInLoop(slowToClose(log))),
  "for await waits for return() when its pattern throws": () => ticks(async (log) => {
    for await (const [item] of slowToClose(log)) log(item);
  }),
  "for await keeps the body's exception whatever return() does": () => Promise.all(
    [() => Promise.reject(2), () => { throw 2; }, () => 2, undefined]
      .map((close) => ticks(() => throwInLoop(asyncIterable({ return: close })))),
  ),
  "for await does not close an iterator that failed": () => Promise.all(
    [() => Promise.reject(2), () => { throw 2; }, () => 2, () => ({ get value() { throw 2; } })]
      .map((next) => ticks((log) => throwInLoop(asyncIterable({ next, return: () => log("closed") })))),
  ),
  "a finished async generator answers every queued request": () => Promise.all(
    ["next", "return", "throw"].map((method) => ticks((log) => {
      const generator = slowToClose(log);
      return Promise.allSettled([generator.next(), generator.next(), generator[method](2), generator.next()]);
    })),
  ),
  "yield* passes on return() and throw()": () => Promise.all(
    ["return", "throw"].map((method) => ticks(async () => {
      const generator = (async function* () { yield* [1, 2]; })();
      await generator.next();
      return generator[method](3);
    })),
  ),
  "a block's function is the same outside the block": () => [
    "if (true) { function Shape() {} Shape.prototype.sides = 3; } return new Shape().sides",
    "{ function f() { return 1; } function f() { return 2; } } return f()",
    "{ function f() { return 1; } { function f() { return 2; } } } return f()",
    "let f = 1; { function f() {} function f() {} } return f",
  ].map(sloppy),
  "assigning to a call fails only when it runs": () =>
    ["if (false) f() = 1; return 2", "f() = 1", "f() += 1", "f()++", "--f()", "for (f() of [1]);"]
      .map((body) => sloppy(`function f() {} ${body}`)),
  "a pattern that begins with ^": () =>
    [/^a/g, /^a|b/, /(?:^a)?b/, /(?:^a)*b/, /(?:^a)+/, /^b/m, /(?:^a){0}b/]
      .map((pattern) => ["ab", "cb", "a\nb", "aa"].map((text) => text.replace(pattern, "_"))),
  "a pattern that begins with ^ is not tried along a long text": () => {
    const text = "a".repeat(1e6);
    return Array.from({ length: 1e4 }).some(() => /^b/.test(text));
  },
  "appending with a template or concat takes linear time": () => {
    const piece = "0123456789".repeat(10);
    let [template, joined] = ["", ""];
    for (let count = 0; count < 5e4; count++) {
      template = `${template}${piece}`;
      joined = joined.concat(piece);
    }
    return [template.length, template === joined, template.slice(-3)];
  },
};

module.exports['long strings under =='] = () => {
  const story = 'Once upon a time. '.repeat(60);
  const stored = JSON.parse(JSON.stringify(`Listen. ${story}`));
  return ['Listen. ' + story == stored, `Listen. ${story}` != stored, 'Listen! ' + story == stored];
};
module.exports['a string spread into an object'] = () => {
  const { 0: first, ...rest } = 'abc';
  return [{ ...'abc' }, { ...5, ...null }, first, rest];
};
module.exports['a name of a pattern declared again'] = () =>
  [
    'function greet({ name }) { const name = 1; }',
    '([name = 1]) => { class name {} }',
    'try {} catch ({ name }) { let name; }',
    'function greet({ name }) { var name; function name() {} { const name = 1; } }',
    '(function name({ other = class name {} }) { const name = 1; })',
    'try {} catch ({ name }) { { let name; } }',
  ].map((text) => {
    try {
      return typeof new Function(text);
    } catch (error) {
      return error.name;
    }
  });
