// The binding behind `crypto` and WebCrypto.
import { engine } from "../../core/engine.js";
import { coded } from "../../core/errors.js";
import { bytesOf } from "../buffer.js";
import { tlsMembers } from "../network/secure-context.js";
import { areEqual } from "./bytes.js";
import { getCurves } from "./curves.js";
import * as agreement from "./agreement.js";
import * as certificate from "./certificate.js";
import * as cipher from "./cipher.js";
import * as cipherNames from "./cipher-names.js";
import * as derivation from "./derivation.js";
import * as hash from "./hash.js";
import * as keyGeneration from "./key-generation.js";
import * as keys from "./keys.js";
import * as random from "./random.js";
import * as rsaEncryption from "./rsa-encryption.js";
import * as signature from "./signature.js";

/** @param {any} left @param {any} right */
function timingSafeEqual(left, right) {
  for (const [name, value] of Object.entries({ buf1: left, buf2: right })) {
    if (ArrayBuffer.isView(value) || engine.className(Object(value)).endsWith("ArrayBuffer")) continue;
    const message = `The "${name}" argument must be an instance of ArrayBuffer, Buffer, TypedArray, or DataView.`;
    throw coded("ERR_INVALID_ARG_TYPE", message, TypeError);
  }
  if (left.byteLength !== right.byteLength) {
    throw coded("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", "Input buffers must have the same byte length", RangeError);
  }
  return areEqual(bytesOf(left), bytesOf(right));
}

export const bindings = {
  crypto: () => ({
    ...agreement.members,
    ...certificate.members,
    ...cipher.members,
    ...cipherNames.members,
    ...derivation.members,
    ...hash.members,
    ...keyGeneration.members,
    ...keys.members,
    ...random.members,
    ...rsaEncryption.members,
    ...signature.members,
    ...tlsMembers,
    getCurves,
    getFipsCrypto: () => 0,
    secureHeapUsed() {},
    testFipsCrypto: () => false,
    timingSafeEqual,
  }),
};
