import { host } from "../../core/engine.js";
export const bindings = { fs: () => ({ existsSync: (path) => host("file.stat", path) !== undefined, writeBuffer(fd, b, o, l) { host("process.log", fd === 2, b.subarray(o, o + l)); return l; } }) };
