// For the whole repository. It lies here because the linter is installed here.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "**/node_modules/", "**/.venv/"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["src/report/html/**"], languageOptions: { globals: globals.browser } },
  { files: ["**/*.test.js"], languageOptions: { globals: globals.mocha } },
];
