// The objects of a usual request, with their keys in the usual order. Only the speed depends on these.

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
  "callbackWaitsForEmptyEventLoop succeed fail done functionName functionVersion memoryLimitInMB logGroupName " +
    "logStreamName invokedFunctionArn awsRequestId getRemainingTimeInMillis",
);

const response = having("version", {
  response: { outputSpeech: having("type ssml"), ...having("reprompt shouldEndSession") },
  ...having("userAgent sessionAttributes"),
});

const handlerInput = having("requestEnvelope context attributesManager responseBuilder serviceClientFactory");

export const USUAL_OBJECTS = [envelope, context, response, handlerInput];
