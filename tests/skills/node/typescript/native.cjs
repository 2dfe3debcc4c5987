// Compiles the project in the folder of the first argument with tsc, and prints what its `facts.ts` exports as `log`.
const path = require("node:path");
const typescript = require("typescript");

const folder = process.argv[2];
const { config } = typescript.readConfigFile(path.join(folder, "tsconfig.json"), typescript.sys.readFile);
const { options, fileNames } = typescript.parseJsonConfigFileContent(config, typescript.sys, folder);
const outDir = path.join(folder, "..", "compiled");
typescript.createProgram(fileNames, { ...options, outDir, types: [] }).emit();
console.log(JSON.stringify(require(path.join(outDir, "facts.js")).log));
