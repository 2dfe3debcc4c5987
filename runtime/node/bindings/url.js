// WHATWG URLs, which the host parses.
import { host } from "../core/engine.js";
import { coded } from "../core/errors.js";

/** In the order of the numbers that Node's library has for them. */
const PARTS = ["protocol", "host", "hostname", "port", "username", "password", "pathname", "search", "hash", "href"];

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  url({ urlComponents }) {
    /** @param {[string, number[]] | undefined} parsed A URL's text, and where its parts lie. */
    function publish(parsed) {
      if (parsed) urlComponents.set(parsed[1]);
      return parsed?.[0];
    }

    /** @param {string} input @param {string | undefined} base @param {boolean} mustBeValid */
    function parse(input, base, mustBeValid) {
      const href = publish(host("url.parse", input, base));
      if (href || !mustBeValid) return href;
      const error = coded("ERR_INVALID_URL", "Invalid URL", TypeError);
      throw Object.assign(error, base === undefined ? { input } : { input, base });
    }

    return {
      parse,
      /** @param {string} input @param {string} [base] */
      canParse: (input, base) => host("url.parse", input, base) !== undefined,
      /** @param {string} href @param {number} part @param {string} value */
      update: (href, part, value) => publish(host("url.update", href, PARTS[part], value)) ?? false,
      /** @param {string} path */
      pathToFileURL(path) {
        const escaped = path.replace(
          /[%\\\t\n\r ?#"^|~[\]]/g,
          (mark) => `%${Buffer.from(mark).toString("hex").toUpperCase()}`,
        );
        return parse(`file://${escaped}`, undefined, true);
      },
      /** @param {string} href @param {...boolean} keeps The fragment, Unicode, the search and the credentials. */
      format: (href, ...keeps) => host("url.format", href, ...keeps),
      getOrigin: (/** @type {string} */ href) =>
        host("url.parse", href, undefined) ? new URL(href).origin : undefined,
      domainToASCII: (/** @type {string} */ domain) => host("url.domainToAscii", domain),
      domainToUnicode: (/** @type {string} */ domain) => host("url.domainToUnicode", domain),
    };
  },
};
