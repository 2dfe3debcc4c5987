// The dotenv format, as `util.parseEnv` and `process.loadEnvFile` read it.

/** A name, then a value in one of three kinds of quotes, which may span lines, or one that ends at a comment. */
const ASSIGNMENT = /^[ \t]*(?:export +)?([^#=\s][^=\n]*?)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|`([^`]*)`|([^#\n]*))/gm;

/** @param {string} text @returns {Record<string, string>} */
export function parseEnv(text) {
  const found = new Map();
  for (const [, name, double, single, backticks, bare] of text.replaceAll("\r", "").matchAll(ASSIGNMENT)) {
    found.set(name, double?.replaceAll("\\n", "\n") ?? single ?? backticks ?? bare.trim());
  }
  return Object.fromEntries([...found.keys()].sort().map((name) => [name, found.get(name)]));
}
