// The client half of `http` and `https`, on the host's router.
import EventEmitter from "events";
import { Readable, Stream } from "stream";
import { URL } from "whatwg-url";
import { coded, withLacking } from "../core/errors.js";
import { cancel, nextTick } from "../core/loop.js";
import { abortError, clearTimeout, setTimeout } from "../core/timers.js";
import { send } from "../core/transport.js";
import { adopt } from "./buffer.js";
import { STATUS_CODES } from "./status-codes.js";

const PORTS = { "http:": 80, "https:": 443 };
const METHODS = ["CONNECT", "DELETE", "GET", "HEAD", "OPTIONS", "PATCH", "POST", "PUT", "TRACE"];

/** @param {string} name */
function validateHeaderName(name) {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return;
  throw coded("ERR_INVALID_HTTP_TOKEN", `Header name must be a valid HTTP token ["${name}"]`, TypeError);
}

/** @param {string} name @param {unknown} value */
function validateHeaderValue(name, value) {
  if (value === undefined)
    throw coded("ERR_HTTP_INVALID_HEADER_VALUE", `Invalid value "undefined" for header "${name}"`, TypeError);
  if (/[^\t\x20-\x7e\x80-\xff]/.test(String(value))) {
    throw coded("ERR_INVALID_CHAR", `Invalid character in header content ["${name}"]`, TypeError);
  }
}

/** Libraries set options and time-outs on a request's socket, so it has a stand-in. */
class Socket extends EventEmitter {
  connecting = false;
  destroyed = false;
  #request;
  #timer;

  /** @param {ClientRequest} request */
  constructor(request) {
    super();
    this.#request = request;
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    clearTimeout(this.#timer);
    if (callback) this.once("timeout", callback);
    if (delay > 0 && !this.destroyed) this.#timer = setTimeout(() => this.emit("timeout"), delay).unref();
    return this;
  }

  /** @param {Error} [error] */
  destroy(error) {
    this.#request.destroy(error);
    return this;
  }
}
for (const name of ["setKeepAlive", "setNoDelay", "ref", "unref"]) {
  Socket.prototype[name] = function () {
    return this;
  };
}

class IncomingMessage extends Readable {
  httpVersion = "1.1";
  complete = true;
  aborted = false;
  trailers = {};
  /** @type {Record<string, any>} */
  headers = {};

  /** @param {ClientRequest} request @param {import('../core/transport.js').Incoming} response */
  constructor(request, { status, headers, body }) {
    super({ read() {} });
    Object.assign(this, {
      req: request,
      socket: request.socket,
      connection: request.socket,
      rawHeaders: headers.flat(),
    });
    Object.assign(this, { statusCode: status, statusMessage: STATUS_CODES[status] ?? "unknown" });
    for (const [spelled, value] of headers) {
      const name = spelled.toLowerCase();
      if (name === "set-cookie") (this.headers[name] ??= []).push(value);
      else this.headers[name] = Object.hasOwn(this.headers, name) ? `${this.headers[name]}, ${value}` : value;
    }
    if (body.length > 0 && request.method !== "HEAD") this.push(adopt(body));
    this.push(null);
  }

  setTimeout() {
    return this;
  }
}

class ClientRequest extends Stream {
  writable = true;
  finished = false;
  destroyed = false;
  aborted = false;
  headersSent = false;
  socket = new Socket(this);
  /** @type {Map<string, [string, any]>} */
  #headers = new Map();
  /** @type {Buffer[]} */
  #chunks = [];
  #origin;
  #task;

  /** @param {any} options */
  constructor(options) {
    super();
    this.protocol = options.protocol;
    this.method = (options.method || "GET").toUpperCase();
    this.path = options.path || "/";
    this.host = options.hostname || options.host || "localhost";
    if (/[^\x21-\xff]/.test(this.path))
      throw coded("ERR_UNESCAPED_CHARACTERS", "Request path contains unescaped characters", TypeError);
    const hostname = /:.*:/.test(this.host) && !this.host.startsWith("[") ? `[${this.host}]` : this.host;
    const authority =
      options.port && Number(options.port) !== PORTS[this.protocol] ? `${hostname}:${options.port}` : hostname;
    this.#origin = `${this.protocol}//${authority}`;
    this.setHeader("Host", authority);
    if (options.auth) this.setHeader("Authorization", `Basic ${Buffer.from(options.auth).toString("base64")}`);
    for (const [name, value] of Object.entries(options.headers ?? {})) this.setHeader(name, value);
    this.socket.on("timeout", () => this.emit("timeout")).setTimeout(options.timeout);
    const { signal } = options;
    if (signal?.aborted) this.destroy(abortError(signal));
    signal?.addEventListener("abort", () => this.destroy(abortError(signal)));
    nextTick(() => {
      this.emit("socket", this.socket);
      if (/100-continue/i.test(this.getHeader("expect") ?? "")) this.emit("continue");
    });
  }

  /** @param {string} name @param {unknown} value */
  setHeader(name, value) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
    this.#headers.set(name.toLowerCase(), [name, value]);
    return this;
  }

  /** @param {string} name */
  getHeader(name) {
    return this.#headers.get(name.toLowerCase())?.[1];
  }

  /** @param {string} name */
  hasHeader(name) {
    return this.#headers.has(name.toLowerCase());
  }

  /** @param {string} name */
  removeHeader(name) {
    this.#headers.delete(name.toLowerCase());
  }

  getHeaders() {
    return Object.fromEntries([...this.#headers].map(([name, [, value]]) => [name, value]));
  }

  /** @param {number} delay @param {() => void} [callback] */
  setTimeout(delay, callback) {
    if (callback) this.once("timeout", callback);
    this.socket.setTimeout(delay);
    return this;
  }

  /** @param {any} chunk @param {...any} rest */
  write(chunk, ...rest) {
    if (typeof chunk !== "string" && !(chunk instanceof Uint8Array)) {
      throw coded(
        "ERR_INVALID_ARG_TYPE",
        'The "chunk" argument must be of type string or an instance of Buffer or Uint8Array',
        TypeError,
      );
    }
    if (typeof rest.at(-1) === "function") nextTick(rest.pop());
    this.#chunks.push(Buffer.from(/** @type {any} */ (chunk), rest[0]));
    return true;
  }

  /** @param {...any} values */
  end(...values) {
    if (typeof values.at(-1) === "function") this.once("finish", values.pop());
    if (values[0]) this.write(values[0], values[1]);
    if (!this.finished) nextTick(() => this.#send());
    this.finished = this.writableEnded = this.headersSent = true;
    return this;
  }

  abort() {
    if (!this.aborted) nextTick(() => this.emit("abort"));
    this.aborted = true;
    this.destroy();
  }

  /** @param {Error} [error] */
  destroy(error) {
    if (this.destroyed) return this;
    this.#release();
    nextTick(() => {
      if (!this.res) this.emit("error", error ?? coded("ECONNRESET", "socket hang up"));
      else this.res.destroy(error);
      this.emit("close");
    });
    return this;
  }

  #release() {
    cancel(this.#task);
    this.destroyed = this.socket.setTimeout(0).destroyed = true;
  }

  #send() {
    if (this.destroyed) return;
    const all = Buffer.concat(this.#chunks);
    // A server reads only as much as the header promises, which cuts short a body that was measured in characters.
    const body = all.subarray(0, Number(this.getHeader("content-length") ?? all.length));
    /** @type {any[]} */
    const headers = [...this.#headers.values()].flatMap(([name, values]) =>
      [values].flat().map((value) => [name, String(value)]),
    );
    const url = /^https?:\/\//.test(this.path)
      ? this.path
      : `${this.#origin}${this.path.startsWith("/") ? "" : "/"}${this.path}`;
    this.#task = send({ method: this.method, url, headers, body }, (error, response) => {
      if (!response) return void this.destroy(coded("ECONNREFUSED", error));
      this.socket.setTimeout(0);
      this.res = new IncomingMessage(this, response).once("close", () => {
        if (!this.destroyed) this.emit("close");
        this.#release();
      });
      if (!this.emit("response", this.res)) this.res.resume();
    });
    this.emit("finish");
  }
}
for (const name of ["flushHeaders", "setNoDelay", "setSocketKeepAlive", "cork", "uncork"])
  ClientRequest.prototype[name] = () => {};

/** @param {any} url */
export function urlToHttpOptions({ protocol, hostname, port, pathname, search, username, password }) {
  const auth = username || password ? decodeURIComponent(`${username}:${password}`) : undefined;
  return { protocol, hostname, port, path: pathname + search, auth };
}

/** @param {'http:' | 'https:'} protocol */
export function clientFor(protocol) {
  /** @param {object} [options] */
  function Agent(options) {
    Object.assign(
      this,
      { maxSockets: Infinity, sockets: {}, requests: {}, freeSockets: {}, options, protocol },
      options,
    );
  }
  Object.assign(Object.setPrototypeOf(Agent.prototype, EventEmitter.prototype), { destroy() {} });

  /** @param {...any} values */
  function request(...values) {
    const callback = typeof values.at(-1) === "function" ? values.pop() : undefined;
    if (typeof values[0] === "string") values[0] = new URL(values[0]);
    if (values[0] instanceof URL) values[0] = urlToHttpOptions(values[0]);
    const options = Object.assign({}, ...values);
    if ((options.protocol ||= protocol) !== protocol) {
      throw coded(
        "ERR_INVALID_PROTOCOL",
        `Protocol "${options.protocol}" not supported. Expected "${protocol}"`,
        TypeError,
      );
    }
    const outgoing = new ClientRequest(options);
    return callback ? outgoing.once("response", callback) : outgoing;
  }

  const get = (/** @type {unknown[]} */ ...values) => request(...values).end();
  const members = {
    Agent,
    ClientRequest,
    IncomingMessage,
    METHODS,
    STATUS_CODES,
    get,
    request,
    validateHeaderName,
    validateHeaderValue,
  };
  return withLacking(
    protocol.slice(0, -1),
    { ...members, globalAgent: new Agent() },
    "createServer OutgoingMessage Server ServerResponse",
  );
}
