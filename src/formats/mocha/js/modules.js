// `require` for the test's files and the packages that they import.

const { builtin, path } = require("./builtins.js");
const { Refusal, here, problems, refuse, rust } = require("./host.js");
const mocha = require("./mocha.js");
const skill = require("./skill.js");

const HTTP = "answer the calls with `http` stubs in a skill-sandbox.yaml beside the tests";
const TIME = "set `now` in a skill-sandbox.yaml beside the tests";
const STUBS = "a skill-sandbox.yaml beside the tests can give it `http` stubs, `dynamodb` tables, `now` and a `seed`";
/** Packages that would change the skill's surroundings from inside its process, each with what to do instead. */
const STUBBING = new Map([
  ...["nock", "fetch-mock", "axios-mock-adapter", "msw", "moxios"].map((name) => /** @type {const} */ ([name, HTTP])),
  ...["mockdate", "timekeeper", "lolex", "@sinonjs/fake-timers"].map((name) => /** @type {const} */ ([name, TIME])),
  ...`sinon proxyquire rewire rewiremock mockery mock-require mock-fs testdouble esmock ts-mockito ts-sinon simple-mock
    chai-spies aws-sdk-mock aws-sdk-client-mock`
    .split(/\s+/)
    .map((name) => /** @type {const} */ ([name, STUBS])),
]);

/** @type {Map<string, {exports: any}>} */
const loaded = new Map();
/** @type {Map<string, object>} */
const standIns = new Map();
/** Imports that lead nowhere, which is fine for the skill's. @type {Map<object, Refusal>} */
const missing = new Map();
/** Functions that the skill would share with the test under Mocha. @type {{name: string, owner: any, key: string, value: unknown}[]} */
const watched = [];
/** @type {Set<string>} */
const watchedFiles = new Set();
/** The folder of the test file, within which nothing counts as an installed package. */
let home = "";

/** Evaluates the test file. @param {string} file */
function load(file) {
  home = `${path.dirname(file)}/`;
  watch("Math", Math, ["random"]);
  watch("Date", Date, ["now"]);
  watch("global", globalThis, ["Date", "fetch", "setTimeout"]);
  evaluate(file);
}

/** Those that have been loaded, less installed packages. */
const projectFiles = () => [...loaded.keys()].filter(isOwn);

/** @param {string} [stack] Of the test that is about to run. */
function refuseStubs(stack) {
  for (const entry of watched.filter(({ owner, key, value }) => owner[key] !== value)) {
    const message = `the test replaces \`${entry.key}\` of \`${entry.name}\`, which the sandboxed skill would not see`;
    problems.add({ message, hint: STUBS, stack });
    entry.value = entry.owner[entry.key];
  }
}

function refuseMissing() {
  missing.forEach((refusal, standIn) => skill.isUsed(standIn) || problems.add(refusal.problem));
}

/** @param {string} file */
const isOwn = (file) => !(file.startsWith(home) ? file.slice(home.length - 1) : file).includes("/node_modules/");

/** @param {string} name @param {any} owner @param {string[]} keys */
function watch(name, owner, keys) {
  watched.push(...keys.map((key) => ({ name, owner, key, value: owner[key] })));
}

/** @param {string} importer */
function requireFrom(importer) {
  /** @param {string} specifier @returns {{library?: string, file?: string, refusal?: string}} */
  const find = (specifier) => JSON.parse(rust.ask("resolve", importer, specifier));
  /** @param {string} specifier */
  const notFound = (specifier) =>
    Object.assign(new Refusal(`cannot find \`${specifier}\``, { stack: here() }), { code: "MODULE_NOT_FOUND" });

  /** @param {string} specifier */
  function requireFor(specifier) {
    const instead = STUBBING.get(/^(@[^/]*\/)?[^/]*/.exec(specifier)?.[0] ?? "");
    if (instead) refuse(`\`${specifier}\` cannot reach into the sandboxed skill`, instead);
    const provided = specifier === "mocha" ? mocha.api : builtin(specifier, requireFrom);
    if (provided) return provided;
    const { library, file, refusal: reason } = find(specifier);
    if (reason) throw new Refusal(`cannot load \`${specifier}\`: ${reason}`);
    if (library) return require(`./${library}.js`);
    if (file) return isOwn(importer) ? importOwn(file, specifier) : evaluate(file);
    const refusal = notFound(specifier);
    if (!specifier.startsWith(".") || !isOwn(importer)) throw refusal;
    // The skill may be compiled elsewhere, or no longer be JavaScript.
    const standIn = skill.standIn(() => {
      throw refusal;
    });
    missing.set(standIn, refusal);
    return standIn;
  }

  /** @param {string} specifier */
  const resolve = (specifier) => find(specifier).file ?? specifier;
  return Object.assign(requireFor, { resolve, cache: {} });
}

/** What one of the project's files imports. @param {string} file @param {string} specifier */
function importOwn(file, specifier) {
  const isSkill = () =>
    !file.endsWith(".json") && skill.looksLikeSkill(read(file, "read")) && rust.ask("reachesLibrary", file) === "false";
  if (!standIns.has(file) && !loaded.has(file) && isOwn(file) && isSkill())
    standIns.set(
      file,
      skill.standIn(() => evaluate(file)),
    );
  const standIn = standIns.get(file);
  if (standIn) return standIn;
  const exports = evaluate(file);
  // chai's plugins do replace its functions, and no skill uses them.
  if (!watchedFiles.has(file) && !specifier.startsWith("chai")) {
    watchedFiles.add(file);
    const members = Object.entries(Object.getOwnPropertyDescriptors(Object(exports)));
    const functions = members.filter(([, member]) => typeof member.value === "function");
    watch(
      specifier,
      exports,
      functions.map(([key]) => key),
    );
  }
  return exports;
}

/** @param {string} file @param {"read" | "convert"} how */
function read(file, how) {
  try {
    return rust.ask(how, file);
  } catch (error) {
    throw new Refusal(String(error), { file });
  }
}

/** @param {string} file */
function evaluate(file) {
  let module = loaded.get(file);
  if (!module) {
    loaded.set(file, (module = { exports: {} }));
    if (file.endsWith(".json")) {
      module.exports = parse(file);
    } else {
      compile(file).call(module.exports, module.exports, requireFrom(file), module, file, path.dirname(file));
    }
  }
  return module.exports;
}

/** @param {string} file */
function parse(file) {
  const text = read(file, "read");
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Refusal(`\`${path.basename(file)}\` is not JSON: ${/** @type {Error} */ (error).message}`);
  }
}

/** @param {string} file @returns {Function} */
function compile(file) {
  // `modules.rs` counts the line.
  /** @param {string} code */
  const wrapped = (code) =>
    rust.evaluate(`(function (exports, require, module, __filename, __dirname) {\n${code}\n})`, file);
  if (!/\.([cm]?ts|tsx|mjs)$/.test(file)) {
    const text = read(file, "read");
    try {
      return wrapped(text.replace(/^#!/, "//"));
    } catch {
      // As Node does, take it for an ES module. If it is none either, converting it says where the mistake is.
    }
  }
  return wrapped(read(file, "convert"));
}

module.exports = { load, projectFiles, refuseMissing, refuseStubs };
