// New keys, which follow the case's seed.
import { host } from "../../core/engine.js";
import { unsupported } from "../../core/errors.js";
import { curveNamed } from "./curves.js";
import { jobClass } from "./job.js";
import { JWK, readDer } from "./key-encoding.js";
import { KeyObjectHandle } from "./keys.js";
import { fillRandomly, seed } from "./random.js";

/** @typedef {import("./key-encoding.js").Key} Key */

const RSA_PSS_VARIANT = 1;
const NAMED_CURVE = 1;
/** By OpenSSL's number. */
const OTHER_CURVES = { 1034: "X25519", 1035: "X448", 1087: "Ed25519", 1088: "Ed448" };

/** @param {string} kind @returns {Key} */
export function generateOnCurve(kind) {
  const secret = host("crypto.curve.generate", kind, seed());
  return { kind, public: host("crypto.curve.publicKey", kind, secret), private: secret };
}

/** @param {Key} key @param {any[]} encoding The format and type of the public half, then all about the private. */
function encodePair(key, encoding) {
  return [encodeHalf({ kind: key.kind, public: key.public }, encoding.slice(0, 2)), encodeHalf(key, encoding.slice(2))];
}

/** @param {Key} key @param {any[]} encoding */
function encodeHalf(key, [format, type, cipher, passphrase]) {
  const handle = new KeyObjectHandle({ key });
  if (format === undefined) return handle;
  return format === JWK ? handle.exportJwk({}) : handle.export(format, type, cipher, passphrase);
}

const RsaKeyPairGenJob = jobClass((variant, bits, exponent, ...encoding) => {
  if (variant === RSA_PSS_VARIANT) unsupported("a key of the type `rsa-pss`");
  return () => encodePair(readDer(["pkcs1"], host("crypto.rsa.generate", seed(), bits, exponent)), encoding);
});

const EcKeyPairGenJob = jobClass((curve, curveEncoding, ...encoding) => {
  const kind = curveNamed(curve);
  if (curveEncoding !== NAMED_CURVE) unsupported("a key that does not name its curve");
  return () => encodePair(generateOnCurve(kind), encoding);
});

const NidKeyPairGenJob = jobClass((number, ...encoding) => {
  return () => encodePair(generateOnCurve(OTHER_CURVES[number]), encoding);
});

const SecretKeyGenJob = jobClass((bits) => {
  return () => new KeyObjectHandle({ secret: fillRandomly(new Uint8Array(Math.floor(bits / 8))) });
});

export const members = { EcKeyPairGenJob, NidKeyPairGenJob, RsaKeyPairGenJob, SecretKeyGenJob };
