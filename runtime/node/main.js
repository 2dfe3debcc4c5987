// The exports of the `node-runtime` world.
import "./core/first.js";
import "./core/globals.js";

export { handle, start } from "./core/lambda.js";
export { prepare } from "./core/prepare.js";
