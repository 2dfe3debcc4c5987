// The AWS SDK for JavaScript, version 3.
import { callDynamoDb } from "../core/transport.js";

/** @typedef {import('../core/modules.js').Module} Module */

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
const BINARY = /"BS?":/;

let mayHaveMiddleware = false;

/** Code outside the SDK that adds middleware needs the whole pipeline. @param {string} text */
export function watchForMiddleware(text) {
  mayHaveMiddleware ||= text.includes("middlewareStack");
}

/** Makes two private functions of lib-dynamodb reachable, in the releases that have them. @param {string} text */
export function exposeMarshalling(text) {
  if (!/\bconvertWithoutMapWrapper\b/.test(text) || !/^(const|var) marshallInput\b/m.test(text)) return text;
  return `${text}\nmodule.exports[Symbol.for('${MARSHALLING.description}')] = { marshallInput, unmarshallOutput };`;
}

/**
 * Gives the document client a short cut, which keeps the SDK's marshalling and leaves out its middleware.
 * Anything unusual goes the long way.
 * @param {Module} module
 */
export function shortenDocumentClient({ exports }) {
  if (!exports[MARSHALLING]) return;
  const { marshallInput, unmarshallOutput } = exports[MARSHALLING];
  const operations = new Map(
    Object.entries(OPERATIONS).map(([name, operation]) => [exports[`${name}Command`], operation]),
  );
  const { prototype } = exports.DynamoDBDocumentClient;
  const parent = Object.getPrototypeOf(prototype);

  /** @param {any} config @param {any} command @param {(output: object) => void} resolve @param {(error: unknown) => void} reject */
  function tryShortCut({ logger, translateConfig }, command, resolve, reject) {
    const operation = operations.get(command?.constructor);
    if (!operation || mayHaveMiddleware || logger?.constructor.name !== "NoOpLogger") return false;
    let body;
    try {
      if (!Object.entries(command.input).every(([name, value]) => PLAIN_MEMBERS.has(name) && value !== null))
        return false;
      const options = { convertTopLevelContainer: true, ...translateConfig?.marshallOptions };
      body = JSON.stringify(marshallInput(command.input, command.inputKeyNodes, options));
    } catch {
      return false;
    }
    const done = (/** @type {string} */ text) => {
      const output = { $metadata: { httpStatusCode: 200, attempts: 1, totalRetryDelay: 0 }, ...JSON.parse(text) };
      const options = { convertWithoutMapWrapper: true, ...translateConfig?.unmarshallOptions };
      try {
        resolve(unmarshallOutput(output, command.outputKeyNodes, options));
      } catch (error) {
        reject(error);
      }
    };
    return !BINARY.test(body) && callDynamoDb(operation, body, done, BINARY);
  }

  /** @param {unknown} command @param {...unknown} rest */
  prototype.send = function (command, ...rest) {
    if (rest.some(Boolean)) return parent.send.call(this, command, ...rest);
    return new Promise((resolve, reject) => {
      if (!tryShortCut(this.config, command, resolve, reject)) parent.send.call(this, command).then(resolve, reject);
    });
  };
}

/**
 * Sends one command to nowhere, which loads what a client only loads on first use.
 * @param {Module} module A package such as `@aws-sdk/client-s3`.
 */
export async function warmClient({ exports }) {
  const Client = exports.DynamoDBClient ?? exports.S3Client;
  const Command = exports.GetItemCommand ?? exports.GetObjectCommand;
  const handle = async () => ({ response: { statusCode: 200, headers: {}, body: new Uint8Array() } });
  const credentials = { accessKeyId: "warm", secretAccessKey: "warm" };
  const client = new Client({ region: "us-east-1", credentials, requestHandler: { handle } });
  await client.send(new Command(exports.S3Client ? { Bucket: "warm", Key: "warm" } : { TableName: "warm", Key: {} }));
}
