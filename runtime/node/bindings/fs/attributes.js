// Reads and changes what is known about a file: its mode, its owner and its times.
import { host } from "../../core/engine.js";
import { internalBinding } from "../../core/library.js";
import { fail } from "./calls.js";
import { BLOCK_BYTES, MOUNTS, TMP_BYTES } from "./inodes.js";

/** @typedef {import("./inodes.js").Inode} Inode */

const TYPE_BITS = { file: 0o100000, folder: 0o40000, link: 0o120000, device: 0o20000, pipe: 0o10000 };
const [EXT4, SQUASHFS] = [0xef53, 0x73717368];
const TMP_INODES = 32768;
const UNCHANGED_ID = 2 ** 32 - 1;

/** @param {Inode} inode */
function ownerOf(inode) {
  const { getuid, getgid } = internalBinding("credentials");
  return inode.isOwn ? [getuid(), getgid()] : [0, 0];
}

/** A hash of 48 bits, so that a file has the same number in every case. @param {string} path */
function numberOf(path) {
  let [low, high] = [0x811c9dc5, 0];
  for (let index = 0; index < path.length; index++) {
    low = Math.imul(low ^ path.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ low, 0x5bd1e995);
  }
  return (high >>> 16) * 2 ** 32 + (low >>> 0);
}

/** The fields of `fs.Stats`, in the order in which Node's library reads them. @param {Inode} inode */
export function statFields(inode) {
  const { kind, size, hostPath } = inode;
  const [device, number] = hostPath ? [1, numberOf(hostPath)] : [2, inode.number];
  const sectors = kind === "link" ? 0 : Math.ceil(size / BLOCK_BYTES) * (BLOCK_BYTES / 512);
  const fields = [device, TYPE_BITS[kind] | inode.mode, inode.links, ...ownerOf(inode), 0, BLOCK_BYTES, number];
  fields.push(size, sectors);
  for (const time of [inode.accessed, inode.modified, inode.changed, inode.born]) {
    const seconds = Math.floor(time / 1000);
    fields.push(seconds, Math.round((time - seconds * 1000) * 1000) * 1000);
  }
  return fields;
}

/** The same for `fs.StatFs`. @param {Inode} inode */
export function fileSystemFields(inode) {
  if (!inode.isOwn) return [SQUASHFS, BLOCK_BYTES, 0, 0, 0, 0, 0];
  // A set visits what is added to it meanwhile, and holds a file of several names once.
  const all = new Set([MOUNTS.get("tmp")]);
  let free = TMP_BYTES / BLOCK_BYTES;
  for (const { size, children } of all) {
    free = Math.max(0, free - Math.ceil(size / BLOCK_BYTES));
    children?.forEach((child) => all.add(child));
  }
  return [EXT4, BLOCK_BYTES, TMP_BYTES / BLOCK_BYTES, free, free, TMP_INODES, TMP_INODES - all.size];
}

/** @param {Inode} inode @param {Partial<Inode>} attributes */
function change(inode, attributes) {
  if (!inode.isOwn) fail(inode.device ? "EPERM" : "EROFS");
  Object.assign(inode, attributes, { changed: host("clock.now") });
}

/** @param {Inode} inode @param {number} mode */
export function setMode(inode, mode) {
  change(inode, { mode: mode & 0o7777 });
}

/** In seconds. @param {Inode} inode @param {number} accessed @param {number} modified */
export function setTimes(inode, accessed, modified) {
  change(inode, { accessed: accessed * 1000, modified: modified * 1000 });
}

/** Only root can give a file away. @param {Inode} inode @param {number} user @param {number} group */
export function setOwner(inode, user, group) {
  const owner = ownerOf(inode);
  const isSame = [user, group].every((id, index) => id >>> 0 === UNCHANGED_ID || id === owner[index]);
  if (inode.isOwn && !isSame) fail("EPERM");
  change(inode, {});
}
