// Each intent runs the probe of its name, and answers with what that found.
require('dotenv').config({ quiet: true });
const Alexa = require('ask-sdk');
const fs = require('fs');
const path = require('path');

const probes = {};
for (const file of fs.readdirSync(path.join(__dirname, 'probes'))) Object.assign(probes, require(`./probes/${file}`));

exports.handler = Alexa.SkillBuilders.standard()
  .addRequestHandlers({
    canHandle: () => true,
    async handle(input) {
      const found = await probes[Alexa.getIntentName(input.requestEnvelope)](input);
      input.attributesManager.setSessionAttributes({ found });
      return input.responseBuilder.speak('Done.').reprompt('Next?').getResponse();
    },
  })
  .withTableName('Players')
  .withAutoCreateTable(true)
  .lambda();
