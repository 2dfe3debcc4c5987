// Sockets, TLS, DNS and HTTP's parser. No socket is real: what a client writes is read as HTTP, and the mocks answer.
import { BlockList, SocketAddress } from "./addresses.js";
import { streamBaseState } from "./connection.js";
import { caresWrap } from "./dns.js";
import { TCP, TLSWrap } from "./handles.js";
import { httpParserClass } from "./http-parser.js";

/** Gives a class the constants of Node's own, and the methods that it lacks, which fail by name. */
function completed(/** @type {any} */ Class, /** @type {any} */ Outlined) {
  for (const [name, method] of Object.entries(Outlined.prototype)) {
    if (!(name in Class.prototype)) Class.prototype[name] = method;
  }
  return Object.assign(Class, Outlined);
}

/** @type {import("../../core/library.js").Bindings} */
export const bindings = {
  block_list: () => ({ BlockList, SocketAddress }),
  cares_wrap: caresWrap,
  // The module must load. Whatever would begin a session is refused in `core/lacking.js`.
  http2: () => ({ setCallbackFunctions() {} }),
  http_parser: (outline) => ({ HTTPParser: completed(httpParserClass(outline.allMethods), outline.HTTPParser) }),
  stream_wrap: () => ({ ShutdownWrap: class {}, WriteWrap: class {}, streamBaseState }),
  tcp_wrap: (outline) => ({ TCP: completed(TCP, outline.TCP), TCPConnectWrap: class {} }),
  tls_wrap: (outline) => ({
    TLSWrap: completed(TLSWrap, outline.TLSWrap),
    /** @param {unknown} inner @param {object} context @param {boolean} isServer */
    wrap: (inner, context, isServer) => new TLSWrap(inner, context, isServer),
  }),
};
