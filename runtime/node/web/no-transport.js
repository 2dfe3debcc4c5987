// All that node-fetch's classes need of `http`. Its transport is not used.
import { STATUS_CODES } from "../builtins/status-codes.js";

export default { STATUS_CODES };
