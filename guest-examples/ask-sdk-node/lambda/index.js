// The number quiz as an ordinary Lambda function on the ASK SDK.
const Alexa = require("ask-sdk-core");
const { DynamoDbPersistenceAdapter } = require("ask-sdk-dynamodb-persistence-adapter");
const handlers = require("./handlers");
const { Localisation } = require("./localisation");

exports.handler = Alexa.SkillBuilders.custom()
  .addRequestHandlers(...handlers)
  .addRequestInterceptors(Localisation)
  .withPersistenceAdapter(new DynamoDbPersistenceAdapter({ tableName: String(process.env.DYNAMODB_PERSISTENCE_TABLE_NAME) }))
  .withApiClient(new Alexa.DefaultApiClient())
  .lambda();
