// Asymmetric keys from and to JSON Web Keys.
import { host } from "../../core/engine.js";
import { coded } from "../../core/errors.js";
import { copyOf, encoded, join, withLength } from "./bytes.js";
import { curveNamed, NIST_CURVES } from "./curves.js";
import { readDer } from "./key-encoding.js";

/** @typedef {import("./key-encoding.js").Key} Key */

/** In the order of PKCS #1. */
const RSA_NUMBERS = ["n", "e", "d", "p", "q", "dp", "dq", "qi"];
const UNCOMPRESSED = Uint8Array.of(4);

/** @param {Uint8Array} bytes */
const toText = (bytes) => encoded(bytes, "base64url");

/** @param {string} message */
export const invalidJwk = (message) => coded("ERR_CRYPTO_INVALID_JWK", message, TypeError);

/** @param {Key} key @returns {object} */
export function writeJwk(key) {
  if (key.kind === "RSA") {
    const numbers = host("crypto.rsa.numbers", key.private ?? key.public);
    const names = RSA_NUMBERS.slice(0, numbers.length);
    const values = key.private ? numbers.slice(1) : numbers;
    return { kty: "RSA", ...Object.fromEntries(names.map((name, at) => [name, toText(values[at])])) };
  }
  const d = key.private && toText(key.private);
  const size = NIST_CURVES[key.kind]?.bytes;
  if (!size) return { crv: key.kind, ...(d && { d }), x: toText(key.public), kty: "OKP" };
  const [x, y] = [key.public.subarray(1, -size), key.public.subarray(-size)].map(toText);
  return { kty: "EC", x, y, crv: key.kind, ...(d && { d }) };
}

/** @param {Record<string, unknown>} jwk @param {string} [curve] @returns {Key} */
export function readJwk(jwk, curve) {
  if (jwk.kty !== "RSA" && jwk.kty !== "EC") throw invalidJwk(`Invalid JWK key type: ${jwk.kty}`);
  const invalid = () => invalidJwk(`Invalid JWK ${jwk.kty} key`);
  /** @param {string} name */
  function number(name) {
    const text = jwk[name];
    if (typeof text !== "string") throw invalid();
    return copyOf(text, "base64");
  }
  const isPrivate = jwk.d !== undefined;
  if (jwk.kty === "RSA") {
    const numbers = isPrivate ? [Uint8Array.of(0), ...RSA_NUMBERS.map(number)] : ["n", "e"].map(number);
    return readDer([isPrivate ? "pkcs1" : "pkcs1-public"], host("crypto.rsa.fromNumbers", ...numbers));
  }
  const kind = curveNamed(curve);
  /** @param {string} name */
  function field(name) {
    const bytes = withLength(number(name), NIST_CURVES[kind].bytes);
    if (!bytes) throw invalid();
    return bytes;
  }
  const point = host("crypto.curve.point", kind, join([UNCOMPRESSED, field("x"), field("y")]));
  if (!point) throw invalid();
  return { kind, public: point, private: isPrivate ? field("d") : undefined };
}
