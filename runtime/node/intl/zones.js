// Time zones: offsets come from the host, and names from the data.

import { host, lookUp, unsupported } from "./host.js";
import { localDigits } from "./parts.js";

export const HOUR_MS = 3_600_000;

/**
 * While a zone has this offset, between these hours of the epoch, it has this name. The last spans have no end.
 * @typedef {[offset: number, name: number, first: number, last: number | null]} Span
 */

/** @param {string} [name] */
export function resolveZone(name = host.localZone?.()) {
  if (name === undefined || name === "UTC") return "UTC";
  const zone = host.zone(name);
  if (zone) return zone;
  // ICU has three-letter zones that IANA lacks, such as PST, and later versions of Node take offsets.
  const link = /^[a-z]{3}$/i.test(name) && lookUp("zones", name.toUpperCase());
  if (link) return /** @type {string} */ (link.id);
  if (/^[+-]\d\d(:?\d\d)?$/.test(name) && lookUp("locales", "offsetZones")) unsupported(`the time zone \`${name}\``);
  throw new RangeError(`Invalid time zone specified: ${name}`);
}

/**
 * The name that Node reports, which for `Asia/Kolkata` is `Asia/Calcutta`.
 * @param {string} zone
 * @returns {string}
 */
export function zoneId(zone) {
  if (zone === "UTC") return zone;
  return lookUp("zones", zone)?.id ?? unsupported(`the name of the time zone alias \`${zone}\``);
}

/**
 * @param {string} zone
 * @param {number} time
 */
export function zoneOffset(zone, time) {
  return zone === "UTC" ? 0 : host.zoneOffset(zone, time);
}

/**
 * @param {string} locale
 * @param {string} style
 * @param {string} zone
 * @param {number} time
 * @returns {string}
 */
export function zoneName(locale, style, zone, time) {
  const offset = zoneOffset(zone, time);
  if (style.endsWith("Offset")) return offsetName(locale, style, offset);
  const id = zoneId(zone);
  const hour = id === "UTC" ? 0 : Math.floor(time / HOUR_MS);
  /** @type {{spans: Span[], namelessBefore1970: boolean}} */
  const { spans, namelessBefore1970 } = lookUp("zones", id);
  if (hour < 0 && namelessBefore1970) return offsetName(locale, `${style}Offset`, offset);
  const [, name] =
    spans.find(([seconds, , first, last]) => seconds === offset && hour >= first && hour <= (last ?? hour)) ??
    unsupported(`the name of the time zone \`${zone}\` at ${new Date(time).toISOString()}`);
  return lookUp(`${locale}.zones`, `${name}`)[style === "short" ? 0 : 1];
}

/**
 * @param {string} locale
 * @param {string} style
 * @param {number} offset
 */
function offsetName(locale, style, offset) {
  const { zero, east, west } = lookUp(`${locale}.zones`, style);
  if (offset === 0) return zero;
  const [prefix, separator, suffix] = offset > 0 ? east : west;
  const total = Math.abs(offset);
  const fields = [Math.floor(total / 3600), Math.floor(total / 60) % 60, total % 60];
  const isLong = style === "longOffset";
  const shown = fields.slice(0, fields[2] ? 3 : fields[1] || isLong ? 2 : 1);
  const text = shown.map((field, index) => `${field}`.padStart(index || isLong ? 2 : 1, "0")).join(separator);
  return prefix + localDigits(text, lookUp(`${locale}.dates`, "calendar").digits) + suffix;
}
