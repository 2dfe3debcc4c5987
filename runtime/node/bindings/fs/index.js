// Node's `fs` and `fs_dir` bindings, on Lambda's file system: all is read-only but `/tmp`, which is in the heap.
import { coded, lacking, unsupported } from "../../core/errors.js";
import { requireBuiltin } from "../../core/library.js";
import { fileSystemFields, setMode, setOwner, setTimes, statFields } from "./attributes.js";
import { FSReqCallback, Failure, attempt, bufferOf, encoded, fail, kUsePromises, perform, textOf } from "./calls.js";
import { cpSyncCheckPaths, cpSyncCopyDir, cpSyncOverrideFile } from "./copy.js";
import { close, copyFile, open, openFile, opened } from "./descriptors.js";
import * as entries from "./entries.js";
import { find, list, realPath } from "./paths.js";

/** @typedef {import("./calls.js").Path} Path */
/** @typedef {import("./descriptors.js").OpenFile} OpenFile */
/** @typedef {import("./inodes.js").Inode} Inode */
/** @typedef {Record<string, (...values: any[]) => unknown>} Functions Node's library documents their parameters. */

const ENTRY_TYPES = { file: 1, folder: 2, link: 3, pipe: 4, device: 6 };

/** @param {ArrayBufferView} view @param {number} [offset] @param {number} [length] */
function bytesIn(view, offset, length) {
  return new Uint8Array(view.buffer, view.byteOffset + (offset ?? 0), length ?? view.byteLength - (offset ?? 0));
}

/** The mode of `access` or `copyFile`, which Node checks in its binding. @param {any} mode */
function checkedMode(mode) {
  if (mode === undefined || mode === null) return 0;
  if (typeof mode !== "number") throw coded("ERR_INVALID_ARG_TYPE", "mode must be int32 or null/undefined", TypeError);
  if (!Number.isFinite(mode)) throw coded("ERR_OUT_OF_RANGE", "mode is out of range", RangeError);
  const whole = mode | 0;
  if (whole >= 0 && whole <= 7) return whole;
  throw coded("ERR_OUT_OF_RANGE", "mode is out of range: >= 0 && <= 7", RangeError);
}

class FileHandle {
  /** @param {number} fd */
  constructor(fd) {
    this.fd = fd;
  }

  getAsyncId() {
    return 0;
  }

  close() {
    return perform(kUsePromises, { syscall: "close" }, () => close(this.releaseFD()));
  }

  releaseFD() {
    const { fd } = this;
    this.fd = -1;
    return fd;
  }
}

class DirHandle {
  /** @param {Path} path */
  constructor(path) {
    const { names, inodeOf } = list(path);
    this.unread = names.map((name) => ({ name, type: ENTRY_TYPES[inodeOf(name).kind] }));
  }

  /** @param {string} encoding @param {number} count @param {unknown} request */
  read(encoding, count, request) {
    return perform(request, { syscall: "readdir" }, () => {
      if (this.unread.length === 0) return null;
      return this.unread.splice(0, count).flatMap(({ name, type }) => [encoded(name, encoding), type]);
    });
  }

  /** @param {unknown} request */
  close(request) {
    return perform(request, { syscall: "closedir" }, () => void (this.unread = []));
  }
}

/** @param {unknown} request @param {any} context Where `writeSync` looks for a failure. @param {() => number} work */
function write(request, context, work) {
  if (!context) return perform(request, { syscall: "write" }, work);
  const outcome = attempt(work);
  if (!(outcome instanceof Failure)) return outcome;
  Object.assign(context, { errno: outcome.errno, syscall: "write" });
  return outcome.errno;
}

/** @param {Path} path @param {number} flags @param {number} mode @returns {OpenFile} */
function openNow(path, flags, mode) {
  return perform(undefined, { syscall: "open", path }, () => openFile(path, flags, mode));
}

/** @type {Functions} */
const contents = {
  open: (path, flags, mode, request) => perform(request, { syscall: "open", path }, () => open(path, flags, mode)),
  openFileHandle: (path, flags, mode, request) =>
    perform(request, { syscall: "open", path }, () => new FileHandle(open(path, flags, mode))),
  close: (fd, request) => perform(request, { syscall: "close" }, () => close(fd)),
  fsync: (fd, request) => perform(request, { syscall: "fsync" }, () => opened(fd).sync()),
  fdatasync: (fd, request) => perform(request, { syscall: "fdatasync" }, () => opened(fd).sync()),
  ftruncate: (fd, size, request) => perform(request, { syscall: "ftruncate" }, () => opened(fd).truncate(size)),
  copyFile: (path, dest, mode, request) =>
    perform(request, { syscall: "copyfile", path, dest }, () => copyFile(path, dest, checkedMode(mode))),

  read: (fd, view, offset, length, position, request) =>
    perform(request, { syscall: "read" }, () => {
      const bytes = opened(fd).read(length, position);
      bytesIn(view, offset, length).set(bytes);
      return bytes.length;
    }),

  readBuffers: (fd, views, position, request) =>
    perform(request, { syscall: "read" }, () => {
      let total = 0;
      for (const view of views) {
        const bytes = opened(fd).read(view.byteLength, position === null || position < 0 ? null : position + total);
        bytesIn(view).set(bytes);
        total += bytes.length;
      }
      return total;
    }),

  readFileUtf8(source, flags) {
    const file = typeof source === "number" ? undefined : openNow(source, flags, 0o666);
    return perform(undefined, { syscall: "read" }, () => {
      const from = file ?? opened(source);
      const bytes = from.read(from.inode.device ? 1 : from.inode.size);
      if (from.inode.device && bytes.length > 0) unsupported("reading all of a device that never ends");
      return bufferOf(bytes).toString();
    });
  },

  writeBuffer: (fd, view, offset, length, position, request, context) =>
    write(request, context, () => opened(fd).write(bytesIn(view, offset, length), position)),

  writeString: (fd, text, position, encoding, request, context) =>
    write(request, context, () => opened(fd).write(bufferOf(text, encoding), position)),

  writeBuffers: (fd, views, position, request) =>
    write(request, undefined, () => {
      const parts = views.map((/** @type {ArrayBufferView} */ view) => bytesIn(view));
      return opened(fd).write(requireBuiltin("buffer").Buffer.concat(parts), position);
    }),

  writeFileUtf8(target, text, flags, mode) {
    const file = typeof target === "number" ? undefined : openNow(target, flags, mode);
    write(undefined, undefined, () => (file ?? opened(target)).write(bufferOf(text)));
  },
};

/** @type {Functions} */
const names = {
  existsSync: (path) => !(attempt(() => find(path)) instanceof Failure),
  access: (path, mode, request) =>
    perform(request, { syscall: "access", path }, () => {
      const access = checkedMode(mode);
      find(path).demand(access);
    }),

  internalModuleStat(path) {
    const found = attempt(() => find(path));
    return found instanceof Failure ? found.errno : Number(found.kind === "folder");
  },

  readdir: (path, encoding, withTypes, request) =>
    perform(request, { syscall: "scandir", path }, () => {
      const { names, inodeOf } = list(path);
      const shown = names.map((name) => encoded(name, encoding));
      return withTypes ? [shown, names.map((name) => ENTRY_TYPES[inodeOf(name).kind])] : shown;
    }),

  realpath: (path, encoding, request) =>
    perform(request, { syscall: "realpath", path }, () => encoded(realPath(path), encoding)),
  readlink: (path, encoding, request) =>
    perform(request, { syscall: "readlink", path }, () => {
      return encoded(find(path, false).target ?? fail("EINVAL"), encoding);
    }),

  mkdir(path, mode, isRecursive, request) {
    const call = { syscall: "mkdir", path };
    if (!isRecursive) return perform(request, call, () => entries.makeFolder(path, mode));
    // Only the asynchronous forms name the folder at which they stopped.
    const onTry = (/** @type {string} */ folder) => void (call.path = request ? folder : path);
    return perform(request, call, () => entries.makeFolders(textOf(path), mode, onTry));
  },

  mkdtemp(prefix, encoding, request) {
    const call = { syscall: "mkdtemp", path: `${textOf(prefix)}XXXXXX` };
    return perform(request, call, () => encoded(entries.makeTemporaryFolder(textOf(prefix)), encoding));
  },

  rmdir: (path, request) => perform(request, { syscall: "rmdir", path }, () => entries.removeFolder(path)),
  unlink: (path, request) => perform(request, { syscall: "unlink", path }, () => entries.removeFile(path)),
  rename: (path, dest, request) =>
    perform(request, { syscall: "rename", path, dest }, () => entries.rename(path, dest)),
  link: (path, dest, request) =>
    perform(request, { syscall: "link", path, dest }, () => entries.makeHardLink(path, dest)),
  symlink: (path, dest, _windowsType, request) =>
    perform(request, { syscall: "symlink", path, dest }, () => entries.makeSymbolicLink(path, dest)),
};

/** @type {Functions} */
const changes = {
  chmod: (path, mode, request) => perform(request, { syscall: "chmod", path }, () => setMode(find(path), mode)),
  fchmod: (fd, mode, request) => perform(request, { syscall: "fchmod" }, () => setMode(opened(fd).inode, mode)),
  chown: (path, user, group, request) =>
    perform(request, { syscall: "chown", path }, () => setOwner(find(path), user, group)),
  lchown: (path, user, group, request) =>
    perform(request, { syscall: "lchown", path }, () => setOwner(find(path, false), user, group)),
  fchown: (fd, user, group, request) =>
    perform(request, { syscall: "fchown" }, () => setOwner(opened(fd).inode, user, group)),
  utimes: (path, accessed, modified, request) =>
    perform(request, { syscall: "utime", path }, () => setTimes(find(path), accessed, modified)),
  lutimes: (path, accessed, modified, request) =>
    perform(request, { syscall: "lutime", path }, () => setTimes(find(path, false), accessed, modified)),
  futimes: (fd, accessed, modified, request) =>
    perform(request, { syscall: "futime" }, () => setTimes(opened(fd).inode, accessed, modified)),
};

/** @param {Float64Array} statValues Where `fs.realpath` expects to find the latest result. @returns {Functions} */
function statFunctions(statValues) {
  /** @param {number[]} fields @param {boolean} isBig */
  const packed = (fields, isBig) => (isBig ? BigInt64Array.from(fields, BigInt) : new Float64Array(fields));

  /** @param {Inode} inode @param {boolean} isBig */
  function stats(inode, isBig) {
    const fields = statFields(inode);
    statValues.set(fields);
    return packed(fields, isBig);
  }

  /** @param {string} syscall @returns {Functions[string]} */
  const byPath = (syscall) => (path, isBig, request, throwsIfMissing) =>
    perform(request, { syscall, path }, () => {
      const found = attempt(() => find(path, syscall === "stat"));
      if (!(found instanceof Failure)) return stats(found, isBig);
      const isMissing = found.code === "ENOENT" || (found.code === "ENOTDIR" && syscall === "stat");
      if (isMissing && throwsIfMissing === false) return undefined;
      throw found;
    });

  return {
    stat: byPath("stat"),
    lstat: byPath("lstat"),
    fstat: (fd, isBig, request) => perform(request, { syscall: "fstat" }, () => stats(opened(fd).inode, isBig)),
    statfs: (path, isBig, request) =>
      perform(request, { syscall: "statfs", path }, () => packed(fileSystemFields(find(path)), isBig)),
  };
}

/** @type {import("../../core/library.js").Bindings} */
export const bindings = {
  fs: ({ statValues }) => ({
    ...contents,
    ...names,
    ...changes,
    ...statFunctions(statValues),
    cpSyncCheckPaths,
    cpSyncCopyDir,
    cpSyncOverrideFile,
    FSReqCallback,
    FileHandle,
    kUsePromises,
    StatWatcher: lacking("fs.watchFile"),
  }),
  fs_dir: () => ({
    /** @param {Path} path @param {string} _encoding @param {unknown} request */
    opendir: (path, _encoding, request) => perform(request, { syscall: "opendir", path }, () => new DirHandle(path)),
    /** @param {Path} path */
    opendirSync: (path) => perform(undefined, { syscall: "opendir" }, () => new DirHandle(path)),
  }),
  fs_event_wrap: () => ({ FSEvent: lacking("fs.watch") }),
};
