// IP addresses, and the binding behind `net.BlockList` and `net.SocketAddress`.
import { coded } from "../../core/errors.js";
import { requireBuiltin } from "../../core/library.js";

/**
 * An IPv4 address has the value of the IPv6 address that it maps to.
 * @typedef {{version: number, value: bigint}} Address
 */

const [AF_INET, AF_INET6] = [2, 10];
const MAPPED = 0xffffn << 32n;

/** @param {string} text @returns {Address | undefined} */
export function parseAddress(text) {
  const version = requireBuiltin("net").isIP(text);
  if (version === 0) return undefined;
  const full = version === 4 ? `::ffff:${text}` : text.split("%")[0];
  const hexadecimal = full.replace(/(\d+)\.(\d+)\.(\d+)\.(\d+)$/, (_, a, b, c, d) => {
    return `${((a << 8) | b).toString(16)}:${((c << 8) | d).toString(16)}`;
  });
  const [before, after = []] = hexadecimal.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...before, ...Array(8 - before.length - after.length).fill("0"), ...after];
  return { version, value: BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`) };
}

/** As `inet_ntop` does. @param {Address} address */
export function formatAddress({ version, value }) {
  const dotted = [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join(".");
  if (version === 4) return dotted;
  if (isMapped(value)) return `::ffff:${dotted}`;
  if (value >> 32n === 0n && value > 0xffffn) return `::${dotted}`;
  const groups = Array.from({ length: 8 }, (_, index) => (value >> BigInt(112 - 16 * index)) & 0xffffn);
  const text = groups.map((group) => group.toString(16)).join(":");
  const [longest] = [...text.matchAll(/(^|:)0(:0)+(:|$)/g)].sort((a, b) => countZeros(b[0]) - countZeros(a[0]));
  return longest ? `${text.slice(0, longest.index)}::${text.slice(longest.index + longest[0].length)}` : text;
}

/** @param {string} run */
const countZeros = (run) => run.replaceAll(":", "").length;

/** @param {bigint} value */
const isMapped = (value) => value >> 32n === MAPPED >> 32n;

/** @param {Address} address */
const describe = (address) => `IPv${address.version} ${formatAddress(address)}`;

export class SocketAddress {
  #port;
  #flowLabel;

  /** @param {string} text @param {number} port @param {number} family @param {number} flowLabel */
  constructor(text, port, family, flowLabel) {
    this.address = parseAddress(text);
    if (this.address?.version !== (family === AF_INET ? 4 : 6)) {
      throw coded("ERR_INVALID_ADDRESS", "Invalid socket address");
    }
    this.#port = port;
    this.#flowLabel = family === AF_INET ? 0 : flowLabel & 0xfffff;
  }

  /** @param {object} result */
  detail(result) {
    const family = this.address.version === 4 ? AF_INET : AF_INET6;
    const details = { address: formatAddress(this.address), port: this.#port, family, flowlabel: this.#flowLabel };
    return Object.assign(result, details);
  }

  flowlabel() {
    return this.#flowLabel;
  }
}

export class BlockList {
  /** The newest first. @type {{text: string, first: bigint, last: bigint}[]} */
  #rules = [];

  /** @param {SocketAddress} one */
  addAddress({ address }) {
    this.#rules.unshift({ text: `Address: ${describe(address)}`, first: address.value, last: address.value });
  }

  /** @param {SocketAddress} start @param {SocketAddress} end */
  addRange({ address: start }, { address: end }) {
    if (start.value > end.value) return false;
    const text = `Range: ${describe(start)}-${formatAddress(end)}`;
    this.#rules.unshift({ text, first: start.value, last: end.value });
    return true;
  }

  /** @param {SocketAddress} network @param {number} prefix */
  addSubnet({ address }, prefix) {
    const hostBits = (1n << BigInt((address.version === 4 ? 32 : 128) - prefix)) - 1n;
    const text = `Subnet: ${describe(address)}/${prefix}`;
    this.#rules.unshift({ text, first: address.value & ~hostBits, last: address.value | hostBits });
  }

  /** @param {SocketAddress} one */
  check({ address: { value } }) {
    return this.#rules.some(({ first, last }) => first <= value && value <= last);
  }

  getRules() {
    return this.#rules.map((rule) => rule.text);
  }
}
