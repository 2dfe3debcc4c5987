// What a path can lead to: something of the host's, which is read-only, something in `/tmp`, or a device.
import { host } from "../../core/engine.js";
import { internalBinding } from "../../core/library.js";
import { fail } from "./calls.js";

/** @typedef {"file" | "folder" | "link" | "device" | "pipe"} Kind */

export const [READ, WRITE, SEARCH] = [4, 2, 1];
/** The size of Lambda's `/tmp`, unless a function asks for more. */
export const TMP_BYTES = 512 * 2 ** 20;
export const BLOCK_BYTES = 4096;
/** 2020-01-01, the time of all that was there before the case began. */
const FIXED_TIME = 1_577_836_800_000;
const USUAL_MODES = { file: 0o644, folder: 0o755, link: 0o777, device: 0o666, pipe: 0o666 };
const NO_BYTES = new Uint8Array(0);

export class Inode {
  /** @param {Kind} kind @param {number} size */
  constructor(kind, size) {
    this.kind = kind;
    this.size = size;
    this.mode = USUAL_MODES[kind];
    this.links = kind === "folder" ? 2 : 1;
    this.accessed = this.modified = this.changed = this.born = FIXED_TIME;
    /** Whether it is in `/tmp`. There all belongs to the skill's user, and elsewhere to root. */
    this.isOwn = false;
    this.number = 0;
    /** The real path, for what is the host's. @type {string | undefined} */
    this.hostPath = undefined;
    /** For a folder that is not the host's. @type {Map<string, Inode> | undefined} */
    this.children = undefined;
    /** For a link. @type {string | undefined} */
    this.target = undefined;
    /** A file's content, and then zeros for it to grow into. @type {Uint8Array} */
    this.bytes = NO_BYTES;
    /** @type {{read: (length: number) => Uint8Array, write: (bytes: Uint8Array) => void} | undefined} */
    this.device = undefined;
  }

  /** @param {number} access A sum of `READ`, `WRITE` and `SEARCH`. */
  demand(access) {
    if (access & WRITE && !this.isOwn && !this.device) fail("EROFS");
    const allowed = this.isOwn ? this.mode >> 6 : this.mode;
    if (access & ~allowed) fail("EACCES");
  }

  touch() {
    this.modified = this.changed = host("clock.now");
  }

  /** @param {number} size */
  resize(size) {
    if (size > TMP_BYTES) fail("ENOSPC");
    if (size > this.bytes.length) {
      // Doubling keeps appending linear in time.
      const larger = new Uint8Array(Math.min(Math.max(size, this.bytes.length * 2), TMP_BYTES));
      larger.set(this.bytes);
      this.bytes = larger;
    } else if (size < this.size) {
      this.bytes = this.bytes.slice(0, size);
    }
    this.size = size;
    this.touch();
  }
}

let lastNumber = 1;

/** @param {Kind} kind @param {Partial<Inode>} members */
function numbered(kind, members) {
  return Object.assign(new Inode(kind, kind === "folder" ? BLOCK_BYTES : 0), { number: ++lastNumber }, members);
}

/** Something new for `/tmp`. @param {Kind} kind @param {number} mode */
export function createInode(kind, mode) {
  const inode = numbered(kind, { isOwn: true });
  if (kind !== "link") inode.mode = mode & 0o7777 & ~internalBinding("process_methods").umask();
  if (kind === "folder") inode.children = new Map();
  inode.touch();
  inode.accessed = inode.born = inode.modified;
  return inode;
}

/** @param {string} path Its folder is real. */
export function hostInode(path) {
  const found = host("file.stat", path, true);
  if (!found) return undefined;
  const inode = new Inode(found[0], found[1]);
  inode.hostPath = path;
  if (inode.kind === "link") inode.target = host("file.realPath", path);
  return inode;
}

const discard = () => {};
const empty = () => NO_BYTES;
/** @param {(length: number) => Uint8Array} read */
const source = (read) => numbered("device", { device: { read, write: discard } });
/** @param {(bytes: Uint8Array) => void} write */
const pipe = (write) => numbered("pipe", { device: { read: empty, write } });
const random = (/** @type {number} */ length) => host("random.bytes", length);

/** Descriptors 0, 1 and 2. */
export const STANDARD_STREAMS = [
  pipe(discard),
  pipe((bytes) => host("process.log", false, bytes)),
  pipe((bytes) => host("process.log", true, bytes)),
];

const DEVICES = new Map([
  ["null", source(empty)],
  ["random", source(random)],
  ["stderr", STANDARD_STREAMS[2]],
  ["stdin", STANDARD_STREAMS[0]],
  ["stdout", STANDARD_STREAMS[1]],
  ["urandom", source(random)],
  ["zero", source((length) => new Uint8Array(length))],
]);

export const ROOT = Object.assign(new Inode("folder", BLOCK_BYTES), { hostPath: "/" });

/** The folders of the root that are not the host's. */
export const MOUNTS = new Map([
  ["dev", numbered("folder", { children: DEVICES })],
  ["tmp", numbered("folder", { children: new Map(), isOwn: true, mode: 0o700 })],
]);
