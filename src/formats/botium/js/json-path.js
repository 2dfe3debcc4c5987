// JSONPath as Botium's scripts write it, where a filter is JavaScript.

const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;

/** @param {unknown} root @param {string} path @returns {any[]} */
exports.query = (root, path) => {
  const invalid = () => new Error(`\`${path}\` is not a valid JSONPath`);
  if (!path) throw invalid();
  let rest = path
    .trim()
    .replace(/^(?=[\w*])/, ".")
    .replace(/^\$/, "");
  /** @type {unknown[]} */
  let values = root === undefined ? [] : [root];
  while (rest) {
    const [step, dots, name] = /^(\.{0,2})(\*|[\w$-]+|(?=\[))/.exec(rest) ?? [];
    if (step === undefined || (name && !dots)) throw invalid();
    rest = rest.slice(step.length);
    const length = name ? 0 : bracketLength(rest);
    const select = selector(name && name !== "*" ? JSON.stringify(name) : name || rest.slice(1, length - 1).trim());
    if (!select) throw invalid();
    values = (dots === ".." ? values.flatMap(withDescendants) : values).flatMap(select);
    rest = rest.slice(length);
  }
  return values;
};

/** @param {unknown} value @returns {any[]} */
const children = (value) =>
  value !== null && typeof value === "object" ? Object.values(value).filter((child) => child !== undefined) : [];

/** @param {unknown} value @returns {unknown[]} */
const withDescendants = (value) => [value, ...children(value).flatMap(withDescendants)];

/** @param {any} value @param {string | number} key */
const member = (value, key) =>
  typeof value === "object" && Object.hasOwn(value ?? {}, key) && value[key] !== undefined ? [value[key]] : [];

/** Up to the bracket that closes the first. One that is never closed holds nothing. @param {string} text */
function bracketLength(text) {
  let depth = 0;
  const characters = text.replace(STRING, (string) => " ".repeat(string.length)).split("");
  return (
    characters.findIndex((character) => (depth += Number(character === "[") - Number(character === "]")) === 0) + 1 || 1
  );
}

/** @param {string} text What stands in brackets. @returns {((value: any) => unknown[]) | undefined} */
function selector(text) {
  if (text === "*") return children;
  if (/^\??\(.*\)$/s.test(text)) {
    const code = text
      .replace(/^\?/, "")
      .replace(new RegExp(`${STRING.source}|@`, "g"), (part) => (part === "@" ? "item" : part));
    const compute = new Function(
      "item",
      `try { return ${code}; } catch (error) { if (!(error instanceof TypeError)) throw error; }`,
    );
    return text.startsWith("?")
      ? (value) => children(value).filter((item) => compute(item))
      : (value) => member(value, compute(value));
  }
  const slice = /^(-?\d+)?:(-?\d+)?(?::([1-9]\d*)?)?$/.exec(text);
  if (slice) {
    const [start, end, stride = 1] = slice.slice(1).map((bound) => (bound === undefined ? undefined : Number(bound)));
    return (value) => (Array.isArray(value) ? value.slice(start, end).filter((_, index) => index % stride === 0) : []);
  }
  const key = new RegExp(`${STRING.source}|-?\\d+`, "g");
  if (!/^k(\s*,\s*k)*$/.test(text.replace(key, "k"))) return undefined;
  const keys = (text.match(key) ?? []).map((written) =>
    /^["']/.test(written) ? written.slice(1, -1).replace(/\\(.)/g, "$1") : written,
  );
  return (value) =>
    keys.flatMap((one) => member(value, Array.isArray(value) && Number(one) < 0 ? value.length + Number(one) : one));
}
