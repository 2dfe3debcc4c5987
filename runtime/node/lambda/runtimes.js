// When each of Lambda's runtimes gained and lost what a skill can see. A name is a global, a path below one, or a path
// below a module. A test holds these lists to each release of Node.

/** A late release of each runtime but the pinned Node's. */
export const VERSIONS = { 16: "16.20.2", 18: "18.20.8", 20: "20.19.5", 24: "24.11.1" };

/** By the first runtime to have them. */
export const ADDED_IN = {
  18: `
    AbortSignal.any Array.prototype.findLast Array.prototype.findLastIndex Blob BroadcastChannel Buffer.copyBytesFrom
    ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DOMException DecompressionStream FormData Headers
    Intl.supportedValuesOf Performance ReadableByteStreamController ReadableStream ReadableStreamBYOBReader
    ReadableStreamBYOBRequest ReadableStreamDefaultController ReadableStreamDefaultReader Request Response
    TextDecoderStream TextEncoderStream TransformStream TransformStreamDefaultController URL.canParse WritableStream
    WritableStreamDefaultController WritableStreamDefaultWriter fetch node:buffer.File node:buffer.isAscii
    node:buffer.isUtf8 node:crypto.getRandomValues node:crypto.subtle node:events.addAbortListener
    node:events.getMaxListeners node:fs.statfs node:fs.statfsSync node:fs/promises.statfs node:os.availableParallelism
    node:stream.getDefaultHighWaterMark node:stream.isDestroyed node:stream.isWritable
    node:stream.setDefaultHighWaterMark node:util.MIMEParams node:util.MIMEType node:util.aborted
    node:util.transferableAbortController node:util.transferableAbortSignal structuredClone
  `,
  20: `
    Array.prototype.toReversed Array.prototype.toSorted Array.prototype.toSpliced Array.prototype.with
    ArrayBuffer.prototype.maxByteLength ArrayBuffer.prototype.resizable ArrayBuffer.prototype.resize Crypto CryptoKey
    CustomEvent Error.prepareStackTrace File PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver
    PerformanceObserverEntryList PerformanceResourceTiming RegExp.prototype.unicodeSets String.prototype.isWellFormed
    String.prototype.toWellFormed SubtleCrypto URL.parse crypto node:crypto.hash node:fs.openAsBlob
    node:path.matchesGlob node:stream.duplexPair node:timers.promises node:util.parseEnv node:util.styleText
    node:zlib.crc32 process.getBuiltinModule process.loadEnvFile
  `,
  22: `
    Array.fromAsync ArrayBuffer.prototype.detached ArrayBuffer.prototype.transfer
    ArrayBuffer.prototype.transferToFixedLength Iterator Iterator.prototype.drop Iterator.prototype.every
    Iterator.prototype.filter Iterator.prototype.find Iterator.prototype.flatMap Iterator.prototype.forEach
    Iterator.prototype.map Iterator.prototype.reduce Iterator.prototype.some Iterator.prototype.take
    Iterator.prototype.toArray JSON.isRawJSON JSON.rawJSON Map.groupBy Navigator Object.groupBy Promise.withResolvers
    Set.prototype.difference Set.prototype.intersection Set.prototype.isDisjointFrom Set.prototype.isSubsetOf
    Set.prototype.isSupersetOf Set.prototype.symmetricDifference Set.prototype.union WebSocket navigator
    node:assert.Assert node:assert.partialDeepStrictEqual node:fs.glob node:fs.globSync node:fs/promises.glob
    node:http.CloseEvent node:http.MessageEvent node:http.WebSocket node:url.fileURLToPathBuffer node:util.diff
    node:util.getCallSite node:util.getCallSites node:util.getSystemErrorMessage node:util.setTraceSigInt
    node:zlib.ZstdCompress node:zlib.ZstdDecompress node:zlib.createZstdCompress node:zlib.createZstdDecompress
    node:zlib.zstdCompress node:zlib.zstdCompressSync node:zlib.zstdDecompress node:zlib.zstdDecompressSync
  `,
  24: `
    AsyncDisposableStack Atomics.pause CloseEvent DataView.prototype.getFloat16 DataView.prototype.setFloat16
    DisposableStack Error.isError Float16Array Math.f16round Promise.try RegExp.escape SuppressedError URLPattern
    node:crypto.argon2 node:crypto.argon2Sync node:crypto.decapsulate node:crypto.encapsulate node:fs.Utf8Stream
    node:fs.mkdtempDisposableSync node:fs/promises.mkdtempDisposable node:url.URLPattern
  `,
  // The engine has these, and no runtime of Lambda's does.
  Infinity: `
    ArrayBuffer.prototype.immutable ArrayBuffer.prototype.sliceToImmutable ArrayBuffer.prototype.transferToImmutable
    InternalError Iterator.concat Iterator.prototype.chunks Iterator.prototype.includes Iterator.prototype.join
    Iterator.prototype.windows Iterator.zip Iterator.zipKeyed Map.prototype.getOrInsert
    Map.prototype.getOrInsertComputed Math.sumPrecise Uint8Array.fromBase64 Uint8Array.fromHex
    Uint8Array.prototype.setFromBase64 Uint8Array.prototype.setFromHex Uint8Array.prototype.toBase64
    Uint8Array.prototype.toHex WeakMap.prototype.getOrInsert WeakMap.prototype.getOrInsertComputed
  `,
};

/** By the first runtime to lack them. */
export const REMOVED_IN = {
  22: `
    node:crypto.createCipher node:crypto.createDecipher
  `,
  24: `
    node:crypto.Cipher node:crypto.Decipher node:timers.active node:timers.enroll node:timers.unenroll
    node:util.getCallSite node:util.isBoolean node:util.isBuffer node:util.isDate node:util.isError node:util.isFunction
    node:util.isNull node:util.isNullOrUndefined node:util.isNumber node:util.isObject node:util.isPrimitive
    node:util.isRegExp node:util.isString node:util.isSymbol node:util.isUndefined node:util.log
  `,
};
