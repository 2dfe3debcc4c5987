// `Date`'s local time. The engine only knows UTC, which is right until a skill sets `TZ`.
import { node } from "./host.js";
import { LOCAL_ZONE, observer } from "./purity.js";

const DAY = 86_400_000;
const FIELDS = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"];
/** Text that names its own offset, or a date alone in ISO form, which is in UTC. */
const ABSOLUTE = /^[+-]?\d{4,6}(-\d\d){0,2}$|\dZ\b|\b(Z|UTC?|GMT|[ECMP][SD]T)\b|:\d\d(\.\d+)? ?[+-]\d\d/i;

const UtcDate = Date;
const { prototype, parse } = Date;
const { getTime, setTime, toDateString, toTimeString } = prototype;

let zone = "UTC";

export function localZone() {
  observer.current?.variables.add(LOCAL_ZONE);
  return zone;
}

/** Counts each use of a date's local fields as a use of the zone, while `work` runs. @param {() => void} work */
export function observingZone(work) {
  const names = ["getTimezoneOffset", ...FIELDS.flatMap((field) => [`get${field}`, `set${field}`])];
  const methods = Object.fromEntries(names.filter((name) => name in prototype).map((name) => [name, prototype[name]]));
  const apply = (/** @type {Function} */ method, /** @type {Date} */ date, /** @type {unknown[]} */ values) => {
    localZone();
    return Reflect.apply(method, date, values);
  };
  const observed = Object.entries(methods).map(([name, method]) => [name, new Proxy(method, { apply })]);
  define(Object.fromEntries(observed));
  work();
  // A library may have put in methods of its own.
  for (const [name, proxy] of observed) if (prototype[name] === proxy) define({ [name]: methods[name] });
}

/** As in Node, a name that is not known means UTC. @param {string | undefined} name */
export function setZone(name) {
  zone = (name && !/^:?UTC$/.test(name) && node.zone(name.replace(/^:/, "").toWellFormed())) || "UTC";
  if (zone !== "UTC" && globalThis.Date === UtcDate) followZone();
}

/** In milliseconds. @param {number} time */
const offsetAt = (time) => (localZone() === "UTC" || Number.isNaN(time) ? 0 : node.zoneOffset(zone, time) * 1000);

/** A date whose UTC fields are the local ones. @param {Date} date */
const wallOf = (date) => new UtcDate(getTime.call(date) + offsetAt(getTime.call(date)));

/** A time that is skipped or comes twice takes the offset from before the change. @param {number} wall */
function instantOf(wall) {
  const [before, after] = [offsetAt(wall - DAY), offsetAt(wall + DAY)];
  return wall - (offsetAt(wall - before) !== before && offsetAt(wall - after) === after ? after : before);
}

/** @param {unknown} text */
const parseLocal = (text) =>
  ABSOLUTE.test(String(text).trim()) ? parse(String(text)) : instantOf(parse(String(text)));

/** @param {Record<string, (this: Date, ...values: any[]) => unknown>} methods */
function define(methods) {
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(prototype, name, { value });
}

function followZone() {
  for (const field of FIELDS) {
    define({
      [`get${field}`]() {
        return wallOf(this)[`getUTC${field}`]();
      },
    });
    if (field === "Day") continue;
    define({
      [`set${field}`](...values) {
        return setTime.call(this, instantOf(wallOf(this)[`setUTC${field}`](...values)));
      },
    });
  }
  define({
    getTimezoneOffset() {
      return (getTime.call(this) - wallOf(this).getTime()) / 60_000;
    },
  });
  UtcDate.parse = parseLocal;
  globalThis.Date = prototype.constructor = new Proxy(UtcDate, {
    apply: () => String(new UtcDate()),
    construct(_, values, target) {
      if (values.length > 1) values = [instantOf(Reflect.apply(UtcDate.UTC, null, values))];
      else if (typeof values[0] === "string") values = [parseLocal(values[0])];
      return Reflect.construct(UtcDate, values, target);
    },
  });
}

// The engine leaves out the zone's name, which Node prints.
define({
  toDateString() {
    return toDateString.call(wallOf(this));
  },
  toTimeString() {
    if (Number.isNaN(getTime.call(this))) return "Invalid Date";
    const minutes = Math.trunc(offsetAt(getTime.call(this)) / 60_000);
    const digits = String(Math.trunc(Math.abs(minutes) / 60) * 100 + (Math.abs(minutes) % 60)).padStart(4, "0");
    const named = () => new Intl.DateTimeFormat("en-US", { timeZoneName: "long" }).formatToParts(this).at(-1).value;
    const name = zone === "UTC" ? "Coordinated Universal Time" : named();
    return `${toTimeString.call(wallOf(this)).slice(0, 8)} GMT${minutes < 0 ? "-" : "+"}${digits} (${name})`;
  },
  toString() {
    return Number.isNaN(getTime.call(this))
      ? "Invalid Date"
      : `${prototype.toDateString.call(this)} ${prototype.toTimeString.call(this)}`;
  },
});
