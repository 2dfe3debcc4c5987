// Each framework gets a request of its own, since the ids and times of the real one differ between the two sides.
function envelope() {
  const [user, application] = [{ userId: 'amzn1.ask.account.PLAYER' }, { applicationId: 'amzn1.ask.skill.QUIZ' }];
  const intent = { name: 'NameIntent', confirmationStatus: 'NONE', slots: { name: { name: 'name', value: 'Zoë' } } };
  return {
    version: '1.0',
    session: { new: true, sessionId: 'session', user, application, attributes: {} },
    context: { System: { user, application, device: { deviceId: 'device', supportedInterfaces: {} } } },
    request: { type: 'IntentRequest', requestId: 'request', timestamp: '2026-03-01T09:00:00Z', locale: 'en-US', intent },
  };
}

/** Express on Lambda has no server. An adapter hands it the event of a function URL. */
async function useExpress(express) {
  const app = express();
  app.use(express.json());
  app.post('/skills/:skill', ({ body, params, query }, response) => response.json({ params, query, slots: body.request.intent.slots }));
  const handler = require('serverless-http')(app);
  const post = (rawPath) => handler({
    version: '2.0',
    rawPath,
    rawQueryString: 'stage=test',
    headers: { 'content-type': 'application/json' },
    requestContext: { http: { method: 'POST', sourceIp: '192.0.2.1' } },
    body: JSON.stringify(envelope()),
  }, {});
  return [await post('/skills/quiz'), await post('/elsewhere')];
}

module.exports = {
  express: () => useExpress(require('express')),
  'express-v4': () => useExpress(require('express-v4')),

  async '@middy/core'() {
    const { default: middy } = await import('@middy/core');
    const steps = [];
    const handler = middy(async (event) => event.request.intent.name).use({
      before: () => void steps.push('before'),
      after: ({ response }) => void steps.push(`after ${response}`),
    });
    return [await handler(envelope(), { getRemainingTimeInMillis: () => 8000 }), steps];
  },

  async 'ask-sdk-core'() {
    const Alexa = require('ask-sdk-core');
    const handle = ({ requestEnvelope, responseBuilder }) => {
      const name = Alexa.escapeXmlCharacters(`${Alexa.getSlotValue(requestEnvelope, 'name')} & co`);
      return responseBuilder.speak(`Hello ${name}.`).addElicitSlotDirective('age').getResponse();
    };
    const skill = Alexa.SkillBuilders.custom().addRequestHandlers({ canHandle: () => true, handle }).create();
    return (await skill.invoke(envelope())).response;
  },

  'ask-sdk-model'() {
    const { DefaultApiClient } = require('ask-sdk-core');
    const { UpsServiceClient } = require('ask-sdk-model').services.ups;
    const client = new UpsServiceClient({ apiClient: new DefaultApiClient(), apiEndpoint: 'https://api.example.test', authorizationValue: 'dummy' });
    return client.getSystemTimeZone('device');
  },

  async 'alexa-app'() {
    const app = new (require('alexa-app').app)('quiz');
    app.intent('NameIntent', { slots: { name: 'AMAZON.FirstName' }, utterances: ['{I am|call me} {-|name}'] }, (request, response) => {
      request.getSession().set('name', request.slot('name'));
      response.say(`Hello ${request.slot('name')}.`).card({ type: 'Simple', title: 'Hi', content: 'There' }).shouldEndSession(false, 'Ready?');
    });
    return [await app.request(envelope()), app.utterances()];
  },

  async 'jovo-framework'() {
    const { App, Lambda } = require('jovo-framework');
    const { Alexa } = require('jovo-platform-alexa');
    const app = new App({ logging: false });
    app.use(new Alexa());
    app.setHandler({
      NameIntent() {
        this.$session.$data.name = this.$inputs.name.value;
        this.followUpState('Ready').ask(this.$speech.addText(`Hello ${this.$inputs.name.value}.`).addBreak('300ms'), 'Ready?');
      },
    });
    return new Promise((resolve, reject) => {
      app.handle(new Lambda(envelope(), {}, (error, response) => (error ? reject(error) : resolve(response)))).catch(reject);
    });
  },

  'ssml-builder'() {
    const Speech = require('ssml-builder/amazon_speech');
    return new Speech().say('Fish & chips').pause('500ms').sayAs({ word: '12', interpret: 'ordinal' }).whisper('quietly').ssml();
  },

  'speechmarkdown-js'() {
    const speech = new (require('speechmarkdown-js').SpeechMarkdown)();
    const markdown = 'Wait [500ms] for the (12)[ordinal] ++time++, (please)[whisper].';
    return [speech.toSSML(markdown, { platform: 'amazon-alexa' }), speech.toText(markdown)];
  },
};
