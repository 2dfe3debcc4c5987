// `fs`: the skill's own folder, read-only, and `/tmp` in the instance's memory.
import path from "path";
import { Readable, Writable } from "stream";
import { coded, withLacking } from "../core/errors.js";
import { node } from "../core/host.js";
import { noteEffect } from "../core/purity.js";
import { entropy } from "../core/random.js";
import { TASK } from "../core/stack.js";
import { setImmediate } from "../core/timers.js";
import { adopt } from "./buffer.js";

/** @typedef {string | URL | Buffer} Name */
/** @typedef {any} Options A string that names an encoding, or an object. */

const SCRATCH = "/tmp";
const constants = { F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4 };
const FAULTS = {
  ENOENT: [-2, "no such file or directory"],
  EEXIST: [-17, "file already exists"],
  ENOTDIR: [-20, "not a directory"],
  EISDIR: [-21, "illegal operation on a directory"],
  EROFS: [-30, "read-only file system"],
  ENOTEMPTY: [-39, "directory not empty"],
};

/** A folder is `null`. @type {Map<string, Buffer | null>} */
const scratch = new Map([[SCRATCH, null]]);

/** @param {keyof FAULTS} code @param {string} syscall @param {Name} name @returns {never} */
function fail(code, syscall, name) {
  const [errno, text] = FAULTS[code];
  throw Object.assign(coded(code, `${code}: ${text}, ${syscall} '${name}'`), { errno, syscall, path: String(name) });
}

/** @param {string} file @param {string} folder */
const isWithin = (file, folder) => file === folder || file.startsWith(`${folder}/`);

/** @param {any} name */
function absolute(name) {
  const text =
    name?.protocol === "file:" ? decodeURIComponent(name.pathname) : Buffer.isBuffer(name) ? String(name) : name;
  const file = path.resolve(TASK, text).toWellFormed();
  if (isWithin(file, SCRATCH) || (isWithin(file, TASK) && !isWithin(file, `${TASK}/node_modules`))) noteEffect();
  return file;
}

/** @param {string} file @returns {'file' | 'folder' | null} */
function kindOf(file) {
  if (scratch.has(file)) return scratch.get(file) ? "file" : "folder";
  return isWithin(file, TASK) ? node.kindOf(file) : null;
}

/** @param {Name} name @param {string} syscall */
function existing(name, syscall) {
  const file = absolute(name);
  return kindOf(file) ? file : fail("ENOENT", syscall, name);
}

/** @param {Name} name @param {string} syscall */
function writable(name, syscall) {
  const file = absolute(name);
  if (!isWithin(file, SCRATCH)) fail("EROFS", syscall, name);
  return file === SCRATCH || kindOf(path.dirname(file)) === "folder" ? file : fail("ENOENT", syscall, name);
}

/** @param {Options} options @returns {any} */
const encodingOf = (options) => (typeof options === "string" ? options : options?.encoding);
/** @param {string} file @returns {Buffer} */
const contentOf = (file) => (scratch.has(file) ? Buffer.from(scratch.get(file)) : adopt(node.readBytes(file)));
/** @param {string} folder */
const scratchWithin = (folder) => [...scratch.keys()].filter((file) => isWithin(file, folder));

/** @param {string} file */
function entryOf(file) {
  const kind = kindOf(file);
  return { isFile: () => kind === "file", isDirectory: () => kind === "folder", isSymbolicLink: () => false };
}

const operations = {
  /** @param {Name} name @param {Options} [options] */
  readFile(name, options) {
    const file = existing(name, "open");
    if (kindOf(file) === "folder") fail("EISDIR", "read", name);
    return encodingOf(options) ? contentOf(file).toString(encodingOf(options)) : contentOf(file);
  },

  /** @param {Name} name @param {any} data @param {Options} [options] */
  writeFile(name, data, options) {
    const file = writable(name, "open");
    const flag = options?.flag ?? "w";
    if (kindOf(file) === "folder") fail("EISDIR", "open", name);
    if (flag.includes("x") && kindOf(file)) fail("EEXIST", "open", name);
    const kept = flag.includes("a") && scratch.has(file) ? [scratch.get(file)] : [];
    scratch.set(file, Buffer.concat([...kept, Buffer.from(data, encodingOf(options))]));
  },

  /** @param {Name} name @param {unknown} data @param {Options} [options] */
  appendFile: (name, data, options) => operations.writeFile(name, data, { encoding: encodingOf(options), flag: "a" }),
  /** @param {Name} from @param {Name} to */
  copyFile: (from, to) => operations.writeFile(to, operations.readFile(from)),
  /** @param {Name} name */
  realpath: (name) => existing(name, "realpath"),

  /** @param {Name} name @param {Options} [options] @returns {any[]} */
  readdir(name, options) {
    const folder = existing(name, "scandir");
    if (kindOf(folder) !== "folder") fail("ENOTDIR", "scandir", name);
    const scratched = () =>
      scratchWithin(folder)
        .filter((file) => path.dirname(file) === folder)
        .map((file) => path.basename(file));
    /** @type {string[]} */
    const names = scratch.has(folder) ? scratched().sort() : node.listFolder(folder);
    const parentPath = String(name);
    const entry = (/** @type {string} */ name) => ({
      name,
      parentPath,
      path: parentPath,
      ...entryOf(`${folder}/${name}`),
    });
    const below = (options?.recursive ? names : [])
      .filter((child) => kindOf(`${folder}/${child}`) === "folder")
      .flatMap((child) => {
        const entries = operations.readdir(path.join(parentPath, child), options);
        return options.withFileTypes ? entries : entries.map((rest) => `${child}/${rest}`);
      });
    return [...(options?.withFileTypes ? names.map(entry) : names), ...below];
  },

  /** @param {Name} name @param {Options} [options] */
  stat(name, options) {
    if (options?.throwIfNoEntry === false && !kindOf(absolute(name))) return undefined;
    const file = existing(name, "stat");
    const [size, mode] = kindOf(file) === "file" ? [contentOf(file).length, 0o100644] : [4096, 0o40755];
    const time = new Date(0);
    return { ...entryOf(file), size, mode, atime: time, mtime: time, ctime: time, birthtime: time, mtimeMs: 0 };
  },

  /** @param {Name} name @param {Options} [options] */
  lstat: (name, options) => operations.stat(name, options),

  /** @param {Name} name @param {number} [mode] */
  access(name, mode = 0) {
    existing(name, "access");
    if (mode & constants.W_OK) writable(name, "access");
  },

  /** @param {Name} name @param {Options} [options] */
  mkdir(name, options) {
    const folder = absolute(name);
    if (kindOf(folder) === "folder" && options?.recursive) return;
    if (kindOf(folder)) fail("EEXIST", "mkdir", name);
    if (options?.recursive && isWithin(folder, SCRATCH)) operations.mkdir(path.dirname(folder), options);
    scratch.set(writable(name, "mkdir"), null);
  },

  /** @param {string} prefix */
  mkdtemp(prefix) {
    const name = prefix + adopt(entropy(3)).toString("hex");
    operations.mkdir(name);
    return name;
  },

  /** @param {Name} name @param {Options} [options] */
  rm(name, options) {
    if (options?.force && !kindOf(absolute(name))) return;
    if (kindOf(existing(name, "unlink")) === "folder" && !options?.recursive) fail("EISDIR", "unlink", name);
    for (const file of scratchWithin(writable(name, "unlink"))) if (file !== SCRATCH) scratch.delete(file);
  },

  /** @param {Name} name */
  unlink: (name) => operations.rm(name),

  /** @param {Name} name @param {Options} [options] */
  rmdir(name, options) {
    if (operations.readdir(name).length > 0 && !options?.recursive) fail("ENOTEMPTY", "rmdir", name);
    operations.rm(name, { recursive: true });
  },

  /** @param {Name} from @param {Name} to */
  rename(from, to) {
    const [source, target] = [writable(existing(from, "rename"), "rename"), writable(to, "rename")];
    for (const file of scratchWithin(source)) {
      const content = scratch.get(file);
      scratch.delete(file);
      scratch.set(target + file.slice(source.length), content);
    }
  },
};

const existsSync = (/** @type {Name} */ name) => Boolean(name) && kindOf(absolute(name)) !== null;

/** @type {Record<string, any>} */
const fs = {
  ...constants,
  constants,
  existsSync,
  promises: { constants },
  exists: (/** @type {Name} */ name, /** @type {Function} */ callback) => void setImmediate(callback, existsSync(name)),
  ReadStream: class ReadStream extends Readable {},
  WriteStream: class WriteStream extends Writable {},

  /** @param {Name} name @param {Options} [options] */
  createReadStream(name, options) {
    const read = () =>
      fs.readFile(name, (/** @type {Error} */ error, /** @type {Buffer} */ bytes) => {
        if (error) return void stream.destroy(error);
        stream.push(bytes.subarray(options?.start ?? 0, (options?.end ?? Infinity) + 1));
        stream.push(null);
      });
    const stream = Object.assign(new fs.ReadStream({ read, encoding: encodingOf(options) }), { path: name });
    return stream;
  },

  /** @param {Name} name @param {Options} [options] */
  createWriteStream: (name, options) =>
    new fs.WriteStream({
      construct: (/** @type {Function} */ done) => fs.writeFile(name, "", { flag: options?.flags }, done),
      write: (/** @type {Buffer} */ chunk, /** @type {string} */ _, /** @type {Function} */ done) =>
        fs.appendFile(name, chunk, done),
    }),
};

for (const [name, operation] of Object.entries(/** @type {Record<string, Function>} */ (operations))) {
  fs[`${name}Sync`] = operation;
  fs[name] = (/** @type {any[]} */ ...values) => {
    const callback = values.pop();
    try {
      setImmediate(callback, null, operation(...values));
    } catch (error) {
      setImmediate(callback, error);
    }
  };
  fs.promises[name] = (/** @type {unknown[]} */ ...values) =>
    new Promise((resolve, reject) => {
      fs[name](...values, (/** @type {Error} */ error, /** @type {unknown} */ value) =>
        error ? reject(error) : resolve(value),
      );
    });
}

const LACKING = "chmod chown close cp fstat fsync link open opendir read readlink symlink truncate utimes write";
withLacking("fs.promises", fs.promises, `${LACKING} watch`);
export default withLacking("fs", fs, `${LACKING} ${LACKING.replace(/\w+/g, "$&Sync")} watch watchFile`);
