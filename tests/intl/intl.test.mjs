import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import vm from "node:vm";
import { writeData } from "../../runtime/node/intl/data.js";
import { GENERATORS } from "./calls.mjs";
import { bundle, nativeRealm, sandboxRealm } from "./realm.mjs";

const CALLS = Number(process.env.INTL_CALLS ?? 500);

/** The share of a generator's calls that may be refused. Refusing must not be a way to pass. */
const MAY_REFUSE = {
  "dates with times": 0.05,
  "odd sets of fields": 0.35,
  "eras and distant years": 0.05,
  "periods of the day": 0.03,
  "date and time styles": 0.01,
  "zone names": 0.02,
  times: 0.01,
  dates: 0.01,
  collation: 0.1,
};

const directory = mkdtempSync(join(tmpdir(), "intl-"));
after(() => rmSync(directory, { recursive: true }));
await writeData(directory);
const native = nativeRealm();
const sandbox = sandboxRealm(directory);

function agree(...sources) {
  for (const source of sources) assert.equal(sandbox.evaluate(source), native.evaluate(source), source);
}

for (const [name, generate] of Object.entries(GENERATORS)) {
  test(`${name}: every answer is Node's`, () => {
    let refused = 0;
    for (let call = 0; call < CALLS; call++) {
      const source = generate();
      const answer = sandbox.evaluate(source);
      if (answer.startsWith("unsupported")) refused++;
      else assert.equal(answer, native.evaluate(source), source);
    }
    assert.ok(refused <= CALLS * (MAY_REFUSE[name] ?? 0), `${refused} of ${CALLS} calls were refused`);
  });
}

test("common idioms give Node's answers", () => {
  agree(
    `new Date(new Date(1.8e12).toLocaleString("en-US", { timeZone: "america/los_angeles" }))`,
    `[new Date(0).toLocaleString(), new Date(0).toLocaleDateString([]), new Date(NaN).toLocaleTimeString()]`,
    `new Date(1.8e12).toLocaleString("sv-SE", { timeZone: "PST" })`,
    `new Date(-2e11).toLocaleString("en-US", { timeZone: "America/Chicago", timeZoneName: "short" })`,
    `new Date(0).toLocaleString("en-US", { timeZone: "Iceland" })`,
    `[1234.5, null, 10n ** 25n, new Date(0), "x"].toLocaleString("de-DE")`,
    `new Uint16Array([1000, 2]).toLocaleString("fr-FR")`,
    `["1234567890123456789.125", " 12 ", "x", null, undefined, -0].map(new Intl.NumberFormat().format)`,
    `Intl.DateTimeFormat().resolvedOptions()`,
    `["2020-10-30", "2020-11-30"].map((day) => new Date(day).toLocaleString("en-CA", { timeZone: "America/Dawson", timeZoneName: "long" }))`,
    `(1500).toLocaleString("ja-JP", { notation: "compact", useGrouping: "auto" })`,
    `["ar", "ar-SA"].map((locale) => "إبراهيم".localeCompare("آمن", locale))`,
    `new Intl.RelativeTimeFormat("ar-SA", { numeric: "auto" }).format(0.997, "minute")`,
    `[Intl.Collator(), Intl.NumberFormat(), new Intl.PluralRules(), new Intl.ListFormat()].map((it) => [String(it), it.resolvedOptions()])`,
    `[Intl.NumberFormat() instanceof Intl.NumberFormat, Intl.DateTimeFormat.name, Object.keys(Intl)]`,
    `["Straße".toLocaleUpperCase("de-DE"), "İI".toLocaleLowerCase()]`,
    `Intl.getCanonicalLocales(["EN-us", "en-US", "zh-hant-tw", new Intl.Locale("de")])`,
    `Intl.DateTimeFormat.supportedLocalesOf(["default", "ja-jp"])`,
    `((it) => [it.language, it.region, it.script, it.baseName, it.weekInfo, "" + it.maximize(), "" + it.minimize()])(new Intl.Locale("ar-sa"))`,
    `Intl.supportedValuesOf("timeZone")`,
    `[typeof Intl.Segmenter, typeof new Intl.Segmenter().segment, typeof Intl.DateTimeFormat.prototype.formatRange]`,
  );
});

test("bad input throws the kind of error that Node throws", () => {
  for (const source of [
    `new Intl.PluralRules("en_US")`,
    `new Intl.PluralRules("")`,
    `new Intl.PluralRules([5])`,
    `new Intl.PluralRules("en", { type: "plural" })`,
    `new Date(0).toLocaleString(null)`,
    `new Date(0).toLocaleString("en", null)`,
    `new Date(0).toLocaleString("en", { timeZone: "Mars/Olympus" })`,
    `new Date(0).toLocaleString("en", { month: "full" })`,
    `new Date(0).toLocaleString("en", { dateStyle: "full", hour: "numeric" })`,
    `new Intl.DateTimeFormat().format(NaN)`,
    `new Intl.DateTimeFormat().format("2020-01-01")`,
    `(1).toLocaleString("en", { style: "currency" })`,
    `(1).toLocaleString("en", { style: "currency", currency: "$" })`,
    `(1).toLocaleString("en", { style: "unit", unit: "furlong" })`,
    `(1).toLocaleString("en", { minimumFractionDigits: 3, maximumFractionDigits: 2 })`,
    `new Intl.ListFormat().format([1])`,
    `new Intl.RelativeTimeFormat().format(NaN, "day")`,
    `new Intl.RelativeTimeFormat().format(1, "decade")`,
    `new Intl.DisplayNames("en", {})`,
    `Intl.PluralRules()`,
  ]) {
    const [ours, nodes] = [sandbox, native].map((realm) => realm.evaluate(source).split(":")[0]);
    assert.match(nodes, /Error$/, source);
    assert.equal(ours, nodes, source);
  }
});

test("what has no data is refused by name", () => {
  for (const [source, what] of [
    [`new Intl.PluralRules(["ru", "en"])`, "Intl.PluralRules for the locale `ru`"],
    [`(1).toLocaleString("de-CH")`, "Intl.NumberFormat for the locale `de-CH`"],
    [`new Date(0).toLocaleString("ja-JP-u-ca-japanese")`, "Intl for the locale `ja-JP-u-ca-japanese`"],
    [`Intl.getCanonicalLocales("en-UK")`, "Intl for the locale `en-UK`"],
    [`new Intl.DateTimeFormat("ar-SA", { calendar: "islamic" })`, "Intl.DateTimeFormat with `calendar: islamic`"],
    [`new Intl.DateTimeFormat().formatRange(0, 1)`, "Intl.DateTimeFormat.prototype.formatRange"],
    [
      `new Intl.DateTimeFormat("en", { timeZone: "Iceland" }).resolvedOptions()`,
      "the name of the time zone alias `Iceland`",
    ],
    [`(1).toLocaleString("en", { notation: "scientific" })`, "Intl.NumberFormat with `notation: scientific`"],
    [
      `(1).toLocaleString("en", { style: "currency", currency: "ISK" })`,
      "Intl.NumberFormat for `currency ISK symbol standard`",
    ],
    [`"한".localeCompare("a")`, "Intl.Collator for the character `한`"],
    [`"Straße".localeCompare("Strasse")`, "Intl.Collator for the variant spellings `Straße` and `Strasse`"],
    [`"I".toLocaleLowerCase("tr")`, "changing case in the locale `tr`"],
    [`new Intl.Segmenter().segment("a")`, "Intl.Segmenter"],
  ]) {
    assert.equal(sandbox.evaluate(source), `unsupported: ${what}`);
  }
});

test("luxon and i18next answer as they do on Node", () => {
  const libraries =
    bundle("../node_modules/luxon/src/luxon.js", "luxon") +
    bundle("../node_modules/i18next/dist/esm/i18next.js", "i18n");
  for (const { context } of [native, sandbox]) vm.runInContext(libraries, context);
  for (const locale of ["en-US", "en-GB", "de-DE", "ja-JP", "ar-SA", "hi-IN", "fr-CA", "pt-BR"]) {
    const time = `luxon.DateTime.fromISO("2027-03-14T02:30", { zone: "America/New_York", locale: "${locale}" })`;
    agree(
      `Object.getOwnPropertyNames(luxon.DateTime).filter((name) => /^(DATE|TIME)/.test(name)).map((name) => ${time}.toLocaleString(luxon.DateTime[name]))`,
      `${time}.setZone("Asia/Kolkata").toFormat("cccc EEE LLLL MMM d yyyy G h:mm a ZZZZ ZZZZZ ffff")`,
      `[${time}.toRelative({ base: ${time}.plus({ days: 3 }) }), ${time}.startOf("week", { useLocaleWeeks: true })]`,
      `luxon.Duration.fromObject({ hours: 2, minutes: 1 }, { locale: "${locale}" }).toHuman()`,
      `[luxon.Info.months("long", { locale: "${locale}" }), luxon.Info.isValidIANAZone("Nowhere"), luxon.DateTime.now().zoneName]`,
      `((it) => {
        const forms = ["zero", "one", "two", "few", "many", "other"].map((form) => ["n_" + form, form + " {{count, number}}"]);
        it.init({ lng: "${locale}", resources: { "${locale}": { translation: Object.fromEntries(forms) } } });
        return [0, 1, 2, 5, 11, 1e6].map((count) => it.t("n", { count }));
      })(i18n.createInstance())`,
    );
  }
});

test("installing asks the host for nothing, and plural rules read one file", () => {
  const fresh = sandboxRealm(directory);
  assert.deepEqual(fresh.calls, []);
  assert.equal(fresh.evaluate(`new Intl.PluralRules("de-DE").select(1)`), '"one"');
  assert.deepEqual(fresh.calls, ["readData de-DE.plurals"]);
});

test("the data stays under 5 MB", () => {
  const sizes = readdirSync(directory).map((name) => statSync(join(directory, name)).size);
  assert.ok(sizes.reduce((sum, size) => sum + size) < 5e6);
});
