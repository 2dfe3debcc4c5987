// Adds up numbers. On every turn it sets up i18next, reads from DynamoDB and writes to it.
const Alexa = require('ask-sdk-core');
const { DynamoDbPersistenceAdapter } = require('ask-sdk-dynamodb-persistence-adapter');
const i18next = /** @type {import('i18next').i18n} */ (/** @type {unknown} */ (require('i18next')));

const translation = {
  WELCOME: 'Welcome. What shall I add?',
  FIRST: 'What shall I add?',
  SUM: 'That makes {{total}}. What next?',
  NEXT: 'What next?',
  GOODBYE: 'The total is {{total}}. Goodbye.',
};

exports.handler = Alexa.SkillBuilders.custom()
  .addRequestHandlers({
    canHandle: () => true,
    async handle({ requestEnvelope, attributesManager, responseBuilder }) {
      const { request } = requestEnvelope;
      const t = await i18next.init({ lng: request.locale, resources: { en: { translation } } });
      const name = request.type === 'IntentRequest' ? request.intent.name : request.type;
      const added = name === 'AddIntent' ? Number(Alexa.getSlotValue(requestEnvelope, 'n')) : 0;
      const total = (attributesManager.getSessionAttributes().total ?? 0) + added;
      attributesManager.setSessionAttributes({ total });
      const { turns = 0 } = await attributesManager.getPersistentAttributes();
      attributesManager.setPersistentAttributes({ total, turns: turns + 1 });
      await attributesManager.savePersistentAttributes();
      if (name === 'LaunchRequest') return responseBuilder.speak(t('WELCOME')).reprompt(t('FIRST')).getResponse();
      if (name === 'AddIntent') return responseBuilder.speak(t('SUM', { total })).reprompt(t('NEXT')).getResponse();
      return responseBuilder.speak(t('GOODBYE', { total })).withShouldEndSession(true).getResponse();
    },
  })
  .withPersistenceAdapter(new DynamoDbPersistenceAdapter({ tableName: 'Totals' }))
  .lambda();
