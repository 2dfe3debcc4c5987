// Prints what `decorators.ts` logs once tsc has compiled it with the options in the first argument.
const fs = require("node:fs");
const typescript = require("typescript");

const source = fs.readFileSync(`${__dirname}/decorators.ts`, "utf8");
const compilerOptions = { ...JSON.parse(process.argv[2]), module: "commonjs" };
const exported = {};
new Function("exports", typescript.transpileModule(source, { compilerOptions }).outputText)(exported);
console.log(JSON.stringify(exported.log));
