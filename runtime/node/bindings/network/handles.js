// The handles behind `net.Socket` and `tls.TLSSocket`. Nothing is encrypted, and no step takes time.
import { unsupported } from "../../core/errors.js";
import { internalBinding, requireBuiltin } from "../../core/library.js";
import { schedule } from "../../core/loop.js";
import { bytesOf, encoders } from "../buffer.js";
import { Connection, streamBaseState } from "./connection.js";
import { concatenate } from "./response.js";

const [BYTES_WRITTEN, LAST_WRITE_WAS_ASYNC] = [2, 3];
const SERVER = 1;
const UV_ENOTCONN = -107;
const LOCAL_ADDRESSES = { IPv4: "192.0.2.2", IPv6: "2001:db8::2" };
const HTTP_1_1 = "http/1.1";
/** What a certificate that is pinned would be known by. */
const CERTIFICATE_DETAILS =
  "fingerprint fingerprint256 fingerprint512 issuer pubkey raw serialNumber valid_from valid_to";

let nextLocalPort = 49152;

/** @param {() => void} run */
const soon = (run) => schedule({ isLocal: true, run });

class StreamHandle {
  #connection;
  #bytesRead = 0;
  #bytesWritten = 0;

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.handle = this;
  }

  get connection() {
    return this.#connection;
  }

  get bytesRead() {
    return this.#bytesRead;
  }

  set bytesRead(count) {
    this.#bytesRead = count;
  }

  get bytesWritten() {
    return this.#bytesWritten;
  }

  get isStreamBase() {
    return true;
  }

  get writeQueueSize() {
    return 0;
  }

  getAsyncId() {
    return 0;
  }

  readStart() {
    this.#connection.setReading(true);
    return 0;
  }

  readStop() {
    this.#connection.setReading(false);
    return 0;
  }

  /** @param {Uint8Array} buffer */
  useUserBuffer(buffer) {
    this.#connection.userBuffer = buffer;
  }

  /** @param {{oncomplete: (status: number) => void}} request */
  shutdown(request) {
    soon(() => {
      request.oncomplete(0);
      this.#connection.server.endInput();
    });
    return 0;
  }

  /**
   * @param {object} _
   * @param {any[]} chunks Each is followed by its encoding, unless `areBytes`.
   * @param {boolean} areBytes
   */
  writev(_, chunks, areBytes) {
    const parts = [];
    for (let index = 0; index < chunks.length; index += areBytes ? 1 : 2) {
      const chunk = chunks[index];
      parts.push(typeof chunk === "string" ? encode(chunk, chunks[index + 1]) : chunk);
    }
    return this.#write(concatenate(parts));
  }

  /** The caller may use its buffer again at once. @param {object} _ @param {Uint8Array} bytes */
  writeBuffer(_, bytes) {
    return this.#write(bytesOf(bytes).slice());
  }

  /** @param {object} _ @param {string} text */
  writeLatin1String(_, text) {
    return this.#write(encoders.latin1(text));
  }

  /** @param {object} _ @param {string} text */
  writeAsciiString(_, text) {
    return this.#write(encoders.ascii(text));
  }

  /** @param {object} _ @param {string} text */
  writeUtf8String(_, text) {
    return this.#write(encoders.utf8(text));
  }

  /** @param {object} _ @param {string} text */
  writeUcs2String(_, text) {
    return this.#write(encoders.utf16le(text));
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    this.#bytesWritten += bytes.length;
    if (bytes.length > 0) this.#connection.server.receive(bytes);
    streamBaseState[BYTES_WRITTEN] = bytes.length;
    streamBaseState[LAST_WRITE_WAS_ASYNC] = 0;
    return 0;
  }
}

/** @param {string} text @param {string} encoding @returns {Uint8Array} */
const encode = (text, encoding) => encoders[encoding]?.(text) ?? requireBuiltin("buffer").Buffer.from(text, encoding);

/** @typedef {{oncomplete?: Function}} ConnectRequest */

export class TCP extends StreamHandle {
  /** @type {{address?: string, port?: number}} */
  #local = {};

  /** @param {number} type */
  constructor(type) {
    if (type === SERVER) unsupported("a server that listens for connections");
    super(new Connection());
  }

  /** @param {ConnectRequest} request @param {string} address @param {number} port */
  connect(request, address, port) {
    const { connection } = this;
    connection.remote = { address, family: address.includes(":") ? "IPv6" : "IPv4", port };
    // With TLS on a socket that the skill made, only the inner one knows the name.
    const socket = this[internalBinding("symbols").owner_symbol] ?? connection.socket;
    connection.hostName = socket._host ?? address;
    soon(() => {
      if (connection.isClosed) return;
      request.oncomplete?.(0, this, request, true, true);
      if (!connection.isSecure) connection.establish();
    });
    return 0;
  }

  /** @param {ConnectRequest} request @param {string} address @param {number} port */
  connect6(request, address, port) {
    return this.connect(request, address, port);
  }

  /** @param {string} address @param {number} port */
  bind(address, port) {
    this.#local = { address, port };
    return 0;
  }

  /** @param {string} address @param {number} port */
  bind6(address, port) {
    return this.bind(address, port);
  }

  /** @param {object} result */
  getsockname(result) {
    const family = this.connection.remote?.family ?? "IPv4";
    this.#local.port ||= nextLocalPort++;
    Object.assign(result, { address: this.#local.address ?? LOCAL_ADDRESSES[family], family, port: this.#local.port });
    return 0;
  }

  /** @param {object} result */
  getpeername(result) {
    Object.assign(result, this.connection.remote);
    return this.connection.remote ? 0 : UV_ENOTCONN;
  }

  setNoDelay() {
    return 0;
  }

  setKeepAlive() {
    return 0;
  }

  ref() {
    this.connection.setReferenced(true);
  }

  unref() {
    this.connection.setReferenced(false);
  }

  hasRef() {
    return this.connection.isReferenced;
  }

  /** @param {() => void} [callback] */
  close(callback) {
    this.connection.close();
    if (callback) soon(callback);
  }

  /** @param {() => void} callback */
  reset(callback) {
    this.close(callback);
    return 0;
  }
}

/** Node's library adds the methods that pass on to the TCP handle. */
export class TLSWrap extends StreamHandle {
  /** @type {() => void} */
  onhandshakedone;
  /** The protocols that the client offers, each after its length. */
  #offered = "";

  /** @param {unknown} inner @param {object} _context @param {boolean} isServer */
  constructor(inner, _context, isServer) {
    if (isServer) unsupported("the server's side of TLS");
    if (!(inner instanceof TCP) || inner.bytesWritten > 0) unsupported("TLS inside another protocol");
    super(inner.connection);
    Object.assign(this.connection, { isSecure: true, isEstablished: false });
  }

  start() {
    const { connection } = this;
    soon(() => {
      if (connection.isClosed) return;
      if (this.#offered && !connection.isKnownAsHttp) {
        connection.refuse(this.#offered.includes("\x02h2") ? "HTTP/2" : "a protocol other than HTTP/1.1");
        return;
      }
      this.onhandshakedone();
      connection.establish();
    });
  }

  /** @param {Buffer} protocols */
  setALPNProtocols(protocols) {
    this.#offered = protocols.toString("latin1");
    this.connection.isKnownAsHttp = this.#offered.includes(HTTP_1_1);
  }

  getALPNNegotiatedProtocol() {
    return this.#offered ? HTTP_1_1 : false;
  }

  /** @param {string} name */
  setServername(name) {
    this.connection.serverName = name;
  }

  getServername() {
    return this.connection.serverName ?? false;
  }

  /** It is valid for the name that was asked for. */
  getPeerCertificate() {
    const name = this.connection.serverName ?? this.connection.hostName;
    const kind = requireBuiltin("net").isIP(name) ? "IP Address" : "DNS";
    return { __proto__: unknowableCertificate, subject: { CN: name }, subjectaltname: `${kind}:${name}` };
  }

  getProtocol() {
    return "TLSv1.3";
  }

  getCipher() {
    return { name: "TLS_AES_256_GCM_SHA384", standardName: "TLS_AES_256_GCM_SHA384", version: "TLSv1.3" };
  }

  getEphemeralKeyInfo() {
    return { type: "ECDH", name: "X25519", size: 253 };
  }

  verifyError() {
    return null;
  }

  isSessionReused() {
    return false;
  }

  // The server offers no session to resume, and there are no keys to log.
  getSession() {}
  getTLSTicket() {}
  setSession() {}
  enableSessionCallbacks() {}
  enableKeylogCallback() {}
  setVerifyMode() {}
  destroySSL() {}
}

const unknowableCertificate = {};
for (const name of CERTIFICATE_DETAILS.split(" ")) {
  const get = () => unsupported(`reading \`${name}\` of a server's certificate`);
  Object.defineProperty(unknowableCertificate, name, { get });
}
