// The AWS SDK for JavaScript, version 2: what is done to it before a snapshot. Its answers stay its own.
import { variables } from "../core/environment.js";
import { REQUEST_ID, callDynamoDb } from "../core/transport.js";
import { areKeysPlain, isEnvironmentPlain, isRegionPlain, isTransportPlain } from "./plain.js";

/** The services that the sandbox mocks. */
const USUAL_SERVICES = ["DynamoDB", "S3"];
/** Where Alexa's skills run. */
const REGIONS = ["us-east-1", "eu-west-1", "us-west-2", "ap-northeast-1"];
/** The look-up, the connection and the handshake. */
const TURNS_TO_SEND = 3;
const USUAL_OPERATIONS = /Items?$|Object$|^(query|scan|createTable|describeTable)$/;
/** In an answer: bytes, and a name that an assignment would drop. */
const CONVERTED_VALUE = /"(B|BS|__proto__)":/;

/** Builds the models of the usual services. @param {any} AWS */
export function warm(AWS) {
  for (const Service of USUAL_SERVICES.map((name) => AWS[name]).filter(Boolean)) {
    const { api } = new Service({ region: "us-east-1" });
    const operations = Object.keys(api.operations).filter((name) => USUAL_OPERATIONS.test(name));
    const seen = new Set();
    for (const { input, output } of operations.map((name) => api.operations[name])) {
      for (const shape of [input, output]) walk(shape, seen, 0);
    }
  }
  rememberEndpoints(AWS.util);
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
 * For the modules that one `require` loads, gives what makes the SDK be as if they had only just run.
 * @param {any} loader The module `lib/node_loader.js`. @param {any[]} modules All that have run.
 */
export function adopter({ filename, exports: AWS }, modules) {
  const folder = filename.replace(/lib\/node_loader\.js$/, "clients/");
  const clients = modules.filter((module) => module.filename.startsWith(folder) && module.exports.serviceIdentifier);
  const [configure, reveal] = [configurer(AWS), serviceRevealer(AWS, clients)];
  const allClients = new Set(clients);
  return (/** @type {Set<any>} */ reached) => {
    const loaded = [...reached].filter((module) => allClients.has(module));
    return () => {
      reveal(loaded);
      configure();
    };
  };
}

/** Gives what makes the SDK read its settings as it would if it were loaded at that moment. @param {any} AWS */
function configurer(AWS) {
  const names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION"];
  const atBuild = names.map((name) => variables[name]);
  let isDone = false;
  return () => {
    if (isDone) return;
    isDone = true;
    const isSame = isEnvironmentPlain() && names.every((name, position) => variables[name] === atBuild[position]);
    if (!isSame) AWS.config = new AWS.Config();
  };
}

/**
 * The SDK's one object gains a service as each client's file loads. Gives what hides the services of all files but
 * these, and on a later call shows theirs too.
 * @param {any} AWS @param {any[]} clients The modules of all the clients that have run.
 */
function serviceRevealer(AWS, clients) {
  const names = new Map(Object.keys(AWS).map((name) => [AWS[name], name]));
  /** @type {Set<any> | undefined} */
  let hidden;
  return (/** @type {any[]} */ loaded) => {
    if (!hidden) {
      hidden = new Set(loaded.length === clients.length ? [] : clients.filter((client) => !loaded.includes(client)));
      for (const client of hidden) delete AWS[names.get(client.exports)];
    } else if (hidden.size > 0) {
      for (const client of loaded) if (hidden.delete(client)) AWS[names.get(client.exports)] = client.exports;
    }
  };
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
 * @param {any} module
 */
export function shortenDocumentClient(module) {
  const AWS = module.require("../core");
  const { prototype } = module.exports;
  const { makeServiceRequest } = prototype;
  if (!makeServiceRequest) return;

  const { Request } = AWS;
  const pipeline = () => [AWS.HttpClient, AWS.HttpClient.prototype.handleRequest, Request.prototype.send];
  const untouched = pipeline();
  const { makeRequest } = AWS.Service.prototype;

  /** @param {any} credentials */
  const areFixed = (credentials) =>
    (credentials?.constructor === AWS.Credentials || credentials?.constructor === AWS.EnvironmentCredentials) &&
    !credentials.expired &&
    !credentials.expireTime &&
    areKeysPlain(credentials.accessKeyId, credentials.secretAccessKey);

  /** @param {any} service @param {string} method */
  function isPlain(service, method) {
    const { config } = service;
    const isConfigured =
      isRegionPlain(config.region) &&
      service.endpoint.href === `https://dynamodb.${config.region}.amazonaws.com/` &&
      areFixed(config.credentials) &&
      config.convertResponseTypes &&
      !(config.logger || config.endpointDiscoveryEnabled || config.httpOptions.agent || config.httpOptions.proxy) &&
      Object.keys(config.params ?? {}).length === 0;
    const isHooked =
      service.customRequestHandler ||
      service.constructor.prototype.customRequestHandler ||
      service.makeRequest !== makeRequest ||
      Object.hasOwn(service, method) ||
      Object.keys(AWS.events._events).length > 0 ||
      pipeline().some((part, position) => part !== untouched[position]);
    return isConfigured && !isHooked && isTransportPlain();
  }

  /**
   * @param {any} client @param {string} method @param {any} params
   * @param {(response: any) => void} done @param {() => any} longWay
   * @param {Pick<import("../core/transport.js").ShortCut, "goLongWay" | "isCancelled" | "onServed">} hooks
   * @returns {object | undefined} The parameters as they were sent, if the short cut has begun.
   */
  function tryShortCut(client, method, params, done, longWay, hooks) {
    const { name, input, output } = client.service.api.operations[method];
    const translator = client.getTranslator();
    let body;
    let translated;
    try {
      translated = translator.translateInput(params, input);
      const { paramValidation } = client.service.config;
      body = sparingValues(client, paramValidation === true && isPlainData(translated), () => {
        if (paramValidation) new AWS.ParamValidator(paramValidation).validate(input, translated);
        return new AWS.JSON.Builder().build(translated, input);
      });
    } catch {
      return undefined;
    }
    const read = (/** @type {string} */ text) => {
      const parsed = sparingValues(client, !CONVERTED_VALUE.test(text), () =>
        new AWS.JSON.Parser().parse(text, output),
      );
      const data = translator.translateOutput(parsed, output);
      const hasNextPage = () => Boolean(data.LastEvaluatedKey);
      /** @param {Function} [callback] */
      const nextPage = (callback) => {
        if (!hasNextPage()) return callback?.(null, null) ?? null;
        return client[method]({ ...params, ExclusiveStartKey: data.LastEvaluatedKey }, callback);
      };
      const httpResponse = { statusCode: 200, headers: {} };
      done({
        get request() {
          return longWay();
        },
        data,
        error: null,
        retryCount: 0,
        redirectCount: 0,
        httpResponse,
        requestId: REQUEST_ID,
        hasNextPage,
        nextPage,
      });
    };
    const { region } = client.service.config;
    callDynamoDb({ region, operation: name, body, turns: TURNS_TO_SEND, done: read, ...hooks });
    return translated;
  }

  /** @param {string} method @param {any} params @param {Function} [callback] */
  prototype.makeServiceRequest = function (method, params, callback) {
    // A transaction's idempotency token is filled in by the state machine.
    if (!params || method === "transactWriteItems" || !isPlain(this.service, method))
      return makeServiceRequest.call(this, method, params, callback);
    /** @type {any} */
    let request;
    /** Sends the SDK's own request in place of a short cut that is under way. @type {(() => void) | undefined} */
    let takeOver;
    /** What the short cut sent. The skill may have changed `params` since. @type {object | undefined} */
    let sent;
    /** The SDK makes the next page's request from these. */
    const rawParams = { ...params };
    const longWay = () => {
      if (!request && sent) {
        request = Object.assign(this.service[method](sent), { rawParams });
        this.setupResponse(request);
      }
      return (request ??= makeServiceRequest.call(this, method, params));
    };
    /** @param {(response: any) => void} done @param {() => void} send */
    const begin = (done, send) => {
      let hasTakenOver = false;
      const goLongWay = () => {
        hasTakenOver = true;
        takeOver = undefined;
        send();
      };
      const onServed = () => (takeOver = undefined);
      const isCancelled = () => hasTakenOver;
      sent = request
        ? undefined
        : tryShortCut(this, method, params, done, longWay, { goLongWay, isCancelled, onServed });
      if (sent) takeOver = goLongWay;
      else send();
    };
    const promise = () =>
      new Promise((resolve, reject) => {
        const done = (/** @type {any} */ response) =>
          resolve(Object.defineProperty(response.data, "$response", { value: response }));
        begin(done, () => longWay().promise().then(resolve, reject));
      });
    if (typeof callback === "function") {
      const done = (/** @type {any} */ response) => callback.call(response, null, response.data);
      begin(done, () => longWay().send(callback));
    }
    // A skill that touches the request, to abort it or to listen to it, gets the real one.
    const touch = () => {
      takeOver?.();
      return longWay();
    };
    return new Proxy(Object.create(AWS.Request.prototype), {
      get: (_, key) => (key === "promise" ? promise : touch()[key]),
      set: (_, key, value) => Reflect.set(touch(), key, value),
    });
  };
}
