// Learns which name each zone had when, and each locale's words for those names.

import { HOUR_MS } from "../zones.js";
import { formatter } from "./dates.js";

/** Node lists no aliases, so it is asked about these: renamed cities, and the short forms that people type. */
const ALIASES = `
  Africa/Asmara America/Argentina/Buenos_Aires America/Argentina/Catamarca America/Argentina/Cordoba
  America/Argentina/Jujuy America/Argentina/Mendoza America/Atikokan America/Indiana/Indianapolis
  America/Kentucky/Louisville America/Montreal America/Nuuk Asia/Ho_Chi_Minh Asia/Istanbul Asia/Kathmandu
  Asia/Kolkata Asia/Yangon Atlantic/Faroe Australia/ACT Australia/Canberra Australia/NSW Australia/Queensland
  Australia/Victoria Brazil/East Canada/Atlantic Canada/Central Canada/Eastern Canada/Mountain
  Canada/Newfoundland Canada/Pacific Europe/Belfast Europe/Kyiv Mexico/General Pacific/Chuuk Pacific/Kanton
  Pacific/Pohnpei US/Alaska US/Arizona US/Central US/Eastern US/Hawaii US/Mountain US/Pacific GB Japan NZ
  Singapore UTC GMT Etc/UTC Etc/GMT Etc/GMT+0 Etc/GMT-0 Universal Zulu CET EET MET WET EST MST HST EST5EDT CST6CDT MST7MDT
  PST8PDT ACT AET AGT ART AST BET BST CAT CNT CST CTT EAT ECT IET IST JST MIT NET NST PLT PNT PRT PST SST VST`;

/** Three samples a year, from 1970 to 2037, meet both summer and winter time in either hemisphere. */
const YEAR_HOURS = 8766;
const STEP_HOURS = YEAR_HOURS / 3;
const LAST_HOUR = 68 * YEAR_HOURS;

/** @typedef {{timeZone: string, time: number}} Example A place and time at which a name is in use. */

export function probeZones() {
  const fixed = Array.from({ length: 27 }, (_, index) => `Etc/GMT${index < 14 ? "" : "+"}${index - 14}`);
  /** @type {Record<string, {id: string, spans?: unknown[], namelessBefore1970?: boolean}>} */
  const zones = {};
  /** @type {Map<string, Example & {index: number}>} */
  const names = new Map();
  for (const zone of [...Intl.supportedValuesOf("timeZone"), ...fixed, ...ALIASES.trim().split(/\s+/)]) {
    const id = zoneIdIfKnown(zone);
    if (!id) continue;
    zones[id] ??= { id, ...probeZone(id, names) };
    zones[zone] ??= { id };
  }
  return { zones, examples: [...names.values()] };
}

/**
 * @param {string} locale
 * @param {Example[]} examples
 */
export function probeZoneNames(locale, examples) {
  /** @type {Map<string, Intl.DateTimeFormat>} */
  const formats = new Map();
  /** @type {(timeZoneName: string, example: Example) => string} */
  const name = (timeZoneName, { timeZone, time }) => {
    const format = formats.get(timeZoneName + timeZone) ?? formatter(locale, { timeZone, timeZoneName });
    formats.set(timeZoneName + timeZone, format);
    return `${format.formatToParts(time).find(({ type }) => type === "timeZoneName")?.value}`;
  };
  /** @type {Record<string, unknown>} */
  const table = {};
  for (const [index, example] of examples.entries()) table[index] = [name("short", example), name("long", example)];
  for (const style of ["shortOffset", "longOffset"]) {
    const [zero, east, west] = ["UTC", "Asia/Kolkata", "America/St_Johns"].map((timeZone) =>
      name(style, { timeZone, time: 0 }),
    );
    table[style] = { zero, east: east.split(/\p{Nd}+/u), west: west.split(/\p{Nd}+/u) };
  }
  return table;
}

/** @param {string} timeZone */
export function zoneIdIfKnown(timeZone) {
  try {
    return formatter("en-US", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

/**
 * For each offset of a zone, the runs of samples over which it kept one name.
 * @param {string} timeZone
 * @param {Map<string, Example & {index: number}>} names Shared by all zones, which mostly share their names.
 */
function probeZone(timeZone, names) {
  const [long, short, numeric] = ["long", "short", "longOffset"].map((timeZoneName) =>
    formatter("en-US", { timeZone, timeZoneName, second: "numeric" }),
  );
  /** @type {(format: Intl.DateTimeFormat, time: number) => string} */
  const zonePart = (format, time) => format.format(time).replace(/^\S+\s/, "");
  /** @type {(hour: number) => string} */
  const nameAt = (hour) => [numeric, long, short].map((format) => zonePart(format, hour * HOUR_MS)).join(" ");

  /** @type {Map<string, {key: string, first: number, last: number}>} */
  const latestByOffset = new Map();
  const runs = [];
  for (let hour = 0; hour <= LAST_HOUR; hour += STEP_HOURS) {
    const key = nameAt(hour);
    const [offset] = key.split(" ");
    let run = latestByOffset.get(offset);
    if (run?.key !== key || hour - run.last > YEAR_HOURS) runs.push((run = { key, first: hour, last: hour }));
    run.last = hour;
    latestByOffset.set(offset, run);
  }
  const spans = runs.map(({ key, first, last }) => {
    const name = names.get(key) ?? { timeZone, time: first * HOUR_MS, index: names.size };
    names.set(key, name);
    /** @type {(hour: number) => boolean} */
    const holds = (hour) => nameAt(hour) === key;
    const start = first === 0 ? 0 : edge(first, first - STEP_HOURS, holds);
    const end = last > LAST_HOUR - YEAR_HOURS ? null : edge(last, last + STEP_HOURS, holds);
    return [parseOffset(key.split(" ")[0]), name.index, start, end];
  });
  const namelessBefore1970 = [1944, 1965].every((year) =>
    [0, 6].every((month) => [long, short].every((format) => /^GMT[+-]/.test(zonePart(format, Date.UTC(year, month))))),
  );
  return { spans, namelessBefore1970 };
}

/**
 * The hour nearest to `outside` for which `holds` is true, by bisection.
 * @param {number} inside
 * @param {number} outside
 * @param {(hour: number) => boolean} holds
 */
function edge(inside, outside, holds) {
  while (Math.abs(outside - inside) > 1) {
    const middle = (inside + outside) >> 1;
    if (holds(middle)) inside = middle;
    else outside = middle;
  }
  return inside;
}

/** @param {string} text Such as `GMT-03:30`. */
export function parseOffset(text) {
  const [hours = 0, minutes = 0, seconds = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  return (hours * 3600 + minutes * 60 + seconds) * (text.includes("-") ? -1 : 1);
}
