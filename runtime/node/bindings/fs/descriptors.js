// Open files, by their numbers.
import { host } from "../../core/engine.js";
import { requireBuiltin } from "../../core/library.js";
import { fail } from "./calls.js";
import { attach } from "./entries.js";
import { READ, STANDARD_STREAMS, WRITE, createInode } from "./inodes.js";
import { find, locate, occupant } from "./paths.js";

/** @typedef {import("./calls.js").Path} Path */
/** @typedef {import("./inodes.js").Inode} Inode */
/** Anything but a number from 0 up means the file's own position. @typedef {unknown} Position */

const [O_RDONLY, O_WRONLY, O_ACCMODE] = [0, 1, 3];
const [O_CREAT, O_EXCL, O_TRUNC, O_APPEND] = [0o100, 0o200, 0o1000, 0o2000];
const [O_DIRECTORY, O_NOFOLLOW] = [0o200000, 0o400000];
const COPYFILE_EXCL = 1;
const COPYFILE_FICLONE_FORCE = 4;
/** Node itself holds those below. */
const FIRST_FREE = 17;
/** Lambda's quota. */
const MOST_DESCRIPTORS = 1024;

export class OpenFile {
  /** @param {Inode} inode @param {number} flags */
  constructor(inode, flags) {
    this.inode = inode;
    this.canRead = (flags & O_ACCMODE) !== O_WRONLY;
    this.canWrite = (flags & O_ACCMODE) !== O_RDONLY;
    this.appends = (flags & O_APPEND) !== 0;
    this.position = 0;
  }

  /** The bytes are the file's own, and not a copy. @param {number} length @param {Position} [position] */
  read(length, position) {
    const { inode } = this;
    if (inode.kind === "pipe" && isGiven(position)) fail("ESPIPE");
    if (!this.canRead) fail("EBADF");
    if (inode.kind === "folder") fail("EISDIR");
    if (inode.device) return inode.device.read(length);
    const start = isGiven(position) ? Number(position) : this.position;
    const bytes = inode.bytes.subarray(start, Math.min(start + length, inode.size));
    if (!isGiven(position)) this.position += bytes.length;
    return bytes;
  }

  /** @param {Uint8Array} bytes @param {Position} [position] */
  write(bytes, position) {
    const { inode } = this;
    if (inode.kind === "pipe" && isGiven(position)) fail("ESPIPE");
    if (!this.canWrite) fail("EBADF");
    if (bytes.length === 0) return 0;
    if (inode.device) {
      inode.device.write(bytes);
      return bytes.length;
    }
    let start = isGiven(position) ? Number(position) : this.position;
    if (this.appends) start = inode.size;
    inode.resize(Math.max(inode.size, start + bytes.length));
    inode.bytes.set(bytes, start);
    if (!isGiven(position)) this.position = start + bytes.length;
    return bytes.length;
  }

  /** @param {number} size */
  truncate(size) {
    if (!this.canWrite || this.inode.kind !== "file") fail("EINVAL");
    this.inode.resize(size);
  }

  /** There is no disk to wait for. */
  sync() {
    if (this.inode.device) fail("EINVAL");
  }
}

/** @param {any} position */
const isGiven = (position) => (Number.isSafeInteger(position) || typeof position === "bigint") && position >= 0;

/** @type {(OpenFile | undefined)[]} */
const table = STANDARD_STREAMS.map((inode, number) => new OpenFile(inode, number === 0 ? O_RDONLY : O_WRONLY));

/** @param {Path} path @param {number} flags @param {number} mode */
export function openFile(path, flags, mode) {
  const follows = !(flags & O_NOFOLLOW);
  let inode;
  if (flags & O_CREAT) {
    const place = locate(path, follows && !(flags & O_EXCL));
    if (place.mustBeFolder) fail("EISDIR");
    if (!place.inode) {
      place.folder.demand(WRITE);
      return new OpenFile(attach(place, createInode("file", mode)), flags);
    }
    if (flags & O_EXCL) fail("EEXIST");
    inode = occupant(place);
  } else {
    inode = find(path, follows);
  }

  const file = new OpenFile(inode, flags);
  const writes = file.canWrite || flags & O_TRUNC;
  if (flags & O_DIRECTORY && inode.kind !== "folder") fail("ENOTDIR");
  if (inode.kind === "link") fail("ELOOP");
  if (inode.kind === "folder" && (writes || flags & O_CREAT)) fail("EISDIR");
  inode.demand((file.canRead ? READ : 0) | (writes ? WRITE : 0));
  if (inode.kind === "file" && flags & O_TRUNC) inode.resize(0);
  if (inode.kind === "file" && inode.hostPath) inode.bytes = host("file.read", inode.hostPath) ?? fail("EIO");
  return file;
}

/** @param {Path} path @param {number} flags @param {number} mode */
export function open(path, flags, mode) {
  let number = FIRST_FREE;
  while (table[number]) number++;
  if (number >= MOST_DESCRIPTORS) fail("EMFILE");
  table[number] = openFile(path, flags, mode);
  return number;
}

/** @param {number} number */
export function opened(number) {
  const file = typeof number === "number" && table[number];
  if (file) return file;
  // Node leaves it to the binding to check that this is a descriptor at all.
  requireBuiltin("internal/fs/utils").getValidatedFd(number);
  return fail("EBADF");
}

/** @param {number} number */
export function close(number) {
  opened(number);
  table[number] = undefined;
}

/** @param {Path} from @param {Path} to @param {number} how */
export function copyFile(from, to, how) {
  const source = openFile(from, O_RDONLY, 0);
  const { inode } = source;
  // Before the copy is made, since libuv removes one that it cannot finish.
  if (inode.kind === "folder") fail("EISDIR");
  if (how & COPYFILE_FICLONE_FORCE) fail("ENOTSUP");
  const copy = openFile(to, O_WRONLY | O_CREAT | (how & COPYFILE_EXCL ? O_EXCL : 0), inode.mode);
  if (copy.inode === inode) return;
  copy.truncate(0);
  copy.inode.mode = inode.mode;
  copy.write(source.read(inode.size));
}
