// Finds the pattern for a set of date and time options.

import { lookUp, unsupported } from "./host.js";
import { WIDTHS } from "./options.js";

/**
 * @typedef {object} Field
 * @property {string} type
 * @property {string} [width] What `resolvedOptions` reports.
 * @property {boolean} [padded]
 * @property {string[]} [names]
 * @property {boolean} [phantom] Reported but not shown: V8 takes the `d` of a Spanish "de" for a day.
 */

/**
 * @typedef {(string | Field)[]} Pattern
 * @typedef {Record<string, string | undefined>} Request The options that choose a pattern.
 */

const NUMERIC = ["numeric", "2-digit"];
export const STYLES = ["full", "long", "medium", "short"];
export const HOUR_CYCLES = ["h11", "h12", "h23", "h24"];

/** The options that ask for a field, in the order of `resolvedOptions`. */
export const FIELDS = {
  weekday: WIDTHS,
  era: WIDTHS,
  year: NUMERIC,
  month: [...NUMERIC, ...WIDTHS],
  day: NUMERIC,
  dayPeriod: WIDTHS,
  hour: NUMERIC,
  minute: NUMERIC,
  second: NUMERIC,
  timeZoneName: ["short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"],
};
export const FIELD_LIST = Object.entries(FIELDS);

/** @param {Request} request */
export function patternKey(request) {
  const { hourCycle, dateStyle, timeStyle } = request;
  if (dateStyle || timeStyle) return `${dateStyle ?? ""}/${timeStyle ? `${timeStyle}/${hourCycle}` : ""}`;
  let key = "";
  for (const [name, widths] of FIELD_LIST) key += widths.indexOf(request[name] ?? "") + 1;
  return request.hour ? key + hourCycle : key;
}

/**
 * Like ICU, joins a date's pattern and a time's when no single pattern has all the fields.
 * @param {string} locale
 * @param {Request} request
 * @returns {{pattern: Pattern, widthsKnown: boolean}}
 */
export function findPattern(locale, request) {
  const file = `${locale}.dates`;
  /** @type {(items: (string | number)[]) => Pattern} */
  const expand = (items) => items.map((item) => (typeof item === "string" ? item : lookUp(file, `#${item}`)));
  const whole = lookUp(file, patternKey(request));
  if (whole) return { pattern: expand(whole), widthsKnown: true };

  const { weekday, era, year, month, day, ...clock } = request;
  const date = (year || month || day) && lookUp(file, patternKey({ weekday, era, year, month, day }));
  const time = lookUp(
    file,
    clock.dayPeriod || clock.hour || clock.minute || clock.second ? patternKey(clock) : `zone ${clock.timeZoneName}`,
  );
  if (!date || !time) unsupported(`Intl.DateTimeFormat with ${JSON.stringify(request)}`);
  const length = month === "long" ? (weekday ? "full" : "long") : month === "short" ? "medium" : "short";
  const { between, after } = lookUp(file, `joint ${length}`);
  const items = expand([...date, between, ...time, ...after]);
  /** @type {Pattern} */
  const pattern = [];
  for (const item of items.filter((item) => item && !isPhantom(item))) {
    if (typeof item === "string" && typeof pattern.at(-1) === "string") pattern[pattern.length - 1] += item;
    else pattern.push(item);
  }
  // V8 takes such a letter, as in the Swedish "kl.", for the hour, whatever the time's pattern says.
  const widthsKnown = ![...date, between].some((item) => /[hk]/i.test(item));
  return { pattern: [...pattern, ...items.filter(isPhantom)], widthsKnown };
}

/** @param {string | Field} item */
function isPhantom(item) {
  return typeof item !== "string" && item.phantom;
}
