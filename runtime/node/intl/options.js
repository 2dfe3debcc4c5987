// Reads the options of one constructor call, with V8's errors.

import { unsupported } from "./host.js";

export class Options {
  /**
   * @param {string} api The name that messages use, such as `Intl.Collator`.
   * @param {any} values
   */
  constructor(api, values) {
    if (values === null) throw new TypeError(`${api} called on null or undefined`);
    this.api = api;
    this.values = values ?? {};
  }

  /**
   * @param {string} name
   * @param {readonly string[]} [allowed] Any text, if left out.
   * @returns {string | undefined}
   */
  choice(name, allowed) {
    const value = this.values[name];
    if (value === undefined) return undefined;
    const text = `${value}`;
    if (allowed && !allowed.includes(text)) {
      throw new RangeError(`Value ${text} out of range for ${this.api} options property ${name}`);
    }
    return text;
  }

  /** @param {string} name */
  flag(name) {
    const value = this.values[name];
    return value === undefined ? undefined : Boolean(value);
  }

  /**
   * @param {string} name
   * @param {number} least
   * @param {number} most
   */
  integer(name, least, most) {
    const value = this.values[name];
    if (value === undefined) return undefined;
    if (!(+value >= least && +value <= most)) throw new RangeError(`${name} value is out of range.`);
    return Math.floor(value);
  }

  /**
   * Refuses an option unless it is absent or has the one value that is implemented.
   * @param {string} name
   * @param {string} [implemented]
   */
  only(name, implemented) {
    const value = this.choice(name);
    if (value !== undefined && value !== implemented) unsupported(`${this.api} with \`${name}: ${value}\``);
  }
}

export const WIDTHS = ["long", "short", "narrow"];
