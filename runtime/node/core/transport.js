// Calls to the host's router. The mocks act at once, and the answer arrives as a task of the event loop.
import { engine, host } from "./engine.js";
import { schedule } from "./loop.js";

/** @typedef {{method: string, url: string, headers: [string, string][], body: Uint8Array}} Outgoing */
/** @typedef {{status: number, headers: [string, string][], body: Uint8Array}} Incoming */
/** @typedef {{delay: number, error?: string, response?: Incoming}} Routed */

const DYNAMODB_TARGET = "DynamoDB_20120810.";
const DYNAMODB_WRITE = /^(Put|Update|Delete)Item$|^(Batch|Transact)Write/;
const ALEXA_DIRECTIVES = /amazonalexa\.com\/v1\/directives/;

/** Answers that a short cut received and then left to an SDK's own pipeline. @type {[string, Routed][]} */
const handedBack = [];

/**
 * @param {Outgoing} request
 * @param {(error: string | undefined, response?: Incoming) => void} done
 */
export function send(request, done) {
  const target = request.headers.find(([name]) => name.toLowerCase() === "x-amz-target")?.[1];
  const operation = target?.startsWith(DYNAMODB_TARGET) ? target.slice(DYNAMODB_TARGET.length) : undefined;
  const { delay, error, response } = takeHandedBack(operation, request.body) ?? route(request);
  const write = operation ? dynamoDbWrite(operation) : httpWrite(request);
  return schedule({ delay, write, run: () => done(error, response) });
}

/** Asks the mocks, and leaves the waiting to the caller. @param {Outgoing} request @returns {Routed} */
export function route({ method, url, headers, body }) {
  const [delay, statusOrError, answerHeaders, answer] = host("http.route", method, url, headers, body);
  if (typeof statusOrError === "string") return { delay, error: statusOrError };
  return { delay, response: { status: statusOrError, headers: answerHeaders, body: answer } };
}

/**
 * The short cut past an SDK's signing and HTTP. It only serves a call that succeeds at once. Otherwise it returns
 * false, and the SDK's own request then gets the same answer, so that errors, retries and time-outs are the SDK's own.
 * @param {{region: string, operation: string, body: string}} call
 * @param {(body: string) => void} done
 * @param {RegExp} [unusual] Marks an answer that the short cut cannot read.
 */
export function callDynamoDb({ region, operation, body }, done, unusual) {
  const [delay, status, text, headers] = host("dynamodb.route", region, operation, body);
  if (status === 200 && delay === 0 && !unusual?.test(text)) {
    schedule({ write: dynamoDbWrite(operation), run: () => done(text) });
    return true;
  }
  const response = { status, headers: JSON.parse(headers), body: engine.encodeUtf8(text) };
  handedBack.push([identify(operation, body), { delay, response }]);
  return false;
}

/** The same for two requests that differ only in the order of their members. @param {string} operation @param {string} body */
function identify(operation, body) {
  /** @param {string} _ @param {any} value */
  function sorted(_, value) {
    if (value?.constructor !== Object) return value;
    const keys = Object.keys(value).sort();
    return Object.fromEntries(keys.map((key) => [key, value[key]]));
  }
  return operation + JSON.stringify(JSON.parse(body), sorted);
}

/** @param {string | undefined} operation @param {Uint8Array} sent */
function takeHandedBack(operation, sent) {
  if (!operation || handedBack.length === 0) return undefined;
  const identity = identify(operation, host("text.decode", sent, "utf8"));
  const position = handedBack.findIndex(([other]) => other === identity);
  return position < 0 ? undefined : handedBack.splice(position, 1)[0][1];
}

/** @param {string} operation */
const dynamoDbWrite = (operation) => (DYNAMODB_WRITE.test(operation) ? `DynamoDB ${operation}` : undefined);

/** A progressive response stores nothing, and skills rightly do not wait for it. @param {Outgoing} request */
function httpWrite({ method, url }) {
  return /^(GET|HEAD|OPTIONS)$/.test(method) || ALEXA_DIRECTIVES.test(url) ? undefined : `${method} ${url}`;
}
