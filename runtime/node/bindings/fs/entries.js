// Makes, moves and removes the names in folders. Where several errors apply, the order of the checks is Linux's.
import { host } from "../../core/engine.js";
import { Failure, attempt, bufferOf, fail, textOf } from "./calls.js";
import { WRITE, createInode } from "./inodes.js";
import { find, locate, occupant } from "./paths.js";

/** @typedef {import("./calls.js").Path} Path */
/** @typedef {import("./inodes.js").Inode} Inode */
/** @typedef {import("./paths.js").Place} Place */

const NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

/** @param {Place} place @param {Inode} inode */
export function attach({ folder, name }, inode) {
  folder.children.set(name, inode);
  if (inode.kind === "folder") folder.links++;
  folder.touch();
  return inode;
}

/** @param {Place} place */
function detach({ folder, name, inode }) {
  folder.children.delete(name);
  if (inode.kind === "folder") folder.links--;
  folder.touch();
}

/** @param {Place} place */
function remove(place) {
  detach(place);
  place.inode.links = place.inode.kind === "folder" ? 0 : place.inode.links - 1;
}

/** A place where something can be made. @param {Path} path @param {boolean} isForFolder */
function vacancy(path, isForFolder) {
  const place = locate(path, false);
  if (place.inode) fail("EEXIST");
  if (place.mustBeFolder && !isForFolder) fail("ENOENT");
  place.folder.demand(WRITE);
  return place;
}

/** @param {Path} path @param {number} mode */
export function makeFolder(path, mode) {
  attach(vacancy(path, true), createInode("folder", mode));
}

/**
 * Gives the first folder that it made.
 * @param {string} path @param {number} mode @param {(path: string) => void} onTry Told of each folder that it tries.
 */
export function makeFolders(path, mode, onTry) {
  const waiting = [path];
  let first;
  while (waiting.length > 0) {
    const next = waiting.pop();
    onTry(next);
    const failure = attempt(() => makeFolder(next, mode));
    if (!(failure instanceof Failure)) {
      first ??= next;
    } else if (failure.code === "ENOENT" && next.lastIndexOf("/") > 0) {
      waiting.push(next, next.slice(0, next.lastIndexOf("/")));
    } else if (failure.code === "EACCES" || failure.code === "ENOTDIR") {
      throw failure;
    } else if (find(next).kind !== "folder") {
      // Node too looks at the path after any other error, which is why a read-only place gives ENOENT.
      fail(waiting.length > 0 ? "ENOTDIR" : "EEXIST");
    }
  }
  return first;
}

/** @param {string} prefix */
export function makeTemporaryFolder(prefix) {
  for (;;) {
    const letters = Array.from(host("random.bytes", 6), (byte) => NAME_CHARACTERS[byte % NAME_CHARACTERS.length]);
    const path = prefix + letters.join("");
    const failure = attempt(() => makeFolder(path, 0o700));
    if (!(failure instanceof Failure)) return path;
    if (failure.code !== "EEXIST") throw failure;
  }
}

/** @param {Path} target @param {Path} path */
export function makeSymbolicLink(target, path) {
  if (target.length === 0) fail("ENOENT");
  const link = attach(vacancy(path, false), createInode("link", 0));
  link.target = textOf(target);
  link.size = bufferOf(target).length;
}

/** @param {Path} existing @param {Path} path */
export function makeHardLink(existing, path) {
  const inode = find(existing, false);
  const place = vacancy(path, false);
  if (!inode.isOwn) fail("EXDEV");
  if (inode.kind === "folder") fail("EPERM");
  attach(place, inode).links++;
}

/** @param {Place} place */
const isDots = ({ name }) => name === "." || name === "..";

/** @param {Path} path */
export function removeFile(path) {
  const place = locate(path, false);
  if (isDots(place)) fail("EISDIR");
  if (!place.folder.isOwn) fail("EROFS");
  const inode = occupant(place);
  place.folder.demand(WRITE);
  if (inode.kind === "folder") fail("EISDIR");
  remove(place);
}

/** @param {Path} path */
export function removeFolder(path) {
  const place = locate(path, false);
  if (isDots(place)) fail(place.name === "." ? "EINVAL" : "ENOTEMPTY");
  if (!place.folder.isOwn) fail("EROFS");
  const inode = occupant(place);
  place.folder.demand(WRITE);
  if (inode.kind !== "folder") fail("ENOTDIR");
  if (inode.children.size > 0) fail("ENOTEMPTY");
  remove(place);
}

/** @param {Path} oldPath @param {Path} newPath */
export function rename(oldPath, newPath) {
  const [from, to] = [locate(oldPath, false), locate(newPath, false)];
  if (from.folder.isOwn !== to.folder.isOwn) fail("EXDEV");
  if (isDots(from) || isDots(to)) fail("EBUSY");
  if (!from.folder.isOwn) fail("EROFS");
  const inode = occupant(from);
  const isFolder = inode.kind === "folder";
  if (to.mustBeFolder && !isFolder) fail("ENOTDIR");
  if (to.real.startsWith(`${from.real}/`)) fail("EINVAL");
  if (from.real.startsWith(`${to.real}/`)) fail("ENOTEMPTY");
  if (to.inode === inode) return;
  from.folder.demand(WRITE);
  to.folder.demand(WRITE);
  if (to.inode) {
    if (isFolder !== (to.inode.kind === "folder")) fail(isFolder ? "ENOTDIR" : "EISDIR");
    if (to.inode.children?.size > 0) fail("ENOTEMPTY");
    remove(to);
  }
  detach(from);
  attach(to, inode).changed = to.folder.changed;
}
