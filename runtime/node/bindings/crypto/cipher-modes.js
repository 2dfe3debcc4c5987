// The state of a cipher between calls, for each mode. Output comes as early as it does from OpenSSL.
import { host } from "../../core/engine.js";
import { areEqual, join, NO_BYTES } from "./bytes.js";
import { opensslError } from "./errors.js";

const BLOCK_BYTES = 16;
const HALF_BLOCK_BYTES = 8;
const WRAP_ROUNDS = 6;

export class Mode {
  hasPadding = true;

  /** @param {string} name @param {Uint8Array} key @param {Uint8Array} iv @param {boolean} isEncrypting */
  constructor(name, key, iv, isEncrypting) {
    this.name = name;
    this.key = key;
    this.iv = iv;
    this.isEncrypting = isEncrypting;
  }

  /** Gives nothing if it cannot take this data. @param {Uint8Array} data @returns {Uint8Array | undefined} */
  update(data) {
    return data;
  }

  /** @returns {Uint8Array} */
  final() {
    return NO_BYTES;
  }
}

/** ECB and CBC. */
export class BlockMode extends Mode {
  /** @type {Uint8Array} */
  #pending = NO_BYTES;

  /** @param {Uint8Array} data */
  update(data) {
    const input = join([this.#pending, data]);
    let kept = input.length % BLOCK_BYTES;
    // The last block may turn out to hold the padding.
    if (kept === 0 && this.hasPadding && !this.isEncrypting) kept = Math.min(input.length, BLOCK_BYTES);
    this.#pending = input.slice(input.length - kept);
    return this.#run(input.subarray(0, input.length - kept));
  }

  final() {
    if (this.hasPadding && this.isEncrypting) {
      const count = BLOCK_BYTES - this.#pending.length;
      return this.#run(join([this.#pending, new Uint8Array(count).fill(count)]));
    }
    if (!this.hasPadding && this.#pending.length === 0) return NO_BYTES;
    if (this.#pending.length !== BLOCK_BYTES) throw opensslError("provider", "wrong final block length");
    const block = this.#run(this.#pending);
    if (!this.hasPadding) return block;
    const count = block.at(-1);
    if (count === 0 || count > BLOCK_BYTES || block.subarray(-count).some((byte) => byte !== count)) {
      throw opensslError("provider", "bad decrypt");
    }
    return block.slice(0, -count);
  }

  /** @param {Uint8Array} blocks @returns {Uint8Array} */
  #run(blocks) {
    if (blocks.length === 0) return NO_BYTES;
    const output = host(`crypto.cipher.${this.name}`, this.key, this.iv, blocks, this.isEncrypting);
    this.iv = (this.isEncrypting ? output : blocks).slice(-BLOCK_BYTES);
    return output;
  }
}

export class CounterMode extends Mode {
  position = 0;

  /** @param {Uint8Array} data @returns {Uint8Array} */
  update(data) {
    const output = host(`crypto.cipher.${this.name}`, this.key, this.iv, data, this.position);
    this.position += data.length;
    return output;
  }
}

/** GCM and ChaCha20-Poly1305. */
export class AuthenticatedMode extends CounterMode {
  /** @type {Uint8Array[]} */
  associated = [];
  /** @type {Uint8Array[]} */
  #ciphertext = [];

  /** @param {Uint8Array} data */
  update(data) {
    const output = super.update(data);
    this.#ciphertext.push(this.isEncrypting ? output.slice() : data);
    return output;
  }

  /** @param {number} length @returns {Uint8Array} */
  tag(length) {
    const parts = [this.key, this.iv, join(this.#ciphertext), join(this.associated)];
    return host(`crypto.cipher.${this.name}.tag`, ...parts).slice(0, length);
  }
}

/** CFB and OFB, in which each block of the stream is the encryption of what came before. */
export class FeedbackMode extends Mode {
  #used = BLOCK_BYTES;

  /** @param {Uint8Array} data */
  update(data) {
    return data.map((byte) => {
      if (this.#used === BLOCK_BYTES) {
        this.iv = host("crypto.cipher.ecb", this.key, "", this.iv, true);
        this.#used = 0;
      }
      const result = byte ^ this.iv[this.#used];
      if (this.name === "cfb") this.iv[this.#used] = this.isEncrypting ? result : byte;
      this.#used++;
      return result;
    });
  }
}

/** The key wrap of RFC 3394. Each update is a whole message. */
export class WrapMode extends Mode {
  /** @param {Uint8Array} data */
  update(data) {
    if (data.length === 0) return NO_BYTES;
    const whole = this.isEncrypting ? join([this.iv, data]) : data;
    const count = whole.length / HALF_BLOCK_BYTES - 1;
    if (!Number.isInteger(count) || count < 2) return undefined;
    const check = whole.subarray(0, HALF_BLOCK_BYTES);
    const view = new DataView(check.buffer, check.byteOffset);
    for (let done = 0; done < WRAP_ROUNDS * count; done++) {
      const step = this.isEncrypting ? done + 1 : WRAP_ROUNDS * count - done;
      const start = (((step - 1) % count) + 1) * HALF_BLOCK_BYTES;
      const half = whole.subarray(start, start + HALF_BLOCK_BYTES);
      if (!this.isEncrypting) view.setUint32(4, view.getUint32(4) ^ step);
      const block = host("crypto.cipher.ecb", this.key, "", join([check, half]), this.isEncrypting);
      check.set(block.subarray(0, HALF_BLOCK_BYTES));
      half.set(block.subarray(HALF_BLOCK_BYTES));
      if (this.isEncrypting) view.setUint32(4, view.getUint32(4) ^ step);
    }
    if (this.isEncrypting) return whole;
    return areEqual(check, this.iv) ? whole.slice(HALF_BLOCK_BYTES) : undefined;
  }
}

const MODES = {
  cbc: BlockMode,
  cfb: FeedbackMode,
  "chacha20-poly1305": AuthenticatedMode,
  ctr: CounterMode,
  ecb: BlockMode,
  gcm: AuthenticatedMode,
  ofb: FeedbackMode,
  wrap: WrapMode,
};

/** @param {string} name @param {Uint8Array} key @param {Uint8Array} iv @param {boolean} isEncrypting @returns {Mode} */
export const startMode = (name, key, iv, isEncrypting) => new MODES[name](name, key, iv, isEncrypting);

/** Runs a whole message through. @param {Mode} mode @param {Uint8Array} data */
export function runWhole(mode, data) {
  const output = mode.update(data);
  if (!output) throw new Error("Cipher job failed");
  return join([output, mode.final()]);
}
