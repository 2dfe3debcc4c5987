// What must hold for any SDK's short cut: that the long way would lead straight to the mock.
import { env, variables } from "../core/environment.js";
import { process, requireBuiltin } from "../core/library.js";

/** The variables of AWS's own that are known to change neither where a call goes nor whether it is sent. */
const HARMLESS =
  /^AWS_(ACCESS_KEY_ID|DEFAULT_REGION|EC2_METADATA_DISABLED|EXECUTION_ENV|LAMBDA_\w+|NODEJS_CONNECTION_REUSE_ENABLED|REGION|SECRET_ACCESS_KEY|SESSION_TOKEN|XRAY_\w+)$/;
/** The regions whose DynamoDB is at `dynamodb.REGION.amazonaws.com`. */
const USUAL_REGION = /^(af|ap|ca|eu|il|me|sa|us)-[a-z]+-\d$/;

/** @type {unknown[]} */
let untouched;
/** @type {Record<string, boolean>} */
const harmless = {};

function transport() {
  const [http, https] = [requireBuiltin("http"), requireBuiltin("https")];
  return [https.request, https.Agent.prototype.createConnection, http.ClientRequest, requireBuiltin("tls").connect];
}

export function noteTransport() {
  untouched = transport();
  isEnvironmentPlain();
}

/** nock, X-Ray and proxies' agents replace these. */
export const isTransportPlain = () => transport().every((part, position) => part === untouched[position]);

export function isEnvironmentPlain() {
  for (const name in variables) if (!(harmless[name] ??= !name.startsWith("AWS") || HARMLESS.test(name))) return false;
  return process.env === env;
}

/** @param {unknown} region */
export const isRegionPlain = (region) => typeof region === "string" && USUAL_REGION.test(region);

/** @param {unknown} id @param {unknown} secret */
export const areKeysPlain = (id, secret) =>
  [id, secret].every((key) => typeof key === "string" && /^[!-~]+$/.test(key));
