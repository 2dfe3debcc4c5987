// Seeded generators of expressions, one for each API.

import { ZONES } from "./realm.mjs";

const ALEXA =
  "ar-SA de-DE en-AU en-CA en-GB en-IN en-US es-ES es-MX es-US fr-CA fr-FR hi-IN it-IT ja-JP nl-NL pt-BR".split(" ");
const LOCALES = [
  ...ALEXA,
  ...ALEXA,
  ...new Set(ALEXA.map((tag) => tag.slice(0, 2))),
  "sv-SE",
  "sv",
  "default",
  "EN-gb",
  "ar-SA-u-ca-gregory",
  "ja-JP-u-ca-gregory",
  "de-DE-u-ca-gregory-nu-latn",
  "hi-u-nu-latn",
];
const WIDTHS = ["long", "short", "narrow"];
const NUMERIC = ["numeric", "2-digit"];
const STYLES = ["full", "long", "medium", "short"];
const WORDS = `apple Apple APPLE äpple Äpfel zebra Zoë zoe côte coté cote côté Ñu nube ñandú Nube oso Iglesia hielo hijo
  8 11 110 a1 a2 a10 a02 A2 file_1 file-1 l'été Straße strasse Œuvre oeuf Ångström Örebro über Uber São sao IJssel ¿qué?
  🎉 😀 أحمد احمد محمد مُحَمَّد آمن إبراهيم भारत हिंदी हिन्दी क़लम कलम 東京 大阪 さくら サクラ コーヒー こうえん がっこう`.split(
  /\s+/,
);

let state = Number(process.env.INTL_SEED ?? 1);

function random() {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state / 2 ** 32;
}

const below = (limit) => Math.floor(random() * limit);
const pick = (values) => values[below(values.length)];
const maybe = (chance, values) => (random() < chance ? pick(values) : undefined);
const json = JSON.stringify;
const settings = (options) => `${json(pick(LOCALES))}, ${json(options)}`;

function instant() {
  const [from, to] = pick([
    [1970, 2060],
    [2015, 2035],
    [2015, 2035],
  ]).map((year) => Date.UTC(year, 0));
  return from + below((to - from) / 1000) * 1000 + below(1000);
}

function number() {
  const magnitude = pick([
    () => below(4),
    () => below(130),
    () => below(3000) / 1000,
    () => below(100_000) / 100,
    () => random() * 10 ** (below(22) - 6),
    () => pick([1, 1.5, 2, 3, 9.995, 9.99999]) * 10 ** below(15),
  ])();
  return pick(["", "", "", "-"]) + magnitude;
}

function precision() {
  return pick([
    {},
    {},
    { minimumFractionDigits: maybe(0.6, [0, 1, 2]), maximumFractionDigits: maybe(0.6, [2, 3, 6]) },
    { maximumFractionDigits: pick([0, 1]), minimumIntegerDigits: maybe(0.3, [2, 5]) },
    { minimumSignificantDigits: maybe(0.5, [1, 2]), maximumSignificantDigits: maybe(0.8, [2, 3, 5]) },
  ]);
}

function dateCall(options, time = instant()) {
  const all = settings({
    timeZone: maybe(0.7, ZONES),
    hour12: maybe(0.25, [true, false]),
    hourCycle: maybe(0.2, ["h11", "h12", "h23", "h24"]),
    ...options,
  });
  return pick([
    `new Date(${time}).toLocale${pick(["", "Date", "Time"])}String(${all})`,
    `((format) => [format.format(${time}), format.formatToParts(${time}), format.resolvedOptions()])(new Intl.DateTimeFormat(${all}))`,
  ]);
}

function dateFields() {
  return {
    weekday: maybe(0.4, WIDTHS),
    year: maybe(0.6, NUMERIC),
    month: maybe(0.7, [...NUMERIC, ...WIDTHS]),
    day: maybe(0.7, NUMERIC),
  };
}

function timeFields() {
  const minute = maybe(0.8, NUMERIC);
  const second = minute && maybe(0.5, NUMERIC);
  const timeZoneName = maybe(0.3, ["short", "long", "shortOffset", "longOffset"]);
  return { hour: pick(NUMERIC), minute, second, fractionalSecondDigits: second && maybe(0.2, [1, 2, 3]), timeZoneName };
}

function numberCall(
  options,
  value = random() < 0.04 ? pick(["NaN", "Infinity", "-Infinity", "12345678901234567n"]) : number(),
) {
  const all = settings({
    ...precision(),
    useGrouping: maybe(0.2, [true, false, "min2", "auto"]),
    signDisplay: maybe(0.2, ["never", "always", "exceptZero", "negative"]),
    roundingMode: maybe(0.2, "ceil floor expand trunc halfCeil halfFloor halfTrunc halfEven".split(" ")),
    ...options,
  });
  return `((format) => [(${value}).toLocaleString(${all}), format.formatToParts(${value}), format.resolvedOptions()])(new Intl.NumberFormat(${all}))`;
}

function service(name, options, ...uses) {
  return `((it) => [${uses.map((use) => `it.${use}`)}, it.resolvedOptions()])(new Intl.${name}(${settings(options)}))`;
}

function latinWord() {
  return Array.from({ length: 1 + below(3) }, () => pick([..."aAáàâäeEéÈnNñoOôöçc -_.019"])).join("");
}

export const GENERATORS = {
  "plural rules": () =>
    service(
      "PluralRules",
      { type: maybe(0.5, ["cardinal", "ordinal"]), ...precision() },
      `select(${number()})`,
      `select(${below(2000)})`,
    ),
  dates: () => dateCall(dateFields()),
  times: () => dateCall(timeFields()),
  "dates with times": () => dateCall({ ...dateFields(), ...timeFields() }),
  "periods of the day": () =>
    dateCall({
      ...pick([{}, { month: "long", day: "numeric" }]),
      dayPeriod: pick(WIDTHS),
      ...pick([{}, { hour: pick(NUMERIC), minute: maybe(0.5, NUMERIC) }]),
    }),
  "odd sets of fields": () =>
    dateCall({
      ...dateFields(),
      hour: maybe(0.4, NUMERIC),
      minute: maybe(0.4, NUMERIC),
      second: maybe(0.4, NUMERIC),
      timeZoneName: maybe(0.3, ["short", "long"]),
    }),
  "eras and distant years": () =>
    dateCall(
      {
        ...dateFields(),
        ...pick([{}, timeFields()]),
        year: "numeric",
        weekday: maybe(0.3, ["long", "short"]),
        era: maybe(0.7, WIDTHS),
        timeZoneName: undefined,
      },
      pick([8.64e15, -8.64e15, -below(8e13), -below(4e12), instant()]),
    ),
  "date and time styles": () => dateCall({ dateStyle: maybe(0.7, STYLES), timeStyle: maybe(0.7, STYLES) }),
  "zone names": () =>
    dateCall(
      { timeZone: pick(ZONES), timeZoneName: pick(["short", "long", "shortOffset", "longOffset"]) },
      instant() - pick([0, 0, 3e12]),
    ),
  "decimals and percentages": () => numberCall({ style: pick(["decimal", "percent"]) }),
  currencies: () =>
    numberCall({
      style: "currency",
      currency: pick(["USD", "EUR", "GBP", "JPY", "INR", "BRL", "CAD", "AUD", "MXN", "SAR", "KWD", "chf"]),
      ...pick([
        {},
        { currencyDisplay: pick(["code", "name", "narrowSymbol"]) },
        { currencySign: "accounting", signDisplay: "auto" },
      ]),
    }),
  units: () =>
    numberCall({
      style: "unit",
      unit: pick([...Intl.supportedValuesOf("unit"), "mile-per-hour"]),
      unitDisplay: maybe(0.8, WIDTHS),
    }),
  "compact numbers": () => numberCall({ notation: "compact", compactDisplay: maybe(0.7, ["short", "long"]) }),
  lists: () =>
    service(
      "ListFormat",
      { type: maybe(0.8, ["conjunction", "disjunction", "unit"]), style: maybe(0.6, WIDTHS) },
      `formatToParts(${json(Array.from({ length: below(6) }, () => pick(WORDS)))})`,
    ),
  "relative times": () =>
    service(
      "RelativeTimeFormat",
      { numeric: maybe(0.7, ["always", "auto"]), style: maybe(0.6, WIDTHS) },
      `formatToParts(${number()}, ${json(pick("second minutes hour day days week month quarter years".split(" ")))})`,
    ),
  collation: () => {
    const word = pick([() => pick(WORDS), latinWord]);
    const options = {
      sensitivity: maybe(0.4, ["base", "accent", "case", "variant"]),
      numeric: maybe(0.3, [true]),
      caseFirst: maybe(0.2, ["upper", "lower"]),
    };
    const words = json(Array.from({ length: 6 }, word));
    return pick([
      `${words}.sort((a, b) => a.localeCompare(b, ${settings(options)}))`,
      service("Collator", options, `compare(${json(word())}, ${json(word())})`),
    ]);
  },
  "display names": () => {
    const [type, codes] = pick([
      ["language", [...ALEXA, "ko", "ZH"]],
      ["region", ["US", "DE", "KR"]],
      ["currency", ["EUR", "XAF"]],
    ]);
    return service("DisplayNames", { type }, `of(${json(pick(codes))})`);
  },
};
