// The rest of Node's globals, and its built-in modules.
import structuredClone from "@ungap/structured-clone";
import * as streams from "web-streams-polyfill";
import { URL, URLSearchParams } from "whatwg-url";
import { console } from "../builtins/console.js";
import { webcrypto } from "../builtins/crypto.js";
import "../builtins/index.js";
import { performance } from "../builtins/process.js";
import { AbortController, AbortSignal, Event, EventTarget } from "../web/abort.js";
import { Headers, Request, Response, fetch } from "../web/fetch.js";
import { lacking } from "./errors.js";
import { guarded } from "./loop.js";
import { random } from "./random.js";
import { prepareStackTrace } from "./stack.js";

const { queueMicrotask } = globalThis;
const { ReadableStream, TransformStream, WritableStream } = streams;

const globals = {
  AbortController,
  AbortSignal,
  Event,
  EventTarget,
  Headers,
  ReadableStream,
  Request,
  Response,
  TransformStream,
  URL,
  URLSearchParams,
  WritableStream,
  console,
  crypto: webcrypto,
  fetch,
  performance,
  queueMicrotask: (/** @type {() => void} */ callback) => queueMicrotask(() => guarded(callback)),
  structuredClone: (/** @type {unknown} */ value) => structuredClone(value),
  Blob: lacking("Blob"),
  FormData: lacking("FormData"),
  WebAssembly: Object.fromEntries(
    ["compile", "instantiate", "Instance", "Memory", "Module"].map((name) => [name, lacking(`WebAssembly.${name}`)]),
  ),
};
for (const [name, value] of Object.entries(globals)) {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}
Math.random = random;
// The limit also counts the runtime's own frames, which are left out.
Object.assign(Error, { prepareStackTrace, stackTraceLimit: 30 });
