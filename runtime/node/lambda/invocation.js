// One call of the handler, and which of its answers counts. This follows aws-lambda-ric, Lambda's own client.
import { host } from "../core/engine.js";
import { variables } from "../core/environment.js";
import { skill } from "./skill.js";

/** @typedef {{error: unknown} | {text: string}} Outcome */

const { parse, stringify } = JSON;
const getRemainingTimeInMillis = () => Math.floor(host("process.remainingTime"));

export class Invocation {
  /** What has been sent to Lambda. @type {Outcome | undefined} */
  outcome;
  /** What the callback was given, which is only sent once the event loop is empty. @type {{value: unknown} | undefined} */
  held;

  /** @param {number} number Of the requests that this process has had. */
  constructor(number) {
    this.number = number;
  }

  get isAnswered() {
    return this.outcome !== undefined || this.held !== undefined;
  }

  /** @param {unknown} error @param {unknown} [value] */
  settle(error, value) {
    if (!this.isAnswered) this.outcome = error === undefined || error === null ? serialise(value) : { error };
  }

  /** @param {Function} handler @param {string} request */
  callLambdaHandler(handler, request) {
    const succeed = (/** @type {unknown} */ value) => this.settle(null, value);
    const fail = (/** @type {unknown} */ error) => this.settle(error ?? "handled");
    const done = (/** @type {unknown} */ error, /** @type {unknown} */ value) => this.settle(error, value);
    const hasCallbacks = skill.runtime < 24;
    /** @type {Record<string, unknown>} */
    const context = hasCallbacks ? { callbackWaitsForEmptyEventLoop: true, succeed, fail, done } : {};
    describeFunction(context, this.number);
    /** @param {unknown} error @param {unknown} [value] */
    const callback = (error, value) => {
      const waits = (error === undefined || error === null) && context.callbackWaitsForEmptyEventLoop;
      if (!waits) this.settle(error, value);
      else if (!this.isAnswered) this.held = { value };
    };
    const rest = [
      hasCallbacks ? callback : undefined,
      ...(variables.SKILL_SANDBOX_DEBUG_ARGUMENT === "true" ? [true] : []),
    ];
    try {
      const result = handler(parse(request), context, ...rest);
      if (typeof result?.then === "function") result.then(succeed, fail)?.catch?.(fail);
      else if (!hasCallbacks) succeed(result);
    } catch (error) {
      callback(error);
    }
  }

  /** For a skill that is written against the WIT. @param {Function} handler @param {string} request */
  async callWitHandler(handler, request) {
    try {
      const text = await handler(request);
      if (typeof text !== "string") throw new TypeError("`handle` must return the response as JSON text");
      this.outcome = { text };
    } catch (error) {
      this.outcome = { error };
    }
  }

  /** What Lambda gets once there is nothing left to wait for. @param {Function} handler */
  finishAtEmptyLoop(handler) {
    const mustSettle = handler.constructor?.name === "AsyncFunction" || skill.runtime >= 24;
    if (this.held) {
      this.outcome = serialise(this.held.value);
    } else if (mustSettle && skill.runtime >= 20) {
      const message = "Runtime.NodeJsExit: the handler's promise never settled, and nothing was left to wait for";
      this.outcome = { error: message };
    } else {
      this.outcome = { text: "null" };
    }
  }
}

/** @param {Record<string, unknown>} context @param {number} number */
function describeFunction(context, number) {
  const serial = 1e11 + number;
  variables._X_AMZN_TRACE_ID = `Root=1-00000000-000000000000${serial};Parent=0000000000000001;Sampled=0`;
  context.functionVersion = variables.AWS_LAMBDA_FUNCTION_VERSION;
  context.functionName = variables.AWS_LAMBDA_FUNCTION_NAME;
  context.memoryLimitInMB = variables.AWS_LAMBDA_FUNCTION_MEMORY_SIZE;
  context.logGroupName = variables.AWS_LAMBDA_LOG_GROUP_NAME;
  context.logStreamName = variables.AWS_LAMBDA_LOG_STREAM_NAME;
  context.clientContext = undefined;
  context.identity = undefined;
  context.invokedFunctionArn = `arn:aws:lambda:${variables.AWS_REGION}:123456789012:function:${context.functionName}`;
  context.awsRequestId = `00000000-0000-4000-8000-${serial}`;
  context.getRemainingTimeInMillis = getRemainingTimeInMillis;
}

/** @param {unknown} value @returns {Outcome} */
function serialise(value) {
  try {
    return { text: stringify(value) ?? "null" };
  } catch (error) {
    return { error: new Error(`Unable to stringify response body: ${error.message}`) };
  }
}
