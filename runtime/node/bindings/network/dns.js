// Looking up names. Every host has the same address, from the ranges that are kept for documentation.
import { unsupported } from "../../core/errors.js";
import { schedule } from "../../core/loop.js";
import { formatAddress, parseAddress } from "./addresses.js";

const STAND_INS = { 4: "192.0.2.1", 6: "2001:db8::1" };
const LOOPBACK = { 4: "127.0.0.1", 6: "::1" };
const UV_EAI_NONAME = -3008;

/** @param {string} address */
export const isStandIn = (address) => address === STAND_INS[4] || address === STAND_INS[6];

/** Not a URL, or a name with a port or a path, which skills pass as `host` by mistake. @param {string} name */
export const isHostName = (name) => /^([\w\x80-\uffff-]{1,63}\.)*[\w\x80-\uffff-]{1,63}\.?$/.test(name);

/** @param {{oncomplete: Function}} request @param {string} name @param {number} family */
function getaddrinfo(request, name, family) {
  function run() {
    const addresses = name === "localhost" ? LOOPBACK : STAND_INS;
    if (isHostName(name)) request.oncomplete(0, [addresses[family || 4]]);
    else request.oncomplete(UV_EAI_NONAME, null);
  }
  schedule({ isLocal: true, run });
  return 0;
}

class ChannelWrap {
  /** Lambda's own. @type {[string, number][]} */
  #servers = [["169.254.78.1", 53]];

  getServers() {
    return this.#servers.map((server) => [...server]);
  }

  /** @param {[number, string, number][]} servers */
  setServers(servers) {
    this.#servers = servers.map(([, address, port]) => [address, port]);
    return 0;
  }

  setLocalAddress() {}
  cancel() {}
}

/** @param {any} outline */
export function caresWrap(outline) {
  for (const query of Object.keys(outline.ChannelWrap.prototype).filter((name) => !(name in ChannelWrap.prototype))) {
    ChannelWrap.prototype[query] = refuseQuery;
  }
  return {
    ChannelWrap,
    GetAddrInfoReqWrap: class {},
    GetNameInfoReqWrap: class {},
    QueryReqWrap: class {},
    getaddrinfo,
    getnameinfo: refuseQuery,
    /** @param {string} text */
    canonicalizeIP(text) {
      const address = parseAddress(text);
      return address && formatAddress(address);
    },
  };
}

/** @param {object} _request @param {string} name */
function refuseQuery(_request, name) {
  unsupported(`a DNS query (for \`${name}\`)`);
}
