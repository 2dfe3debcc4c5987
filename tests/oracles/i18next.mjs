// Usage: node i18next.mjs v3|v4 SEED LOCALE...
// Makes up resources and calls from the seed, and prints them with i18next's answers.
import current from "i18next";
import sprintf from "i18next-sprintf-postprocessor";
import v20 from "i18next-v20";

const [plurals, seed, ...locales] = process.argv.slice(2);
const v4 = plurals === "v4";
const languages = [...new Set(locales.map((locale) => locale.slice(0, 2)))];

let state = Number(seed);
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const chance = (probability) => random() < probability;
const pick = (choices) => choices[Math.floor(random() * choices.length)];
const several = (most, make) => Array.from({ length: 1 + Math.floor(random() * most) }, make);

const COUNTS = [0, 0, 1, 1, 2, 3, 4, 6, 8, 11, 12, 21, 22, 23, 80, 99, 100, 102, 103, 111, 800, 1e6, 2e6, 2e15];
COUNTS.push(-1, -2, 0.5, 1.5, 2.5, 10.5, 1.0004, 0.9996, "1");
const NUMBERS = [0, 1, -1, 7, 255, 0.5, 2.5, -0.25, 1.005, 9.995, 99.5, 1234.5678, 1e-7, 0.00001234, 1e21, -3e25];
const VALUES = ["Ann", "", `<a href="/x">R&D's</a>`, "日本語 😀", 3, 0.1, 1e21, true, null, [1, [2, null], "x"], { a: 1 }];
const FRAGMENTS = ["word", " ", "é", "\n", "(", ")", "'", "{{name}}", "{{ name }}", "{{- name}}", "{{count}}"];
FRAGMENTS.push("{{user.name}}", "{{user.tags.1}}", "{{user.tags.length}}", "{{other}}");
// Version 20 is the oracle for v3 plurals. Input whose meaning has changed since then is made for v4 only.
if (v4) {
  VALUES.push("{{other}}", "$t(plain)", "$& $1", "{{");
  FRAGMENTS.push("{{", "}}", "{", "{{}}", "{{unset}}", "{{-other}}", "{{- unset}}", "{{unset, number}}");
  FRAGMENTS.push("{{flat.name}}");
}
const NESTINGS = ["$t(plain)", "$t( plain )", "$t(item)", "$t(extra:plain)", "$t(deep.er.key)", "$t(list.0)", "$t(list)"];
NESTINGS.push(`$t(item, {"count": {{n}} })`, "$t(item, {'count': 2, 'context': 'male'})");
if (v4) NESTINGS.push(`$t(plain, {"name": "(x)"})`);
const FORMS = v4
  ? ["zero", "one", "two", "few", "many", "other"].flatMap((form) => [`_${form}`, `_ordinal_${form}`])
  : ["_plural", "_0", "_1", "_2", "_3", "_4", "_5"];
const KEYS = ["plain", "item", "item", "item", "item", "nest", "nest", "outer", "deep.er.key", "deep.flat.key", "deep"];
KEYS.push("flat.key", "list", "list.1", "menu", "extra:item", "extra:deep:er:key", "absent");
if (v4) KEYS.push("Ready? Go: now", "odd");

function namespace(label) {
  // The label shows which resource answered.
  const text = (key) => `[${label} ${key}]${several(4, () => pick(FRAGMENTS)).join("")}`;
  const entries = {
    plain: text("plain"),
    nest: chance(0.2) ? pick(NESTINGS) : `${several(v4 ? 3 : 1, () => pick(NESTINGS)).join(" and ")} ${text("nest")}`,
    outer: "<$t(nest)>",
    deep: { er: { key: text("nested") }, "flat.key": text("half flat") },
    "deep.er.key": text("shadowed"),
    "flat.key": text("flat"),
    list: several(3, () => (chance(0.8) ? text("list") : [text("inner"), v4 ? 4 : "4"])),
    menu: { title: text("title"), title_male: text("his"), rows: [text("row")], size: v4 ? 3 : "3" },
    "Ready? Go: now": text("sentence"),
    odd: pick(["", null, 0, 12.5, false]),
  };
  for (const context of ["", "_male", "_7"]) {
    for (const form of ["", ...FORMS]) entries[`item${context}${form}`] = text(context + form);
  }
  return Object.fromEntries(Object.entries(entries).filter(() => chance(0.75)));
}

function options() {
  const user = { name: pick(VALUES), tags: ["a", "<b>"] };
  const always = { name: pick(VALUES), other: pick(VALUES), n: pick(COUNTS), user, "flat.name": "flat" };
  const sometimes = [
    [0.7, "count", COUNTS],
    [0.3, "context", ["male", "male", "female", 7, ""]],
    [0.25, "ordinal", [true]],
    [0.15, "defaultValue", ["default {{name}}", "", "$t(plain)!"]],
    [0.1, `defaultValue${pick(FORMS)}`, ["default form"]],
    [0.15, "joinArrays", [", ", ""]],
    [0.1, "lng", [...locales, ...languages, "en-gb"]],
    [0.1, "ns", ["extra", ["nowhere", "extra", "translation"]]],
    [0.03, "fallbackLng", ["fr", ["ja", "de"], v4 ? false : "en"]],
    [0.03, "lngs", [["it", "en"]]],
    [0.03, "skipInterpolation", [true]],
    [0.05, "interpolation", [{ escapeValue: false }, { escapeValue: true }]],
  ];
  const chosen = sometimes.filter(([probability]) => chance(probability));
  return { ...always, ...Object.fromEntries(chosen.map(([, name, choices]) => [name, pick(choices)])) };
}

function sprintfCall() {
  const style = pick(["next", "next", "numbered", "named"]);
  const fields = several(3, (_, index) => {
    const conversion = pick([..."sssddiffegjbcouxX"]);
    const source = { next: "", numbered: `${index + 1}$`, named: `(all[${index}].value)` }[style];
    const flags = pick(["", "", "+"]) + pick(["", "", "0", "'*"]) + pick(["", "", "-"]) + pick(["", "3", "12"]);
    const precision = pick(["", "", ".0", ".1", ".2", ".6"]);
    let choices = [0, 65, 255, -200, 2 ** 33 + 66];
    if ("difeg".includes(conversion)) choices = [...NUMBERS, "12.75", "many"];
    if (conversion === "s") choices = [...NUMBERS, "text", "日本語", null, true, [1, 2]];
    if (conversion === "j") choices = [...VALUES, { b: 1, 2: 1e21, 1: "\n" }];
    return { text: `%${source}${conversion === "j" ? "" : flags}${precision}${conversion}`, value: pick(choices) };
  });
  const defaultValue = fields.map(({ text }) => text).join(pick([" ", "%%", "|"])) + (chance(0.05) ? " 5%" : "");
  const values = style === "named" ? { all: fields } : fields.map(({ value }) => value);
  return { key: "absent", options: { defaultValue, sprintf: values } };
}

function randomWorld() {
  const codes = [...languages, ...locales, "dev"].filter((code) => chance(code.length === 2 ? 0.9 : 0.4));
  const resources = codes.map((code) => [code, { translation: namespace(code), extra: namespace(`${code} extra`) }]);
  const call = () => (chance(0.15) ? sprintfCall() : { key: pick(KEYS), options: options() });
  return world(Object.fromEntries(resources), () => Array.from({ length: 60 }, call));
}

function pluralWorld() {
  const translation = Object.fromEntries(["", ...FORMS].map((form) => [`item${form}`, `form${form}`]));
  const counts = [...COUNTS, ...Array(125).keys()];
  const calls = counts.flatMap((count) => [false, true].map((ordinal) => ({ key: "item", options: { count, ordinal } })));
  return world(Object.fromEntries(locales.map((locale) => [locale, { translation }])), () => calls);
}

function world(resources, makeCalls) {
  const fallback = pick([[], ["en"], ["de-DE", "ar"]]);
  const escape = chance(0.6);
  let missing;
  const i18n = (v4 ? current : v20).createInstance().use(sprintf);
  i18n.init({
    resources: structuredClone(resources),
    ...(fallback.length > 0 && { fallbackLng: fallback }),
    returnObjects: true,
    returnNull: false,
    interpolation: { escapeValue: escape, skipOnVariables: true },
    saveMissing: true,
    saveMissingPlurals: false,
    missingKeyHandler(_languages, _namespace, key, answer) {
      // The answer is undefined when the call has a default, but for another plural form.
      if (answer === key || answer === undefined) missing = true;
    },
  });
  const calls = locales.flatMap((locale) => {
    i18n.changeLanguage(locale);
    return makeCalls().map((call) => {
      const copy = () => ({ ...structuredClone(call.options), ...(call.options.sprintf && { postProcess: "sprintf" }) });
      const exists = i18n.exists(call.key, copy());
      missing = false;
      try {
        const value = i18n.t(call.key, copy());
        return { locale, ...call, exists, answer: missing ? "missing" : { value } };
      } catch {
        return { locale, ...call, exists, answer: "refused" };
      }
    });
  });
  return { resources, fallback, escape, calls };
}

process.stdout.write(JSON.stringify([pluralWorld(), ...Array.from({ length: 8 }, randomWorld)]));
