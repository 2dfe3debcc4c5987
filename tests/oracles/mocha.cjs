// Runs one test file under the real Mocha, with no network, and prints whether each test passed, in order.

const fs = require("node:fs");
const esbuild = require("esbuild");
const Mocha = require("mocha");
const nock = require("nock");

nock.disableNetConnect();
require.extensions[".ts"] = (module, file) =>
  module._compile(esbuild.transformSync(fs.readFileSync(file, "utf8"), { loader: "ts", format: "cjs" }).code, file);

const [file, report] = process.argv.slice(2);
const mocha = new Mocha({ reporter: class {}, timeout: 60_000 });
const verdicts = new Map();
mocha
  .addFile(file)
  .run(() => {
    fs.writeFileSync(report, JSON.stringify([...verdicts.values()]));
    process.exit();
  })
  .on("pass", (test) => verdicts.set(test, true))
  .on("fail", (test) => verdicts.set(test, false));
