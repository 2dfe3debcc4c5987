// The members of the `crypto` binding that belong to TLS. No handshake takes place, so the settings have no effect.
import { lacking } from "../../core/errors.js";

const SETTERS =
  "addCACert addCRL addRootCerts close loadPKCS12 setAllowPartialTrustChain setCert setCipherSuites setCiphers " +
  "setDHParam setECDHCurve setKey setOptions setSessionIdContext setSessionTimeout setSigalgs setTicketKeys";
const LACKING = "enableTicketKeyCallback getCertificate getIssuer getTicketKeys setClientCertEngine setEngineKey";

const nothing = () => {};

class SecureContext {
  #oldest = 0;
  #newest = 0;

  /** @param {string | undefined} _method @param {number} oldest @param {number} newest Versions of TLS. */
  init(_method, oldest, newest) {
    this.#oldest = oldest;
    this.#newest = newest;
  }

  getMinProto() {
    return this.#oldest;
  }

  getMaxProto() {
    return this.#newest;
  }

  /** @param {number} version */
  setMinProto(version) {
    this.#oldest = version;
  }

  /** @param {number} version */
  setMaxProto(version) {
    this.#newest = version;
  }
}
for (const name of SETTERS.split(" ")) SecureContext.prototype[name] = nothing;
for (const name of LACKING.split(" ")) SecureContext.prototype[name] = lacking(`SecureContext.${name}`);

export const tlsMembers = {
  SecureContext,
  // `import "tls"` reads every export, so it is looking into the list that fails.
  getBundledRootCertificates: () => new Proxy([], { get: lacking("tls.rootCertificates") }),
  startLoadingCertificatesOffThread: nothing,
};
