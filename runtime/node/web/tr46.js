// Stands in for the package `tr46` in whatwg-url. Its tables would be a third of every snapshot, and the host has them.
import { node } from "../core/host.js";

/** @param {string} domain @returns {string | null} */
export const toASCII = (domain) =>
  /^[\w.-]*$/.test(domain) ? domain.toLowerCase() : node.domainToAscii(domain.toWellFormed()) || null;
