// `MessageChannel` within the one thread, and `DOMException`.
import { coded } from "../core/errors.js";
import { internalBinding, perRealm } from "../core/library.js";
import { cancel, schedule } from "../core/loop.js";
import { structuredClone } from "./clone.js";

/**
 * @typedef {object} PortState
 * @property {any} [peer]
 * @property {unknown[]} inbox
 * @property {boolean} isStarted
 * @property {import("../core/loop.js").Task} [keepAlive] There while the port is referenced.
 */

/** @type {WeakMap<object, PortState>} */
const ports = new WeakMap();

// Node's library changes the prototypes of both, which a class would not survive.
function MessagePort() {
  throw Object.assign(new TypeError("Illegal constructor"), { code: "ERR_CONSTRUCT_CALL_INVALID" });
}

Object.assign(MessagePort.prototype, {
  /** @param {unknown} value @param {any} [transfer] */
  postMessage(value, transfer) {
    const message = structuredClone(value, Array.isArray(transfer) ? { transfer } : transfer);
    const { peer } = ports.get(this);
    if (!peer) return;
    ports.get(peer).inbox.push(message);
    deliverLater(peer);
  },
  start() {
    ports.get(this).isStarted = true;
    deliverLater(this);
  },
  close() {
    const { peer } = ports.get(this);
    for (const port of peer ? [this, peer] : []) {
      ports.get(port).peer = undefined;
      schedule({ run: () => finishClosing(port) });
    }
  },
  ref() {
    const state = ports.get(this);
    if (state.peer) state.keepAlive ??= schedule({ delay: Infinity, run() {} });
  },
  unref() {
    release(this);
  },
  hasRef() {
    return ports.get(this).keepAlive !== undefined;
  },
});

/** @param {object} port */
function release(port) {
  cancel(ports.get(port).keepAlive);
  ports.get(port).keepAlive = undefined;
}

/** @param {any} port */
function finishClosing(port) {
  release(port);
  port[internalBinding("symbols").handle_onclose]();
}

/** @param {any} port */
function deliverLater(port) {
  const state = ports.get(port);
  const run = () => {
    while (state.isStarted && state.inbox.length > 0)
      perRealm.emitMessage.call(port, state.inbox.shift(), [], "message");
  };
  schedule({ run });
}

function MessageChannel() {
  const both = [0, 1].map(() => Object.create(MessagePort.prototype));
  both.forEach((port, position) => {
    ports.set(port, { peer: both[1 - position], inbox: [], isStarted: false });
    port[internalBinding("symbols").oninit]();
  });
  Object.assign(this, { port1: both[0], port2: both[1] });
}

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  messaging: () => ({
    DOMException: perRealm.DOMException,
    MessageChannel,
    MessagePort,
    structuredClone,
    setDeserializerCreateObjectFunction() {},
    exposeLazyDOMExceptionProperty() {
      Object.defineProperty(globalThis, "DOMException", {
        value: perRealm.DOMException,
        writable: true,
        configurable: true,
      });
    },
    stopMessagePort: (/** @type {object} */ port) => (ports.get(port).isStarted = false),
    /** @param {object} port */
    receiveMessageOnPort(port) {
      if (!ports.has(port)) {
        throw coded("ERR_INVALID_ARG_TYPE", 'The "port" argument must be a MessagePort instance', TypeError);
      }
      const { inbox } = ports.get(port);
      return inbox.length > 0 ? inbox.shift() : internalBinding("symbols").no_message_symbol;
    },
  }),
};
