// The parts of `fs.cpSync` that Node has in C++. The other forms of `cp` are all in its library.
import { coded } from "../../core/errors.js";
import { requireBuiltin } from "../../core/library.js";
import { Failure, attempt, perform, textOf } from "./calls.js";
import { makeFolders } from "./entries.js";
import { find } from "./paths.js";

/** @typedef {import("./calls.js").Path} Path */
/** @typedef {import("./inodes.js").Inode} Inode */

/** @param {string} path @param {boolean} [followsLink] */
function lookAt(path, followsLink) {
  const found = attempt(() => find(path, followsLink));
  return found instanceof Failure ? undefined : found;
}

/** @param {Inode} one @param {Inode} other */
const isSame = (one, other) => one === other || (one.hostPath !== undefined && one.hostPath === other.hostPath);

/** @param {string} path */
const withSlash = (path) => (path.endsWith("/") ? path : `${path}/`);

/** @param {Path} fromPath @param {Path} toPath @param {boolean} dereference @param {boolean} recursive */
export function cpSyncCheckPaths(fromPath, toPath, dereference, recursive) {
  const [from, to] = [textOf(fromPath), textOf(toPath)];
  const call = { syscall: dereference ? "stat" : "lstat", path: from };
  const source = perform(undefined, call, () => find(from, dereference));
  const existing = lookAt(to, dereference);
  const isFolder = source.kind === "folder";
  if (existing && isSame(lookAt(from) ?? source, lookAt(to) ?? existing)) {
    throw coded("ERR_FS_CP_EINVAL", `src and dest cannot be the same ${to}`);
  }
  if (existing && isFolder && existing.kind !== "folder") {
    throw coded("ERR_FS_CP_DIR_TO_NON_DIR", `Cannot overwrite non-directory ${to} with directory ${from}`);
  }
  if (existing?.kind === "folder" && !isFolder) {
    throw coded("ERR_FS_CP_NON_DIR_TO_DIR", `Cannot overwrite directory ${to} with non-directory ${from}`);
  }
  if (isFolder && to.startsWith(withSlash(from))) {
    throw coded("ERR_FS_CP_EINVAL", `Cannot copy ${withSlash(from)} to a subdirectory of self ${to}`);
  }
  if (isFolder && !recursive) {
    throw coded("ERR_FS_EISDIR", `Recursive option not enabled, cannot copy a directory: ${withSlash(from)}`);
  }
  // If this fails, so does the copy, with the error that Node gives.
  attempt(() => makeFolders(requireBuiltin("path").dirname(to), 0o777, () => {}));
}

/** @param {Path} from @param {Path} to @param {number} mode @param {boolean} preservesTimes */
export function cpSyncOverrideFile(from, to, mode, preservesTimes) {
  const fs = requireBuiltin("fs");
  fs.rmSync(to, { force: true });
  fs.copyFileSync(from, to, mode);
  if (!preservesTimes) return;
  const { accessed, modified } = find(from);
  fs.utimesSync(to, accessed / 1000, modified / 1000);
}

/**
 * With a filter, Node's library walks the folder itself.
 * @param {Path} from @param {Path} to @param {...boolean} settings
 */
export function cpSyncCopyDir(from, to, ...settings) {
  const [force, dereference, errorOnExist, verbatimSymlinks, preserveTimestamps] = settings;
  const options = { force, dereference, errorOnExist, verbatimSymlinks, preserveTimestamps };
  requireBuiltin("fs").cpSync(textOf(from), textOf(to), { ...options, recursive: true, filter: () => true });
}
