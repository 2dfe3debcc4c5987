// The AWS SDK for JavaScript, version 3: what is done to it before a snapshot. Its answers stay its own.
import { variables } from "../core/environment.js";
import { requireBuiltin } from "../core/library.js";
import { REQUEST_ID, callDynamoDb } from "../core/transport.js";
import { sourceOf } from "../modules/files.js";
import { areKeysPlain, isEnvironmentPlain, isRegionPlain, isTransportPlain } from "./plain.js";

/**
 * @typedef {object} PlainClient
 * @property {string} region
 * @property {boolean} usesEnvironment
 * @property {[string, unknown][]} members Of its configuration, as it was made.
 * @property {number} [idleConnections] How many the long way would have by now. None is known before a first answer.
 */

const MARSHALLING = Symbol.for("skill-sandbox.marshalling");
const OPERATIONS = {
  Get: "GetItem",
  Put: "PutItem",
  Update: "UpdateItem",
  Delete: "DeleteItem",
  Query: "Query",
  Scan: "Scan",
};
/** The members that go on the wire just as they are. The SDK's serialiser decides about any other. */
const PLAIN_MEMBERS = new Set([
  "ConditionExpression",
  "ConsistentRead",
  "ExclusiveStartKey",
  "ExpressionAttributeNames",
  "ExpressionAttributeValues",
  "FilterExpression",
  "IndexName",
  "Item",
  "Key",
  "KeyConditionExpression",
  "Limit",
  "ProjectionExpression",
  "ReturnValues",
  "ScanIndexForward",
  "Select",
  "TableName",
  "UpdateExpression",
]);
/** Places in the lists that describe an operation and a structure. */
const SCHEMA = { input: 4, output: 5, members: 4 };
const BINARY = /"BS?":/;
/** A new connection takes a look-up and a handshake too, and a client's first call also looks for the SDK's settings. */
const TURNS_TO_SEND = { first: 4, newConnection: 3, keptConnection: 1 };
const METADATA = {
  httpStatusCode: 200,
  requestId: REQUEST_ID,
  extendedRequestId: undefined,
  cfId: undefined,
  attempts: 1,
  totalRetryDelay: 0,
};

const PLAIN_SETTINGS = new Set(["apiVersion", "credentials", "maxAttempts", "region"]);
const MIDDLEWARE_CHANGES = ["add", "addRelativeTo", "remove", "removeByTag", "use"];

/**
 * The clients that were made with plain settings and have had no middleware added since, by their configuration.
 * @type {WeakMap<object, PlainClient>}
 */
const plainClients = new WeakMap();

/**
 * Runs lib-dynamodb so that two of its private functions can be reached, in the releases that have them.
 * @param {any} module @param {{name: string, file: string}} place Whether it did.
 */
export function loadExposed(module, { name, file }) {
  if (name !== "@aws-sdk/lib-dynamodb" || file !== "dist-cjs/index.js") return false;
  const text = sourceOf(module.filename);
  if (!/\bconvertWithoutMapWrapper\b/.test(text) || !/^(const|var) marshallInput\b/m.test(text)) return false;
  const exposure = `module.exports[Symbol.for('${MARSHALLING.description}')] = { marshallInput, unmarshallOutput };`;
  module._compile(`${text}\n${exposure}`, module.filename);
  module.loaded = true;
  return true;
}

/** Has client-dynamodb's constructors note the clients that are plain. @param {any} module */
export function watchClients(module) {
  const members = Object.getOwnPropertyDescriptors(module.exports);
  for (const name of ["DynamoDBClient", "DynamoDB"]) {
    const Client = module.exports[name];
    const Watched = new Proxy(Client, {
      construct(_, values, target) {
        const client = Reflect.construct(Client, values, target);
        if (target === Watched) noteIfPlain(client, values[0] ?? {});
        return client;
      },
    });
    Client.prototype.constructor = Watched;
    members[name] = { value: Watched, enumerable: true, writable: true, configurable: true };
  }
  module.exports = Object.defineProperties({}, members);
}

/** @param {any} client @param {any} settings */
function noteIfPlain(client, settings) {
  const { region = variables.AWS_REGION, credentials } = settings;
  const isGiven = (/** @type {string} */ name) => settings[name] !== undefined;
  if (
    !Object.keys(settings)
      .filter(isGiven)
      .every((name) => PLAIN_SETTINGS.has(name)) ||
    !isRegionPlain(region)
  )
    return;
  if (credentials !== undefined && !areKeysPlain(credentials?.accessKeyId, credentials?.secretAccessKey)) return;
  const { config, middlewareStack } = client;
  plainClients.set(config, { region, usesEnvironment: !credentials, members: Object.entries(config) });
  for (const name of MIDDLEWARE_CHANGES) {
    const change = middlewareStack[name];
    middlewareStack[name] = (/** @type {unknown[]} */ ...values) => {
      plainClients.delete(config);
      return change(...values);
    };
  }
}

/** The client, if nothing about its next call would be unusual. @param {any} config */
function plainClient(config) {
  const client = plainClients.get(config);
  if (!client || !isEnvironmentPlain() || !isTransportPlain()) return undefined;
  if (client.usesEnvironment && !areKeysPlain(variables.AWS_ACCESS_KEY_ID, variables.AWS_SECRET_ACCESS_KEY))
    return undefined;
  return client.members.every(([name, value]) => config[name] === value) ? client : undefined;
}

/** @param {PlainClient} client */
function takeConnection(client) {
  if (client.idleConnections === undefined) return TURNS_TO_SEND.first;
  if (client.idleConnections === 0) return TURNS_TO_SEND.newConnection;
  client.idleConnections--;
  return TURNS_TO_SEND.keptConnection;
}

/**
 * The SDK puts members in the order of its schema, and releases that have none sort them.
 * @param {Record<string, unknown>} members @param {any} command @param {number} part
 */
function inSdkOrder(members, command, part) {
  const schema = command.clientCommand.schema?.[part];
  const names = schema
    ? (typeof schema === "function" ? schema() : schema)[SCHEMA.members]
    : Object.keys(members).sort();
  /** @type {Record<string, unknown>} */
  const ordered = {};
  for (const name of names) if (name in members) ordered[name] = members[name];
  return ordered;
}

/**
 * Gives the document client a short cut, which keeps the SDK's marshalling and leaves out its middleware.
 * Anything unusual goes the long way.
 * @param {any} module
 */
export function shortenDocumentClient({ exports }) {
  if (!exports[MARSHALLING]) return;
  const { marshallInput, unmarshallOutput } = exports[MARSHALLING];
  const operations = new Map(
    Object.entries(OPERATIONS).map(([name, operation]) => [exports[`${name}Command`], operation]),
  );
  const { prototype } = exports.DynamoDBDocumentClient;
  const parent = Object.getPrototypeOf(prototype);
  const { send } = parent;

  /** @param {any} config @param {any} command @param {(output: object) => void} resolve @param {(error: unknown) => void} reject @param {(command: any) => void} sendLongWay */
  function tryShortCut(config, command, resolve, reject, sendLongWay) {
    const { translateConfig } = config;
    const operation = operations.get(command?.constructor);
    const client = operation && plainClient(config);
    if (!client || parent.send !== send || command.middlewareStack.identify().length > 0) return false;
    let body;
    try {
      if (!Object.entries(command.input).every(([name, value]) => PLAIN_MEMBERS.has(name) && value !== null))
        return false;
      const options = { convertTopLevelContainer: true, ...translateConfig?.marshallOptions };
      const input = marshallInput(command.input, command.inputKeyNodes, options);
      body = JSON.stringify(inSdkOrder(input, command, SCHEMA.input));
    } catch {
      return false;
    }
    const done = (/** @type {string} */ text) => {
      client.idleConnections = (client.idleConnections ?? 0) + 1;
      const output = { $metadata: { ...METADATA }, ...inSdkOrder(JSON.parse(text), command, SCHEMA.output) };
      const options = { convertWithoutMapWrapper: true, ...translateConfig?.unmarshallOptions };
      try {
        resolve(unmarshallOutput(output, command.outputKeyNodes, options));
      } catch (error) {
        reject(error);
      }
    };
    if (BINARY.test(body)) return false;
    // The long way draws an id for the call, and the skill's own later draws must be the same either way.
    const onServed = () => requireBuiltin("crypto").randomUUID();
    // The skill may have changed the command's input by then, so what was marshalled is sent as it is.
    const goLongWay = () =>
      sendLongWay(Object.assign(new command.constructor(JSON.parse(body)), { inputKeyNodes: {} }));
    const turns = takeConnection(client);
    callDynamoDb({ region: client.region, operation, body, turns, unusual: BINARY, onServed, done, goLongWay });
    return true;
  }

  /** @param {unknown} command @param {...unknown} rest */
  prototype.send = function (command, ...rest) {
    if (rest.some(Boolean)) return parent.send.call(this, command, ...rest);
    return new Promise((resolve, reject) => {
      const sendLongWay = (/** @type {unknown} */ sent) => parent.send.call(this, sent).then(resolve, reject);
      if (!tryShortCut(this.config, command, resolve, reject, sendLongWay)) sendLongWay(command);
    });
  };
}
