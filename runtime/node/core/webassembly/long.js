// The module with which long.js multiplies and divides 64-bit integers, each given as two halves.

const EXPORTS = "div_s div_u get_high mul rem_s rem_u";

/** @param {import("./binary.js").Interface} module */
export function isLong({ imports, exports }) {
  const names = exports.map((entry) => entry.name);
  return imports.length === 0 && names.sort().join(" ") === EXPORTS;
}

export function instantiateLong() {
  let high = 0;
  /** @param {(bits: number, value: bigint) => bigint} wrap @param {(left: bigint, right: bigint) => bigint} operate */
  function operation(wrap, operate) {
    const join = (/** @type {number} */ low, /** @type {number} */ high) =>
      wrap(64, (BigInt(high | 0) << 32n) | BigInt(low >>> 0));
    return (/** @type {number[]} */ ...halves) => {
      const result = operate(join(halves[0], halves[1]), join(halves[2], halves[3]));
      high = Number(BigInt.asIntN(32, result >> 32n));
      return Number(BigInt.asIntN(32, result));
    };
  }
  return {
    mul: operation(BigInt.asIntN, (left, right) => left * right),
    div_s: operation(BigInt.asIntN, (left, right) => left / right),
    div_u: operation(BigInt.asUintN, (left, right) => left / right),
    rem_s: operation(BigInt.asIntN, (left, right) => left % right),
    rem_u: operation(BigInt.asUintN, (left, right) => left % right),
    get_high: () => high,
  };
}
