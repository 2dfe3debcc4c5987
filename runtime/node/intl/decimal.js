// Rounds in decimal, from a number's shortest form, as ICU does: 1.005 rounds up.

import { unsupported } from "./host.js";

/**
 * The magnitude 0.`digits` × 10^`point`. The digits have no zero at either end, so zero has none.
 * @typedef {{negative: boolean, digits: string, point: number}} Decimal
 * @typedef {{integer: string, fraction: string}} Shown
 * @typedef {object} Precision
 * @property {number} minimumIntegerDigits
 * @property {number} [minimumFractionDigits]
 * @property {number} [maximumFractionDigits]
 * @property {number} [minimumSignificantDigits]
 * @property {number} [maximumSignificantDigits]
 */

export const ROUNDING_MODES = "ceil floor expand trunc halfCeil halfFloor halfExpand halfTrunc halfEven".split(" ");

/**
 * @param {number | bigint | string} value Finite; a string is plain decimal notation.
 * @returns {Decimal}
 */
export function toDecimal(value) {
  const text = Object.is(value, -0) ? "-0" : `${value}`;
  const negative = text[0] === "-";
  const [mantissa, exponent = 0] = text.slice(+negative).split("e");
  const [integer, fraction = ""] = mantissa.split(".");
  return normalize(negative, integer + fraction, integer.length + +exponent);
}

/**
 * @param {import("./options.js").Options} options
 * @param {number} least The style's least number of fraction digits.
 * @param {number} most
 * @returns {Precision}
 */
export function readPrecision(options, least, most) {
  options.only("roundingIncrement", "1");
  options.only("roundingPriority", "auto");
  options.only("trailingZeroDisplay", "auto");
  const minimumIntegerDigits = options.integer("minimumIntegerDigits", 1, 21) ?? 1;
  const significant = options.integer("minimumSignificantDigits", 1, 21);
  const mostSignificant = options.integer("maximumSignificantDigits", significant ?? 1, 21);
  if (significant || mostSignificant) {
    return {
      minimumIntegerDigits,
      minimumSignificantDigits: significant ?? 1,
      maximumSignificantDigits: mostSignificant ?? 21,
    };
  }
  const minimum = options.integer("minimumFractionDigits", 0, 100);
  const maximum = options.integer("maximumFractionDigits", minimum ?? 0, 100);
  // Node 20 throws here, and later versions do not.
  if (Math.max(minimum ?? 0, maximum ?? 0) > 20) unsupported(`${options.api} with over 20 fraction digits`);
  return {
    minimumIntegerDigits,
    minimumFractionDigits: minimum ?? Math.min(least, maximum ?? least),
    maximumFractionDigits: maximum ?? Math.max(most, minimum ?? most),
  };
}

/**
 * @param {Decimal} value
 * @param {Precision} precision With both kinds of maximum, the one that keeps more digits wins.
 * @param {string} [mode]
 * @returns {Decimal}
 */
export function round(value, precision, mode = "halfExpand") {
  const { negative, digits, point } = value;
  const keep = Math.max(
    precision.maximumSignificantDigits ?? -Infinity,
    point + (precision.maximumFractionDigits ?? -Infinity),
  );
  if (!digits || keep >= digits.length) return value;
  const kept = digits.slice(0, Math.max(keep, 0));
  const dropped = keep < 0 ? "0" : digits.slice(keep);
  const direction = mode.replace("half", "").toLowerCase();
  const outward =
    mode.startsWith("half") && dropped !== "5"
      ? dropped > "5"
      : direction === "expand" ||
        direction === (negative ? "floor" : "ceil") ||
        (direction === "even" && +kept.slice(-1) % 2 === 1);
  if (!outward) return normalize(negative, kept, point);
  const raised = `${BigInt(kept) + 1n}`;
  return normalize(negative, raised, point - keep + raised.length);
}

/**
 * @param {Decimal} value Already rounded.
 * @param {Precision} precision
 * @returns {Shown}
 */
export function show({ digits, point }, precision) {
  const integer = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "";
  const fraction = point < 0 ? "0".repeat(-point) + digits : digits.slice(point);
  const significant = precision.minimumSignificantDigits;
  const places = significant ? significant - (digits ? point : 1) : (precision.minimumFractionDigits ?? 0);
  return { integer: integer.padStart(precision.minimumIntegerDigits, "0"), fraction: fraction.padEnd(places, "0") };
}

/**
 * @param {boolean} negative
 * @param {string} padded
 * @param {number} point
 * @returns {Decimal}
 */
function normalize(negative, padded, point) {
  let start = 0;
  let end = padded.length;
  while (padded[start] === "0") start++;
  while (end > start && padded[end - 1] === "0") end--;
  return { negative, digits: padded.slice(start, end), point: start < end ? point - start : 0 };
}
