// What a `KeyObject` holds.
import { areEqual, copyOf, encoded, toBuffer } from "./bytes.js";

export class KeyObjectHandle {
  /** @type {Uint8Array} */
  secret;

  /** @param {number} _type @param {import("./bytes.js").Data} data */
  init(_type, data) {
    this.secret = copyOf(data);
  }

  getSymmetricKeySize() {
    return this.secret.length;
  }

  export() {
    return toBuffer(this.secret.slice());
  }

  /** @param {object} target */
  exportJwk(target) {
    return Object.assign(target, { kty: "oct", k: encoded(this.secret, "base64url") });
  }

  /** @param {KeyObjectHandle} other */
  equals(other) {
    return areEqual(this.secret, other.secret);
  }
}

/** @param {KeyObjectHandle | import("./bytes.js").Data} key @returns {Uint8Array} */
export const secretOf = (key) => (key instanceof KeyObjectHandle ? key.secret : copyOf(key));

/** @param {(base: Function) => unknown} define */
const createNativeKeyObjectClass = (define) => define(class NativeKeyObject {});

export const members = { KeyObjectHandle, createNativeKeyObjectClass };
