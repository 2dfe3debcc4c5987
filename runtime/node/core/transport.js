// Calls to the host's router. The mocks act at once, and the answer arrives as a task of the event loop.
import { encode, host, node } from "./host.js";
import { now, schedule } from "./loop.js";

/** @typedef {{method: string, url: string, headers: [string, string][], body: Uint8Array}} Outgoing */
/** @typedef {{status: number, headers: [string, string][], body: Uint8Array}} Incoming */
/** @typedef {{status: number, body: string, delay: number}} Answered */

const DYNAMODB_TARGET = "DynamoDB_20120810.";
const DYNAMODB_WRITE = /^(Put|Update|Delete)Item$|^(Batch|Transact)Write/;
const ALEXA_DIRECTIVES = /amazonalexa\.com\/v1\/directives/;

/** Answers that a short cut received and then left to an SDK's own pipeline. @type {[string, Answered][]} */
const handedBack = [];

/**
 * @param {Outgoing} request
 * @param {(error: string | undefined, response?: Incoming) => void} done
 */
export function send(request, done) {
  const target = request.headers.find(([name]) => name.toLowerCase() === "x-amz-target")?.[1];
  const operation = target?.startsWith(DYNAMODB_TARGET) ? target.slice(DYNAMODB_TARGET.length) : undefined;
  const { outcome, delay } = takeHandedBack(operation, request.body) ?? host.route(request);
  const run = () => (outcome.tag === "ok" ? done(undefined, outcome.val) : done(outcome.val));
  return schedule({ due: now() + delay, run, write: operation ? dynamoDbWrite(operation) : httpWrite(request) });
}

/**
 * The short cut past an SDK's signing and HTTP. It only serves a call that succeeds at once. Otherwise it returns
 * false, and the SDK's own request then gets the same answer, so that errors, retries and time-outs are the SDK's own.
 * @param {string} operation @param {string} body @param {(body: string) => void} done
 * @param {RegExp} [unusual] Marks an answer that the short cut cannot read.
 */
export function callDynamoDb(operation, body, done, unusual) {
  /** @type {Answered} */
  const answer = host.callDynamodb(operation, body);
  const served = answer.status === 200 && answer.delay === 0 && !unusual?.test(answer.body);
  if (served) schedule({ due: now(), run: () => done(answer.body), write: dynamoDbWrite(operation) });
  else handedBack.push([identify(operation, body), answer]);
  return served;
}

/** The same for two requests that differ only in the order of their members. @param {string} operation @param {string} body */
function identify(operation, body) {
  /** @param {string} _ @param {any} value */
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(
          Object.keys(value)
            .sort()
            .map((key) => [key, value[key]]),
        )
      : value;
  return operation + JSON.stringify(JSON.parse(body), sorted);
}

/** @param {string | undefined} operation @param {Uint8Array} sent */
function takeHandedBack(operation, sent) {
  if (!operation || handedBack.length === 0) return undefined;
  const identity = identify(operation, node.decode(sent));
  const position = handedBack.findIndex(([other]) => other === identity);
  if (position < 0) return undefined;
  const [[, { status, body, delay }]] = handedBack.splice(position, 1);
  const headers = [["content-type", "application/x-amz-json-1.0"]];
  return { outcome: { tag: "ok", val: { status, headers, body: encode(body) } }, delay };
}

/** @param {string} operation */
const dynamoDbWrite = (operation) => (DYNAMODB_WRITE.test(operation) ? `DynamoDB ${operation}` : undefined);

/** A progressive response stores nothing, and skills rightly do not wait for it. @param {Outgoing} request */
function httpWrite({ method, url }) {
  return /^(GET|HEAD|OPTIONS)$/.test(method) || ALEXA_DIRECTIVES.test(url) ? undefined : `${method} ${url}`;
}
