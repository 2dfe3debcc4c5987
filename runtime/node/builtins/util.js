// `util`: the `util` package, with Node's own `inspect` and what has been added since.
import inspection from "node-inspect-extracted";
import util from "util";
import { withLacking } from "../core/errors.js";
import { TextDecoder, TextEncoder } from "../web/encoding.js";

export const { format, formatWithOptions, inspect, stripVTControlCharacters } = inspection;
const CUSTOM = Symbol.for("nodejs.util.promisify.custom");

/** @param {Function} original */
const promisify = (original) => original?.[CUSTOM] ?? util.promisify(original);
promisify.custom = CUSTOM;

export default withLacking(
  "util",
  {
    ...util,
    TextDecoder,
    TextEncoder,
    format,
    formatWithOptions,
    inspect,
    promisify,
    stripVTControlCharacters,
    debuglog: () => Object.assign(() => {}, { enabled: false }),
    deprecate: (/** @type {Function} */ original) => original,
    toUSVString: (/** @type {unknown} */ text) => String(text).toWellFormed(),
  },
  "getSystemErrorName MIMEType parseArgs parseEnv styleText",
);
