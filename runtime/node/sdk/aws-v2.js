// The AWS SDK for JavaScript, version 2.
import { variables } from "../core/environment.js";
import { onStart } from "../core/lambda.js";
import { cache } from "../core/modules.js";
import { callDynamoDb } from "../core/transport.js";

/** @typedef {import('../core/modules.js').Module} Module */

/** The services that libraries use, which the skill's own source need not name. */
const USED_BY = { DynamoDB: /dynamodb-persistence-adapter|\/alexa-sdk/, S3: /s3-persistence-adapter/ };
/** Where Alexa's skills run. */
const REGIONS = ["us-east-1", "eu-west-1", "us-west-2", "ap-northeast-1"];
const UNUSUAL_VARIABLES = ["AWSJS_DEBUG", "AWS_CONFIG_FILE", "AWS_USE_DUALSTACK_ENDPOINT", "AWS_USE_FIPS_ENDPOINT"];
const USUAL_OPERATIONS = /Items?$|Object$|^(query|scan|createTable|describeTable)$/;
/** In an answer: bytes, and a name that an assignment would drop. */
const CONVERTED_VALUE = /"(B|BS|__proto__)":/;
const CLIENT = /(\w+): require\('([^']+)'\)/g;

/** Turns the SDK's list of its 400 clients into one of their files, for {@link loadClientsLazily}. @param {string} text */
export const listClients = (text) => text.replace(CLIENT, "$1: '$2'");

/** @param {Module} list */
export function loadClientsLazily(list) {
  const AWS = list.require("../lib/core");
  /** @param {string} name @param {unknown} value */
  const settle = (name, value) => Object.defineProperty(AWS, name, { value, writable: true });
  for (const [name, file] of Object.entries(/** @type {Record<string, string>} */ (list.exports))) {
    Object.defineProperty(list.exports, name, { get: () => AWS[name] });
    if (name in AWS) continue;
    const get = () => {
      settle(name, undefined);
      return list.require(file);
    };
    const set = (/** @type {unknown} */ value) => settle(name, value);
    Object.defineProperty(AWS, name, { get, set, enumerable: true, configurable: true });
  }
}

/**
 * Builds the models of the services in use, and has each instance read its own region and credentials.
 * @param {Module} loader @param {string[]} words
 */
export function warm(loader, words) {
  const AWS = loader.exports;
  const files = Object.keys(cache);
  const used = Object.keys(USED_BY).filter((name) => files.some((file) => USED_BY[name].test(file)));
  for (const name of new Set([...used, ...words])) {
    if (!AWS[name]?.serviceIdentifier) continue;
    try {
      const { api } = new AWS[name]({ region: "us-east-1" });
      const operations = Object.keys(api.operations).filter((name) => USUAL_OPERATIONS.test(name));
      const seen = new Set();
      for (const { input, output } of operations.map((name) => api.operations[name])) {
        for (const shape of [input, output]) walk(shape, seen, 0);
      }
    } catch {
      // Some clients need settings. Those are built when the skill asks for them.
    }
  }
  rememberEndpoints(AWS.util);
  spareTheClock(AWS.Credentials.prototype);
  onStart.push(() => configure(AWS));
}

/** Every client parses its endpoint, which is half the cost of making one. @param {any} util */
function rememberEndpoints(util) {
  const { urlParse } = util;
  const endpoints = REGIONS.flatMap((region) =>
    ["dynamodb", "s3"].map((name) => `https://${name}.${region}.amazonaws.com`),
  );
  const parsed = new Map(endpoints.map((url) => [url, urlParse(url)]));
  util.urlParse = (/** @type {string} */ url) => (parsed.has(url) ? { ...parsed.get(url) } : urlParse(url));
}

/**
 * Credentials that never expire still read the clock, which would keep a skill's start from being replayed.
 * @param {any} prototype
 */
function spareTheClock(prototype) {
  const { needsRefresh } = prototype;
  prototype.needsRefresh = function () {
    return this.expireTime ? needsRefresh.call(this) : this.expired || !this.accessKeyId || !this.secretAccessKey;
  };
}

/** The snapshot's settings were read from an empty environment. Usually only two of them differ. @param {any} AWS */
function configure(AWS) {
  const isUsual =
    REGIONS.includes(variables.AWS_REGION) && variables.AWS_ACCESS_KEY_ID && variables.AWS_SECRET_ACCESS_KEY;
  if (isUsual && !UNUSUAL_VARIABLES.some((name) => name in variables)) {
    Object.assign(AWS.config, { region: variables.AWS_REGION, credentials: new AWS.EnvironmentCredentials("AWS") });
  } else {
    AWS.config = new AWS.Config();
  }
}

/** @param {any} shape @param {Set<unknown>} seen @param {number} depth */
function walk(shape, seen, depth) {
  if (!shape || seen.has(shape) || depth > 8) return;
  seen.add(shape);
  for (const part of [...Object.values(shape.members ?? {}), shape.member, shape.key, shape.value])
    walk(part, seen, depth + 1);
}

/**
 * The validator, builder and parser walk every attribute value, and leave plain ones as they are. So where all are
 * plain, they are told that values are documents, which they pass over.
 * @template T @param {any} client @param {boolean} arePlain @param {() => T} work
 */
function sparingValues(client, arePlain, work) {
  const { Item } = client.service.api.operations.putItem.input.members;
  // Every use of a shape inherits from its one definition.
  const definition = Object.getPrototypeOf(Item.value);
  if (!arePlain || definition.isDocument !== false) return work();
  definition.isDocument = true;
  try {
    return work();
  } finally {
    definition.isDocument = false;
  }
}

/** Not bytes, a boxed string, `undefined` in a list, or a set, whose members the converter does not look at. @param {any} value @returns {boolean} */
function isPlainData(value) {
  if (typeof value !== "object") return value !== undefined;
  if (value === null || "SS" in value || "NS" in value || "BS" in value) return false;
  const prototype = Object.getPrototypeOf(value);
  return (prototype === Object.prototype || prototype === Array.prototype) && Object.values(value).every(isPlainData);
}

/**
 * Gives the document client a short cut. It keeps the SDK's translator, validator, builder and parser, and leaves
 * out the state machine, signing and HTTP. Anything unusual goes the long way.
 * @param {Module} module
 */
export function shortenDocumentClient(module) {
  const AWS = module.require("../core");
  const { prototype } = module.exports;
  const { makeServiceRequest } = prototype;
  if (!makeServiceRequest) return;

  /** @param {any} service */
  const isPlain = ({ config, customRequestHandler }) =>
    config.region &&
    config.credentials?.accessKeyId &&
    !config.logger &&
    !customRequestHandler &&
    config.convertResponseTypes &&
    Object.keys(AWS.events._events).length === 0 &&
    Object.keys(config.params ?? {}).length === 0;

  /** @param {any} client @param {string} method @param {any} params @param {(response: any) => void} done */
  function tryShortCut(client, method, params, done) {
    const { name, input, output } = client.service.api.operations[method];
    const translator = client.getTranslator();
    let body;
    try {
      const translated = translator.translateInput(params, input);
      const { paramValidation } = client.service.config;
      body = sparingValues(client, paramValidation === true && isPlainData(translated), () => {
        if (paramValidation) new AWS.ParamValidator(paramValidation).validate(input, translated);
        return new AWS.JSON.Builder().build(translated, input);
      });
    } catch {
      return false;
    }
    return callDynamoDb(name, body, (text) => {
      const parsed = sparingValues(client, !CONVERTED_VALUE.test(text), () => new AWS.JSON.Parser().parse(text, output));
      const data = translator.translateOutput(parsed, output);
      const hasNextPage = () => Boolean(data.LastEvaluatedKey);
      /** @param {Function} [callback] */
      const nextPage = (callback) => {
        if (!hasNextPage()) return callback?.(null, null) ?? null;
        return client[method]({ ...params, ExclusiveStartKey: data.LastEvaluatedKey }, callback);
      };
      done({ data, error: null, retryCount: 0, httpResponse: { statusCode: 200, headers: {} }, hasNextPage, nextPage });
    });
  }

  /** @param {string} method @param {any} params @param {Function} [callback] */
  prototype.makeServiceRequest = function (method, params, callback) {
    // A transaction's idempotency token is filled in by the state machine.
    if (!params || method === "transactWriteItems" || !isPlain(this.service))
      return makeServiceRequest.call(this, method, params, callback);
    /** @type {any} */
    let request;
    const longWay = () => (request ??= makeServiceRequest.call(this, method, params));
    const promise = () =>
      new Promise((resolve, reject) => {
        const done = (/** @type {any} */ response) =>
          resolve(Object.defineProperty(response.data, "$response", { value: response }));
        if (request || !tryShortCut(this, method, params, done)) longWay().promise().then(resolve, reject);
      });
    if (
      typeof callback === "function" &&
      !tryShortCut(this, method, params, (response) => callback.call(response, null, response.data))
    ) {
      longWay().send(callback);
    }
    return new Proxy(Object.create(AWS.Request.prototype), {
      get: (_, key) => (key === "promise" ? promise : longWay()[key]),
      set: (_, key, value) => Reflect.set(longWay(), key, value),
    });
  };
}
