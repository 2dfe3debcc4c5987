// Adds up numbers.
const Alexa = require('ask-sdk-core');

/** @param {string} name @param {(input: Alexa.HandlerInput, total: number) => import('ask-sdk-model').Response} handle */
const on = (name, handle) => ({
  /** @param {Alexa.HandlerInput} input */
  canHandle: ({ requestEnvelope: { request } }) =>
    name === (request.type === 'IntentRequest' ? request.intent.name : request.type),
  /** @param {Alexa.HandlerInput} input */
  handle: (input) => handle(input, input.attributesManager.getSessionAttributes().total ?? 0),
});

exports.handler = Alexa.SkillBuilders.custom()
  .addRequestHandlers(
    on('LaunchRequest', (input, total) => {
      input.attributesManager.setSessionAttributes({ total });
      return input.responseBuilder.speak('Welcome. What shall I add?').reprompt('What shall I add?').getResponse();
    }),
    on('AddIntent', (input, before) => {
      const total = before + Number(Alexa.getSlotValue(input.requestEnvelope, 'n'));
      input.attributesManager.setSessionAttributes({ total });
      return input.responseBuilder.speak(`That makes ${total}. What next?`).reprompt('What next?').getResponse();
    }),
    on('AMAZON.StopIntent', (input, total) =>
      input.responseBuilder.speak(`The total is ${total}. Goodbye.`).withShouldEndSession(true).getResponse(),
    ),
    on('SessionEndedRequest', (input) => input.responseBuilder.getResponse()),
  )
  .lambda();
