// On alexa-sdk, the kit's first version, which answers through `context.succeed`.
const Alexa = require('alexa-sdk');

exports.handler = function (event, context) {
  const alexa = Alexa.handler(event, context);
  alexa.dynamoDBTableName = 'Legacy';
  alexa.saveBeforeResponse = true;
  alexa.resources = { 'en-US': { translation: { VISITS: 'Visit %d.' } } };
  alexa.registerHandlers({
    Unhandled() {
      this.attributes.visits = (this.attributes.visits || 0) + 1;
      this.emit(':ask', this.t('VISITS', this.attributes.visits), 'Again?');
    },
  });
  alexa.execute();
};
