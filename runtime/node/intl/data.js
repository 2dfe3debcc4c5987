// Writes the data files, by asking the running Node's own `Intl`. See docs/intl.md.

import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { DATA_LOCALES } from "./locales.js";
import { probeCollations } from "./probes/collation.js";
import { probeDates } from "./probes/dates.js";
import { probeCurrencies, probeDecimals, probePercent, probePlurals, probeUnits } from "./probes/numbers.js";
import { probeLocales, probeNames, probePhrases } from "./probes/words.js";
import { probeZoneNames, probeZones } from "./probes/zones.js";

/**
 * Fills `directory` with text files, which `host.readData` must serve by their names.
 * @param {string} directory
 */
export async function writeData(directory) {
  const missing = DATA_LOCALES.find((locale) => Intl.DateTimeFormat.supportedLocalesOf(locale).length === 0);
  if (missing) throw new Error(`this Node has no data for the locale \`${missing}\`; install one with full ICU`);
  await mkdir(directory, { recursive: true });
  for (const [name, table] of tables()) {
    const lines = Object.keys(table)
      .sort()
      .map((key) => `${key}\t${JSON.stringify(table[key])}\n`);
    await writeFile(join(directory, name), lines.join(""));
  }
}

/** @returns {Generator<[string, Record<string, unknown>]>} */
function* tables() {
  const { zones, examples } = probeZones();
  const { files, collations } = probeCollations();
  yield* files;
  yield ["zones", zones];
  yield ["locales", probeLocales(collations)];
  const keys = /** @type {const} */ (["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"]);
  yield ["values", Object.fromEntries(keys.map((key) => [key, Intl.supportedValuesOf(key)]))];
  for (const locale of DATA_LOCALES) {
    yield [`${locale}.plurals`, probePlurals(locale)];
    yield [`${locale}.dates`, probeDates(locale)];
    yield [`${locale}.zones`, probeZoneNames(locale, examples)];
    yield [`${locale}.decimal`, probeDecimals(locale)];
    yield [`${locale}.percent`, probePercent(locale)];
    yield [`${locale}.currency`, probeCurrencies(locale)];
    yield [`${locale}.unit`, probeUnits(locale)];
    yield [`${locale}.phrases`, probePhrases(locale)];
    yield [`${locale}.names`, probeNames(locale)];
  }
}
