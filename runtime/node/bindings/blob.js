// The bytes behind a `Blob`.
import { requireBuiltin } from "../core/library.js";
import { bytesOf } from "./buffer.js";

const [ENDED, CONTINUES] = [0, 1];

class BlobData {
  /** @param {Uint8Array[]} chunks A stream of the blob gives one at a time. */
  constructor(chunks) {
    this.chunks = chunks.filter((chunk) => chunk.length > 0);
  }

  /** @param {number} start @param {number} end */
  slice(start, end) {
    let offset = 0;
    const parts = this.chunks.map((chunk) => {
      const part = chunk.subarray(Math.max(start - offset, 0), Math.max(end - offset, 0));
      offset += chunk.length;
      return part;
    });
    return new BlobData(parts);
  }

  getReader() {
    let next = 0;
    return {
      /** @param {(status: number, bytes?: ArrayBuffer) => void} deliver */
      pull: (deliver) => {
        const chunk = this.chunks[next++];
        if (chunk) deliver(CONTINUES, chunk.slice().buffer);
        else deliver(ENDED);
      },
    };
  }
}

/** @param {(BlobData | ArrayBufferView)[]} sources */
function createBlob(sources) {
  return new BlobData(sources.flatMap((source) => (source instanceof BlobData ? source.chunks : [bytesOf(source)])));
}

/** What `URL.createObjectURL` has named. @type {Map<string, unknown[]>} */
const named = new Map();

/** @type {import("../core/library.js").Bindings} */
export const bindings = {
  blob: () => ({
    createBlob,
    /** @param {string} path */
    createBlobFromFilePath(path) {
      const content = requireBuiltin("fs").readFileSync(path);
      return { blob: createBlob([content]), size: content.length };
    },
    concat: (/** @type {ArrayBuffer[]} */ parts) =>
      new Uint8Array(Buffer.concat(parts.map((part) => bytesOf(part)))).buffer,
    /** @param {string} id @param {...unknown} blob */
    storeDataObject: (id, ...blob) => named.set(id, blob),
    getDataObject: (/** @type {string} */ id) => named.get(id),
    revokeObjectURL: (/** @type {string} */ url) => named.delete(url.replace("blob:nodedata:", "")),
  }),
};
