import { FIELD_LIST, HOUR_CYCLES, STYLES, findPattern } from "./date-patterns.js";
import { lookUp, unsupported } from "./host.js";
import { resolveLocale } from "./locales.js";
import { Options } from "./options.js";
import { joinParts, literal, localDigits } from "./parts.js";
import { resolveZone, zoneId, zoneName, zoneOffset } from "./zones.js";

/**
 * Which fields a caller needs at least one of, and which it gets otherwise.
 * @typedef {{api: string, required: string[], defaults: string[]}} Caller
 */

const DATE = ["year", "month", "day"];
const TIME = ["hour", "minute", "second"];
const ANY = ["weekday", ...DATE, "dayPeriod", ...TIME];

/** @type {Record<string, Caller>} */
export const DATE_METHODS = {
  toLocaleString: { api: "Date.prototype.toLocaleString", required: ANY, defaults: [...DATE, ...TIME] },
  toLocaleDateString: { api: "Date.prototype.toLocaleDateString", required: ["weekday", ...DATE], defaults: DATE },
  toLocaleTimeString: { api: "Date.prototype.toLocaleTimeString", required: ["dayPeriod", ...TIME], defaults: TIME },
};

const CONSTRUCTOR = { api: "Intl.DateTimeFormat", required: ANY, defaults: DATE };
const FOUR_CENTURIES_MS = 146_097 * 86_400_000;

export class DateTimeFormat {
  #locale;
  #calendar;
  #zone;
  #request;
  #pattern;
  #widthsKnown;
  #fractionDigits;
  /** @type {((date?: unknown) => string) | undefined} */
  #format;

  /**
   * @param {unknown} [locales]
   * @param {unknown} [values]
   * @param {Caller} [caller]
   */
  constructor(locales, values, caller = CONSTRUCTOR) {
    const options = new Options(caller.api, values);
    this.#locale = resolveLocale(options.api, locales, ["ca", "hc", "nu"]);
    this.#calendar = lookUp(`${this.#locale.data}.dates`, "calendar");
    if (this.#calendar.name !== "gregory") unsupported(`${options.api} in the calendar \`${this.#calendar.name}\``);
    options.only("calendar", "gregory");
    options.only("numberingSystem", this.#calendar.numberingSystem);
    this.#zone = resolveZone(options.choice("timeZone"));
    const { tag } = this.#locale;
    if (tag.includes("-hc-") && (options.values.hour12 !== undefined || options.values.hourCycle !== undefined)) {
      unsupported(`${options.api} with an hour cycle in both the locale and the options`);
    }
    this.#request = readRequest(options, caller, this.#calendar.hourCycles, tag);
    this.#fractionDigits = options.integer("fractionalSecondDigits", 1, 3);
    const hasLoneWeekday = this.#request.weekday && !DATE.some((name) => this.#request[name]);
    if (this.#fractionDigits && (hasLoneWeekday || !TIME.every((name) => options.values[name]))) {
      unsupported(`${options.api} with \`fractionalSecondDigits\` and ${JSON.stringify(this.#request)}`);
    }
    const { pattern, widthsKnown } = findPattern(this.#locale.data, this.#request);
    this.#pattern = pattern;
    this.#widthsKnown = widthsKnown;
  }

  get format() {
    // V8 replaces CLDR's narrow space here, and not in `formatToParts`.
    return (this.#format ??= (date) =>
      joinParts(this.formatToParts(date)).replaceAll("\u202f", this.#calendar.narrowSpace));
  }

  /** @param {any} [date] */
  formatToParts(date) {
    const time = date === undefined ? Date.now() : new Date(+date).getTime();
    if (Number.isNaN(time)) throw new RangeError("Invalid time value");
    // The calendar repeats every 400 years. Moving by that keeps the wall clock within a Date's range.
    const cycles = Math.trunc(time / FOUR_CENTURIES_MS);
    const wall = new Date(time - cycles * FOUR_CENTURIES_MS + zoneOffset(this.#zone, time) * 1000);
    const year = wall.getUTCFullYear() + cycles * 400;
    const { digits, decimal } = this.#calendar;
    /** @type {import("./parts.js").Part[]} */
    const parts = [];
    for (const field of this.#pattern) {
      if (typeof field === "string") {
        parts.push(literal(field));
        continue;
      }
      const { type, names, padded, phantom } = field;
      if (phantom) continue;
      if (type === "timeZoneName") {
        parts.push({ type, value: zoneName(this.#locale.data, `${field.width}`, this.#zone, time) });
        continue;
      }
      const number = fieldNumber(type, wall, year, this.#request);
      const value = names ? names[number] : localDigits(padded ? `0${number}`.slice(-2) : `${number}`, digits);
      parts.push({ type, value });
      if (type === "second" && this.#fractionDigits) {
        const fraction = `${1000 + wall.getUTCMilliseconds()}`.slice(1, 1 + this.#fractionDigits);
        parts.push(literal(decimal), { type: "fractionalSecond", value: localDigits(fraction, digits) });
      }
    }
    return parts;
  }

  formatRange() {
    unsupported("Intl.DateTimeFormat.prototype.formatRange");
  }

  formatRangeToParts() {
    unsupported("Intl.DateTimeFormat.prototype.formatRangeToParts");
  }

  resolvedOptions() {
    const { hour, hourCycle, dateStyle, timeStyle } = this.#request;
    /** @type {Record<string, unknown>} */
    const resolved = {
      locale: this.#locale.tag,
      calendar: "gregory",
      numberingSystem: this.#calendar.numberingSystem,
      timeZone: zoneId(this.#zone),
      ...((hour || timeStyle) && { hourCycle, hour12: hourCycle?.[1] === "1" }),
      ...(dateStyle && { dateStyle }),
      ...(timeStyle && { timeStyle }),
    };
    if (dateStyle || timeStyle) return resolved;
    if (!this.#widthsKnown) unsupported(`Intl.DateTimeFormat's resolvedOptions for ${JSON.stringify(this.#request)}`);
    const fields = this.#pattern.filter((field) => typeof field !== "string");
    for (const [name] of FIELD_LIST) {
      const width = fields.find((field) => field.type === name && field.width)?.width;
      if (width) resolved[name] = width;
      if (name === "second" && this.#fractionDigits) resolved.fractionalSecondDigits = this.#fractionDigits;
    }
    return resolved;
  }
}

/**
 * @param {Options} options
 * @param {Caller} caller
 * @param {Record<string, string>} hourCycles The locale's cycle for each value of `hour12`.
 * @param {string} locale
 */
function readRequest(options, caller, hourCycles, locale) {
  const hour12 = options.flag("hour12");
  const hourCycle = options.choice("hourCycle", HOUR_CYCLES) ?? /-hc-(h\d\d)/.exec(locale)?.[1];
  /** @type {import("./date-patterns.js").Request} */
  const request = { hourCycle: (hour12 === undefined && hourCycle) || hourCycles[`${hour12}`] };
  // V8 counts twelve hours from 0 only where the locale names Japan, and the bare language shares that locale's data.
  if (hour12 && /^ja(-u-|$)/.test(locale)) request.hourCycle = "h12";
  for (const [name, widths] of FIELD_LIST) request[name] = options.choice(name, widths);
  const dateStyle = options.choice("dateStyle", STYLES);
  const timeStyle = options.choice("timeStyle", STYLES);
  if (dateStyle || timeStyle) {
    const [field] = FIELD_LIST.find(([name]) => request[name]) ?? [];
    if (field) throw new TypeError("Invalid option : option");
    if (timeStyle && caller.defaults === DATE && caller !== CONSTRUCTOR)
      throw new TypeError("Invalid option : timeStyle");
    if (dateStyle && caller.defaults === TIME) throw new TypeError("Invalid option : dateStyle");
    return { hourCycle: request.hourCycle, dateStyle, timeStyle };
  }
  if (!caller.required.some((name) => request[name])) {
    for (const name of caller.defaults) request[name] = "numeric";
    // For an hour that it adds itself, V8 takes the locale's own cycle of that length.
    if (caller.defaults.includes("hour") && hourCycle === "h24" && hour12 === undefined && request.timeZoneName) {
      unsupported(`${caller.api} with the hour cycle \`h24\`, a zone's name and no \`hour\``);
    }
    if (caller.defaults.includes("hour")) request.hourCycle = hourCycles[`${request.hourCycle[1] === "1"}`];
  }
  return request;
}

/**
 * A field's value, or its index in the field's names.
 * @param {string} type
 * @param {Date} wall
 * @param {number} year
 * @param {import("./date-patterns.js").Request} request
 */
function fieldNumber(type, wall, year, { hourCycle, dayPeriod, minute, second }) {
  switch (type) {
    case "weekday":
      return wall.getUTCDay();
    case "era":
      return +(year > 0);
    case "year":
      return year > 0 ? year : 1 - year;
    case "month":
      return wall.getUTCMonth();
    case "day":
      return wall.getUTCDate();
    case "dayPeriod": {
      const hour = wall.getUTCHours();
      if (!dayPeriod) return +(hour >= 12);
      // It is noon for as long as the fields that are shown say so.
      const isNoon = hour === 12 && !(minute && wall.getUTCMinutes()) && !(second && wall.getUTCSeconds());
      return isNoon ? 24 : hour;
    }
    case "hour": {
      const length = hourCycle?.[1] === "1" ? 12 : 24;
      return wall.getUTCHours() % length || (hourCycle === `h${length}` ? length : 0);
    }
    case "minute":
      return wall.getUTCMinutes();
    default:
      return wall.getUTCSeconds();
  }
}
