// Validates a YAML file against a JSON Schema, as an editor does.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { parse } from "yaml";

const [schema, file] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
const validate = new Ajv().compile(JSON.parse(schema));
if (!validate(parse(file))) {
  console.error(JSON.stringify(validate.errors));
  process.exitCode = 1;
}
