// The names that OpenSSL has for elliptic curves.
import { coded, unsupported } from "../../core/errors.js";

/** By the name in a JSON Web Key, which the host uses too. @type {Record<string, {name: string, bytes: number}>} */
export const NIST_CURVES = {
  "P-256": { name: "prime256v1", bytes: 32 },
  "P-384": { name: "secp384r1", bytes: 48 },
  "P-521": { name: "secp521r1", bytes: 66 },
};

/** Those that Node has and the sandbox lacks: each prefix, with its endings. */
const LACKING = {
  "Oakley-EC2N-": "3 4",
  SM: "2",
  brainpoolP: "160r1 160t1 192r1 192t1 224r1 224t1 256r1 256t1 320r1 320t1 384r1 384t1 512r1 512t1",
  c2pnb: "163v1 163v2 163v3 176v1 208w1 272w1 304w1 368w1",
  c2tnb: "191v1 191v2 191v3 239v1 239v2 239v3 359v1 431r1",
  prime: "192v1 192v2 192v3 239v1 239v2 239v3",
  secp: "112r1 112r2 128r1 128r2 160k1 160r1 160r2 192k1 224k1 224r1 256k1",
  sect: "113r1 113r2 131r1 131r2 163k1 163r1 163r2 193r1 193r2 233k1 233r1 239k1 283k1 283r1 409k1 409r1 571k1 571r1",
  "wap-wsg-idm-ecid-wtls": "1 3 4 5 6 7 8 9 10 11 12",
};

export function getCurves() {
  const lacking = Object.entries(LACKING).flatMap(([prefix, ends]) => ends.split(" ").map((end) => prefix + end));
  return [...Object.values(NIST_CURVES).map(({ name }) => name), ...lacking];
}

export const invalidCurve = () => coded("ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name", TypeError);

/** The host's name for it. @param {string} spelling */
export function curveNamed(spelling) {
  const kind = Object.keys(NIST_CURVES).find((kind) => [kind, NIST_CURVES[kind].name].includes(spelling));
  if (kind) return kind;
  if (getCurves().includes(spelling) || /^[BKP]-\d{3}$/.test(spelling)) unsupported(`the curve \`${spelling}\``);
  throw invalidCurve();
}
