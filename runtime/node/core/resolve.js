// Node's rules for finding a module, over the files of the built skill.
import path from "path";
import { exports as exportsOf, imports as importsOf } from "resolve.exports";
import { coded } from "./errors.js";
import { node } from "./host.js";
import { TASK } from "./stack.js";

const PACKAGES = `${TASK}/node_modules`;
const EXTENSIONS = ["", ".js", ".json", ".node", ".ts", ".tsx"];

/**
 * For the skill's folder and each package's, the folders of the packages that it can name. The build has followed
 * `node_modules` folders and symbolic links already.
 * @type {Record<string, Record<string, string>>}
 */
export const links = Object.create(null);

/** @type {Map<string, any>} */
const manifests = new Map();

/**
 * @param {string} specifier @param {string} folder The importing file's.
 * @param {boolean} isImport Whether an ES module asks.
 * @returns {string | undefined}
 */
export function resolve(specifier, folder, isImport) {
  if (specifier.startsWith("file://")) return asFile(decodeURIComponent(specifier.slice("file://".length)));
  if (/^(\.\.?(\/|$)|\/)/.test(specifier)) return asFileOrFolder(path.resolve(folder, specifier));
  if (specifier.startsWith("#")) {
    const scope = scopeOf(folder);
    const target = scope && mapped(importsOf, scope, specifier, isImport);
    return target && resolve(target, scope, isImport);
  }
  const [, name, subpath] = /^((?:@[^/]+\/)?[^/]*)(.*)$/s.exec(specifier);
  const root = packageFolder(name, folder);
  if (!root) return undefined;
  if (!manifest(root)?.exports) return asFileOrFolder(path.resolve(root + subpath));
  return asFile(path.resolve(root, mapped(exportsOf, root, `.${subpath}`, isImport)));
}

/** The `package.json` that governs a folder. @param {string} folder */
export const governingManifest = (folder) => manifest(scopeOf(folder));

/** @param {string} folder */
function scopeOf(folder) {
  while (folder !== "/" && !manifest(folder)) folder = path.dirname(folder);
  return folder;
}

/** @param {string} name @param {string} folder */
function packageFolder(name, folder) {
  for (let above = folder; above !== "/"; above = path.dirname(above)) {
    if (links[above] && Object.hasOwn(links[above], name)) return links[above][name];
    if (manifest(above)?.name === name && manifest(above).exports) return above;
  }
  // A package may use one that it does not declare, since npm lays them side by side.
  return node.kindOf(`${PACKAGES}/${name}`) ? `${PACKAGES}/${name}` : undefined;
}

/** @param {Function} lookUp @param {string} root @param {string} entry @param {boolean} isImport @returns {string} */
function mapped(lookUp, root, entry, isImport) {
  try {
    return lookUp(manifest(root), entry, { require: !isImport })?.[0];
  } catch (error) {
    // Lambda's newer runtimes can `require` a package that is only an ES module.
    if (!isImport) return mapped(lookUp, root, entry, true);
    throw coded("ERR_PACKAGE_PATH_NOT_EXPORTED", error.message);
  }
}

/** @param {string} folder */
function manifest(folder) {
  if (!manifests.has(folder)) {
    const text = node.readText(`${folder}/package.json`);
    const { name, main, type, exports, imports } = JSON.parse(text ?? "{}");
    manifests.set(folder, text && { name, main, type, exports, imports });
  }
  return manifests.get(folder);
}

/** TypeScript names its own files as the `.js` that they will become. @param {string} file */
function asFile(file) {
  const candidates = [...EXTENSIONS.map((extension) => file + extension), file.replace(/\.([cm]?)js$/, ".$1ts")];
  return candidates.find((candidate) => node.kindOf(candidate) === "file");
}

/** @param {string} target */
function asFileOrFolder(target) {
  const file = asFile(target);
  if (file) return file;
  const main = manifest(target)?.main;
  const entry = typeof main === "string" && path.resolve(target, main);
  return (entry && (asFile(entry) ?? asFile(`${entry}/index`))) || asFile(`${target}/index`);
}
