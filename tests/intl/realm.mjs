// Runs the same source text on Node's `Intl` and on ours, in a context from which Node's was removed.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import { buildSync } from "esbuild";
import { parseOffset } from "../../runtime/node/intl/probes/zones.js";

process.env.TZ = "UTC";

export const ALIASES = ["UTC", "Etc/UTC", "GMT", "Asia/Kolkata", "Europe/Kyiv", "US/Eastern", "EST", "Etc/GMT+5"];
export const ZONES = [...Intl.supportedValuesOf("timeZone"), ...ALIASES];

/** The source of a function that turns an expression into its result or its error, as JSON. */
export const EVALUATE = `(source) => {
  try {
    return JSON.stringify((0, eval)(source), (key, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value);
  } catch (error) {
    return error.name + ": " + error.message;
  }
}`;

export function bundle(path, globalName) {
  const entry = fileURLToPath(new URL(path, import.meta.url));
  return buildSync({ entryPoints: [entry], bundle: true, write: false, globalName }).outputFiles[0].text;
}

export function nativeRealm() {
  const context = vm.createContext();
  return { context, evaluate: vm.runInContext(EVALUATE, context) };
}

/** `calls` lists what the host was asked for. */
export function sandboxRealm(directory) {
  const realm = nativeRealm();
  const calls = [];
  const files = new Set(readdirSync(directory));
  const host = {
    readData: (name) => (files.has(name) ? readFileSync(join(directory, name), "utf8") : undefined),
    zone: (name) => SPELLINGS.get(name.toLowerCase()),
    zoneOffset,
    unsupported(what) {
      throw Object.assign(new Error(what), { name: "unsupported" });
    },
  };
  const recorded = Object.entries(host).map(([name, method]) => [
    name,
    (...values) => (calls.push(`${name} ${values[0]}`), method(...values)),
  ]);
  const install = vm.runInContext(
    `delete globalThis.Intl;
    for (const { prototype } of [Date, Number, BigInt, String, Array]) {
      for (const name of Object.getOwnPropertyNames(prototype)) if (/locale/i.test(name)) delete prototype[name];
    }
    ${bundle("../../runtime/node/intl/index.js", "ours")}
    (host) => ours.install(globalThis, host)`,
    realm.context,
  );
  install(Object.fromEntries(recorded));
  return { ...realm, calls };
}

const SPELLINGS = new Map([...ZONES, "Iceland"].map((zone) => [zone.toLowerCase(), zone]));
const offsetFormats = new Map();

export function zoneOffset(timeZone, time) {
  if (!offsetFormats.has(timeZone)) {
    offsetFormats.set(timeZone, new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }));
  }
  return parseOffset(offsetFormats.get(timeZone).format(time).split("GMT")[1]);
}
