// What Node implements in C++, by the names that its library passes to `internalBinding`.
import * as blob from "./blob.js";
import * as buffer from "./buffer.js";
import * as crypto from "./crypto/index.js";
import * as encoding from "./encoding.js";
import * as fs from "./fs/index.js";
import * as messaging from "./messaging.js";
import * as network from "./network/index.js";
import * as process from "./process.js";
import * as scheduling from "./scheduling.js";
import * as stringDecoder from "./string-decoder.js";
import * as url from "./url.js";
import * as util from "./util.js";
import * as vm from "./vm.js";
import * as zlib from "./zlib.js";

const parts = [
  blob,
  buffer,
  crypto,
  encoding,
  fs,
  messaging,
  network,
  process,
  scheduling,
  stringDecoder,
  url,
  util,
  vm,
  zlib,
];

/** @type {import("../core/library.js").Bindings} */
export const bindings = Object.assign({}, ...parts.map((part) => part.bindings));
