// Everything that comes from outside: the zone database, the data files and the way to refuse.

/**
 * @typedef {object} Host
 * @property {(name: string) => string | undefined} readData A file that `writeData` wrote.
 * @property {(name: string) => string | undefined} zone An IANA zone's spelling, found in any case.
 * @property {(name: string, epochMs: number) => number} zoneOffset Seconds east of UTC.
 * @property {() => string} [localZone] The zone of the process, if it may be another than UTC.
 * @property {(what: string) => never} unsupported Fails the case.
 */

/** @type {Host} */
export let host;

/** @param {Host} provider */
export function connect(provider) {
  host = provider;
}

/**
 * @param {string} what
 * @returns {never}
 */
export function unsupported(what) {
  return host.unsupported(what);
}

/**
 * The value under `key` in a data file, or undefined. Callers share it, and must not change it.
 * @param {string} file
 * @param {string} key
 * @returns {any}
 */
export function lookUp(file, key) {
  let table = tables.get(file);
  if (!table) {
    const text = host.readData(file) ?? unsupported(`Intl without its data file \`${file}\``);
    tables.set(file, (table = { text, values: new Map() }));
  }
  if (!table.values.has(key)) table.values.set(key, search(table.text, key));
  return table.values.get(key);
}

/** @type {Map<string, {text: string, values: Map<string, unknown>}>} */
const tables = new Map();

/**
 * A file is sorted lines of key, tab and JSON, so that a fresh instance parses only what it uses.
 * @param {string} text
 * @param {string} key
 * @returns {unknown}
 */
function search(text, key) {
  let low = 0;
  let high = text.length;
  while (low < high) {
    const start = text.lastIndexOf("\n", ((low + high) >> 1) - 1) + 1;
    const tab = text.indexOf("\t", start);
    const found = text.slice(start, tab);
    if (key < found) {
      high = start;
      continue;
    }
    const end = text.indexOf("\n", tab);
    if (key === found) return JSON.parse(text.slice(tab + 1, end));
    low = end + 1;
  }
  return undefined;
}
