// Learns a locale's date patterns from what Node makes of a few chosen dates.

import { FIELDS, HOUR_CYCLES, STYLES, patternKey } from "../date-patterns.js";
import { joinParts } from "../parts.js";
import { digitsOf } from "./numbers.js";

/** @typedef {import("../date-patterns.js").Request} Request */

/** Every field has one digit here, so that padding shows. */
const SAMPLE = Date.UTC(2006, 0, 1, 4, 5, 6);
const MONTHS = Array.from({ length: 12 }, (_, month) => Date.UTC(2006, month, 1));

/** For each field that has names, a date for each name. The sample is a Sunday. */
const NAMED = new Map([
  ["month", MONTHS],
  ["weekday", Array.from({ length: 7 }, (_, day) => SAMPLE + day * 86_400_000)],
  ["era", [Date.UTC(-5, 0), SAMPLE]],
  ["dayPeriod", [SAMPLE, SAMPLE + 12 * 3_600_000]],
]);

const HOURS_AND_NOON = [...Array.from({ length: 24 }, (_, hour) => hour * 3_600_000 + 61_000), 12 * 3_600_000];

/** For each way of joining a date to a time, fields that lead to it. */
const JOINTS = {
  full: { month: "long", weekday: "long" },
  long: { month: "long" },
  medium: { month: "short" },
  short: { month: "numeric" },
};
const HOUR = { hour: "numeric" };

const ZONE_STYLES = FIELDS.timeZoneName.filter((style) => !style.endsWith("Generic"));
const STYLE_ZONES = { full: "long", long: "short" };

/** @param {string} locale */
export function probeDates(locale) {
  /** @type {Record<string, unknown>} */
  const table = { calendar: probeCalendar(locale) };
  /** @type {Map<string, number>} */
  const fields = new Map();
  /** @param {import("../date-patterns.js").Field} field */
  const intern = (field) => {
    const text = JSON.stringify(field);
    if (!fields.has(text)) table[`#${fields.set(text, fields.size).size - 1}`] = field;
    return fields.get(text);
  };
  for (const request of requests()) {
    const format = formatter(locale, request);
    /** @type {Record<string, any>} */
    const widths = { timeZoneName: Reflect.get(STYLE_ZONES, `${request.timeStyle}`), ...format.resolvedOptions() };
    const parts = format.formatToParts(SAMPLE);
    const shown = parts.map(({ type, value }, index) => {
      if (type === "literal") return value;
      const dates = type === "dayPeriod" && request.dayPeriod ? HOURS_AND_NOON : NAMED.get(type);
      const names = dates?.map((date) => format.formatToParts(date)[index].value);
      return intern({ type, width: widths[type], ...(names ? { names } : { padded: value.length === 2 }) });
    });
    table[patternKey(request)] = [...shown, ...phantoms(widths, parts).map(intern)];
  }
  for (const [length, fields] of Object.entries(JOINTS)) {
    const date = { year: "numeric", day: "numeric", ...fields };
    const [first, second, both] = [date, HOUR, { ...date, ...HOUR }].map((options) => formatter(locale, options));
    const text = joinParts(both.formatToParts(SAMPLE)).slice(joinParts(first.formatToParts(SAMPLE)).length);
    const [between, after] = text.split(joinParts(second.formatToParts(SAMPLE)));
    const ofParts = Object.keys({ ...first.resolvedOptions(), ...second.resolvedOptions() }).map((type) => ({ type }));
    table[`joint ${length}`] = { between, after: [after, ...phantoms(both.resolvedOptions(), ofParts).map(intern)] };
  }
  for (const width of ZONE_STYLES) table[`zone ${width}`] = [intern({ type: "timeZoneName", width })];
  return table;
}

/**
 * @param {string} locale
 * @param {object} options
 */
export function formatter(locale, options) {
  return new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
}

/**
 * @param {Record<string, any>} widths Resolved options.
 * @param {{type: string}[]} shown
 */
function phantoms(widths, shown) {
  return Object.keys(FIELDS)
    .filter((type) => widths[type] && !shown.some((part) => part.type === type))
    .map((type) => ({ type, width: widths[type], phantom: true }));
}

/** The combinations with a pattern of their own. `findPattern` puts the others together from these. */
function requests() {
  const { weekday, era, year, month, day, dayPeriod, hour, minute, second } = FIELDS;
  const date = { weekday: optional(weekday), month: optional(month), day: optional(day) };
  const clock = { hour, hourCycle: HOUR_CYCLES, minute, second: optional(second) };
  return [
    ...product({ ...date, year: optional(year) }).filter((request) => Object.values(request).some(Boolean)),
    ...product({ ...date, weekday: [undefined, "long", "short"], era, year: ["numeric"] }),
    ...product({ ...clock, timeZoneName: optional(ZONE_STYLES) }),
    ...product({ hour, hourCycle: HOUR_CYCLES, timeZoneName: optional(ZONE_STYLES) }),
    ...product({ ...clock, weekday, timeZoneName: [undefined, "short"] }),
    ...product({ hour, hourCycle: HOUR_CYCLES, weekday, timeZoneName: [undefined, "short"] }),
    ...product({ hour, hourCycle: HOUR_CYCLES, minute: optional(minute), dayPeriod }),
    ...product({ dayPeriod }),
    ...product({ minute, second: optional(second) }),
    ...product({ second }),
    ...product({ dateStyle: STYLES }),
    ...product({ dateStyle: optional(STYLES), timeStyle: STYLES, hourCycle: HOUR_CYCLES }),
  ];
}

/** @param {string[]} values */
function optional(values) {
  return [undefined, ...values];
}

/** @param {Record<string, (string | undefined)[]>} choices */
function product(choices) {
  return Object.entries(choices).reduce(
    (partial, [name, values]) => partial.flatMap((request) => values.map((value) => ({ ...request, [name]: value }))),
    /** @type {Request[]} */ ([{}]),
  );
}

/** @param {string} locale */
function probeCalendar(locale) {
  const { calendar, numberingSystem } = formatter(locale, {}).resolvedOptions();
  const time = { hour: "numeric", minute: "numeric", second: "numeric" };
  const fractional = formatter(locale, { ...time, fractionalSecondDigits: 1 }).formatToParts(SAMPLE);
  return {
    name: calendar,
    numberingSystem,
    digits: digitsOf(locale),
    decimal: fractional[fractional.findIndex(({ type }) => type === "second") + 1].value,
    narrowSpace: formatter("en-US", { hour: "numeric" }).format(SAMPLE).includes("\u202f") ? "\u202f" : " ",
    hourCycles: Object.fromEntries(
      [undefined, true, false].map((hour12) => [
        hour12,
        formatter(locale, { ...time, hour12 }).resolvedOptions().hourCycle,
      ]),
    ),
  };
}
