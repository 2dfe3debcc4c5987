// Runs the top levels of vetted packages before a snapshot. `modules/preloaded.js` hands them to the skill.
import { host } from "../core/engine.js";
import { observeVariables, variables } from "../core/environment.js";
import { drain, isAlive, runShortestTimers } from "../core/loop.js";
import { keepShapes } from "../lambda/shapes.js";
import { Module, cache } from "../modules/commonjs.js";
import { preloaded } from "../modules/preloaded.js";
import * as v2 from "./aws-v2.js";
import * as v3 from "./aws-v3.js";
import { noteTransport } from "./plain.js";

/** Their top levels change nothing outside themselves, and do the same whenever they run. */
const VETTED = /^(ask-sdk(-[\w-]+)?|aws-sdk|@(aws|aws-crypto|aws-sdk|smithy)\/.+|i18next(-sprintf-postprocessor)?)$/;
/** What those load. A package that loads anything else is not run early. */
const THEIR_DEPENDENCIES = new Set(
  (
    "@babel/runtime @nodable/entities bowser fast-xml-builder fast-xml-parser jmespath mnemonist obliterator " +
    "path-expression-matcher sax strnum tslib uuid xml2js xmlbuilder"
  ).split(" "),
);
const ALEXA_LOCALES =
  "ar-SA de-DE en-AU en-CA en-GB en-IN en-US es-ES es-MX es-US fr-CA fr-FR hi-IN it-IT ja-JP nl-NL pt-BR";

/** The name of the package that a file is in, and the file's path in it. @param {string} path */
function split(path) {
  const [, name = "", file = ""] = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.*)$/.exec(path) ?? [];
  return { name, file };
}

/** @param {string} path */
export const isVetted = (path) => VETTED.test(split(path).name);

/**
 * Gives the first of these files that turns out to depend on more than the environment, if there is one.
 * The instance is then of no more use.
 * @param {string[]} paths
 */
export function preload(paths) {
  /** By file. @type {Map<string, Set<string>>} */
  const read = new Map();
  const running = [""];
  let isFit = true;
  let idleEffects = 0;
  const countEffects = () => host("process.effects") - idleEffects;

  observeVariables((name) => {
    const path = running.at(-1);
    // Its adapter reads its settings again.
    if (split(path).name === "aws-sdk" || path === "") return;
    if (name === undefined) isFit = false;
    else read.set(path, (read.get(path) ?? new Set()).add(name));
  });
  const { load } = Module.prototype;
  Module.prototype.load = function (/** @type {string} */ path) {
    isFit &&= isVetted(path) || THEIR_DEPENDENCIES.has(split(path).name);
    running.push(path);
    const before = countEffects();
    try {
      if (!v3.loadExposed(this, split(path))) load.call(this, path);
      adapt(this);
      // It reads the clock to see whether credentials have expired, and those from the environment never do.
      if (path.endsWith("/aws-sdk/lib/node_loader.js")) idleEffects += countEffects() - before;
    } finally {
      running.pop();
    }
  };

  noteTransport();
  for (const path of paths) {
    const effects = countEffects();
    try {
      Module._load(path, undefined, false);
      drain();
      runShortestTimers();
    } catch {
      return path;
    }
    if (!isFit || isAlive() || countEffects() > effects) return path;
  }
  warm();
  Module.prototype.load = load;
  observeVariables(undefined);
  setAside(read);
  return undefined;
}

/** @param {any} module */
function adapt(module) {
  const { name, file } = split(module.filename);
  if (name === "aws-sdk" && file === "lib/dynamodb/document_client.js") v2.shortenDocumentClient(module);
  if (name === "@aws-sdk/client-dynamodb" && file === "dist-cjs/index.js") v3.watchClients(module);
  if (name === "@aws-sdk/lib-dynamodb" && file === "dist-cjs/index.js") v3.shortenDocumentClient(module);
}

/** Does now what packages put off until first use, so that no instance has to. */
function warm() {
  const modules = Object.values(cache).map((module) => ({ module, ...split(module.filename) }));
  for (const { module, name, file } of modules) {
    if (name === "aws-sdk" && file === "lib/node_loader.js") v2.warm(module.exports);
    if (name === "ask-sdk-core" && file === "dist/index.js") {
      // The two large objects that the ASK SDK builds for each request.
      const { AttributesManagerFactory, ResponseFactory } = module.exports;
      keepShapes([AttributesManagerFactory?.init({ requestEnvelope: {} }), ResponseFactory?.init()]);
    }
  }
  if (modules.some(({ name }) => name === "i18next")) {
    for (const locale of ALEXA_LOCALES.split(" ")) {
      for (const name of [locale, locale.slice(0, 2)])
        new Intl.PluralRules(Intl.getCanonicalLocales(name)[0]).select(1);
    }
  }
}

/** Moves all that has run out of the skill's sight. @param {Map<string, Set<string>>} read */
function setAside(read) {
  const modules = Object.values(cache);
  const loaders = modules.filter(({ filename }) => filename.endsWith("/aws-sdk/lib/node_loader.js"));
  const adopters = new Map(loaders.map((loader) => [loader, v2.adopter(loader, modules)]));
  for (const module of modules) {
    const reached = new Set([module]);
    for (const other of reached) for (const child of other.children) reached.add(child);
    const paths = [...reached].map((other) => other.filename);
    const names = new Set(paths.flatMap((path) => [...(read.get(path) ?? [])]));
    preloaded.set(module.filename, {
      module,
      conditions: [...names].map((name) => [name, variables[name]]),
      onAdoption: loaders.filter((loader) => reached.has(loader)).map((loader) => adopters.get(loader)(reached)),
    });
    delete cache[module.filename];
  }
}
