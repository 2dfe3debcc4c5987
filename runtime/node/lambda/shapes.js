// Keeps alive the engine's shapes for the objects of a usual request, so that no instance has to make them.
// Only the speed depends on this.

/** @type {unknown[]} */
const kept = [];

/**
 * Keeps an object for each step of building one like `sample`, and like those inside it. The engine makes a new shape
 * for each property that is added, unless a living object has that shape already.
 * @param {unknown} sample
 */
export function keepShapes(sample) {
  if (typeof sample !== "object" || !sample) return;
  const entries = Array.isArray(sample) ? [] : Object.keys(sample).map((key) => [key, 0]);
  for (let count = 0; count <= entries.length; count++) kept.push(Object.fromEntries(entries.slice(0, count)));
  Object.values(sample).forEach(keepShapes);
}

/** @param {string} keys @param {object} [more] */
const having = (keys, more) => ({ ...Object.fromEntries(keys.split(" ").map((key) => [key, 0])), ...more });

const envelope = having("version", {
  session: having("new sessionId", { application: having("applicationId"), attributes: 0, user: having("userId") }),
  context: {
    System: having("application user", {
      device: having("deviceId", { supportedInterfaces: having("AudioPlayer") }),
      ...having("apiEndpoint apiAccessToken"),
    }),
    AudioPlayer: having("playerActivity"),
  },
  request: having("type requestId timestamp locale", {
    intent: having("name confirmationStatus", {
      slots: [having("name value confirmationStatus source", { slotValue: having("type value") })],
    }),
  }),
});

const context = having(
  "callbackWaitsForEmptyEventLoop succeed fail done functionVersion functionName memoryLimitInMB logGroupName " +
    "logStreamName clientContext identity invokedFunctionArn awsRequestId getRemainingTimeInMillis",
);

const response = having("version", {
  response: { outputSpeech: having("type ssml"), ...having("reprompt shouldEndSession") },
  ...having("userAgent sessionAttributes"),
});

const handlerInput = having("requestEnvelope context attributesManager responseBuilder serviceClientFactory");

export function keepUsualShapes() {
  [envelope, context, response, handlerInput].forEach(keepShapes);
}
