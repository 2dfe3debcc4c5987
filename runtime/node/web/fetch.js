// `fetch`, with node-fetch's classes and Node's own behaviour.
import { Headers, Request, Response as BufferResponse } from "node-fetch";
import { ReadableStream } from "web-streams-polyfill";
import { URL } from "whatwg-url";
import zlib from "zlib";
import { STATUS_CODES } from "../builtins/status-codes.js";
import { cancel } from "../core/loop.js";
import { send } from "../core/transport.js";

export { Headers, Request };

const MAX_REDIRECTS = 20;
const DEFAULT_HEADERS = {
  accept: "*/*",
  "accept-language": "*",
  "user-agent": "node",
  "accept-encoding": "gzip, deflate",
};
const DECODERS = { gzip: zlib.gunzipSync, deflate: zlib.inflateSync };

export class Response extends BufferResponse {
  /** @type {ReadableStream | undefined} */
  #stream;

  /** @param {unknown} [body] @param {object} [options] */
  constructor(body, options) {
    super(body, options);
  }

  /** @param {unknown} value @param {ResponseInit} [options] */
  static json(value, options) {
    return new Response(JSON.stringify(value), { headers: { "content-type": "application/json" }, ...options });
  }

  async json() {
    return JSON.parse(await this.text());
  }

  async text() {
    return (await super.text()).replace(/^\ufeff/, "");
  }

  /** node-fetch reads the bytes here, and a skill reads a stream. So they are both. */
  get body() {
    const bytes = super.body;
    if (!Buffer.isBuffer(bytes) || "getReader" in bytes) return bytes;
    const start = (/** @type {ReadableStreamDefaultController} */ controller) => {
      controller.enqueue(new Uint8Array(bytes));
      controller.close();
    };
    for (const name of ["getReader", "cancel", "pipeTo", "pipeThrough", "tee", Symbol.asyncIterator]) {
      bytes[name] = (/** @type {unknown[]} */ ...values) =>
        (this.#stream ??= new ReadableStream({ start }))[name](...values);
    }
    return bytes;
  }
}

/** @param {any} input @param {any} [options] @returns {Promise<Response>} */
export async function fetch(input, options) {
  const text = String(input?.url ?? input);
  if (!URL.canParse(text)) throw new TypeError(`Failed to parse URL from ${text}`);
  const request = new Request(input, options);
  const { headers, signal, redirect } = request;
  for (const [name, value] of Object.entries(DEFAULT_HEADERS)) if (!headers.has(name)) headers.set(name, value);
  let [url, method, body] = [new URL(text), request.method, await request.buffer()];
  for (let counter = 0; ; counter++) {
    url.hash = "";
    const reply = await exchange({ method, url: url.href, headers: [...headers], body }, signal);
    const { status } = reply;
    const received = new Headers(reply.headers);
    if (![301, 302, 303, 307, 308].includes(status) || !received.has("location") || redirect === "manual") {
      const bytes = Buffer.from(reply.body);
      const decoded = DECODERS[received.get("content-encoding")]?.(bytes) ?? bytes;
      return new Response(decoded, {
        url: url.href,
        status,
        statusText: STATUS_CODES[status],
        headers: received,
        counter,
      });
    }
    if (redirect === "error") throw failed("unexpected redirect");
    if (counter === MAX_REDIRECTS) throw failed("redirect count exceeded");
    const next = new URL(received.get("location"), url.href);
    if (next.origin !== url.origin) ["authorization", "cookie"].forEach((name) => headers.delete(name));
    if (status === 303 ? method !== "HEAD" : status < 303 && method === "POST") {
      [method, body] = ["GET", Buffer.alloc(0)];
      headers.delete("content-type");
    }
    url = next;
  }
}

/** @param {string} cause */
const failed = (cause) => new TypeError("fetch failed", { cause: new Error(cause) });

/**
 * @param {import('../core/transport.js').Outgoing} request @param {AbortSignal | null} signal
 * @returns {Promise<import('../core/transport.js').Incoming>}
 */
function exchange(request, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const task = send(request, (error, response) => (response ? resolve(response) : reject(failed(error))));
    signal?.addEventListener("abort", () => {
      cancel(task);
      reject(signal.reason);
    });
  });
}
