const Alexa = require("ask-sdk-core");

/** @typedef {import('./localisation').Input} Input */
/** @typedef {{canHandle(input: Input): boolean, handle(input: Input): any}} Handler */

const ROUNDS = 3;

/** @type {Handler} */
const Launch = {
  canHandle: ({ requestEnvelope }) => Alexa.getRequestType(requestEnvelope) === "LaunchRequest",
  async handle(input) {
    const { attributesManager, responseBuilder, t } = input;
    const player = await attributesManager.getPersistentAttributes();
    let speech = Object.keys(player).length > 0 ? t("WELCOME_BACK", { count: player.best ?? 0 }) : t("WELCOME");
    const today = await deviceDay(input);
    if (player.lastDay !== today) {
      player.streak = player.lastDay === today - 1 ? player.streak + 1 : 1;
      player.lastDay = today;
      await attributesManager.savePersistentAttributes();
    }
    if (player.streak > 1) speech += ` ${t("STREAK", { count: player.streak })}`;
    return responseBuilder
      .speak(`${speech} ${t("READY")}`)
      .reprompt(t("READY"))
      .getResponse();
  },
};

/** @type {Handler} */
const Start = {
  canHandle: (input) => isIntent(input, "StartIntent") || (isIntent(input, "AMAZON.YesIntent") && !isPlaying(input)),
  handle(input) {
    const level = Alexa.getSlot(input.requestEnvelope, "level");
    const hard = (level?.resolutions?.resolutionsPerAuthority?.[0].values?.[0].value.name ?? level?.value) === "hard";
    input.attributesManager.setSessionAttributes({ hard, round: 1, score: 0, ...newSum(hard) });
    return askSum(input, input.t("START"));
  },
};

/** @type {Handler} */
const Answer = {
  canHandle: (input) => isIntent(input, "AnswerIntent") && isPlaying(input),
  async handle(input) {
    const { attributesManager, requestEnvelope, responseBuilder, t } = input;
    const guess = parseInt(Alexa.getSlotValue(requestEnvelope, "n"), 10);
    if (Number.isNaN(guess)) return askSum(input, t("NOT_A_NUMBER"));

    const game = attributesManager.getSessionAttributes();
    const verdict = guess === game.answer ? t("RIGHT", { count: ++game.score }) : t("WRONG", { answer: game.answer });
    console.log(`round ${game.round}: score is now ${game.score}`);
    if (game.round < ROUNDS) {
      Object.assign(game, newSum(game.hard), { round: game.round + 1 });
      return askSum(input, verdict);
    }
    const player = await attributesManager.getPersistentAttributes();
    player.best = Math.max(player.best ?? 0, game.score);
    player.played = (player.played ?? 0) + 1;
    await attributesManager.savePersistentAttributes();
    const result = t("RESULT", { count: game.score });
    responseBuilder.speak(`${verdict} ${result}`).withSimpleCard(t("TITLE"), result);
    return responseBuilder.withShouldEndSession(true).getResponse();
  },
};

/** @type {Handler} */
const Stop = {
  canHandle: (input) =>
    isIntent(input, "AMAZON.StopIntent", "AMAZON.CancelIntent") ||
    (isIntent(input, "AMAZON.NoIntent") && !isPlaying(input)),
  handle: ({ responseBuilder, t }) => responseBuilder.speak(t("GOODBYE")).withShouldEndSession(true).getResponse(),
};

/** @type {Handler} */
const Help = {
  canHandle: ({ requestEnvelope }) => Alexa.getRequestType(requestEnvelope) === "IntentRequest",
  handle(input) {
    const { responseBuilder, t } = input;
    if (isPlaying(input)) return askSum(input, t("HELP"));
    return responseBuilder
      .speak(`${t("HELP")} ${t("READY")}`)
      .reprompt(t("READY"))
      .getResponse();
  },
};

/** @type {Handler} */
const AnythingElse = { canHandle: () => true, handle: ({ responseBuilder }) => responseBuilder.getResponse() };

module.exports = [Launch, Start, Answer, Stop, Help, AnythingElse];

/** @param {Input} input @param {...string} names */
function isIntent({ requestEnvelope }, ...names) {
  return (
    Alexa.getRequestType(requestEnvelope) === "IntentRequest" && names.includes(Alexa.getIntentName(requestEnvelope))
  );
}

/** @param {Input} input */
function isPlaying({ attributesManager }) {
  return "round" in attributesManager.getSessionAttributes();
}

/** Days since 1970, on the device's calendar. @param {Input} input */
async function deviceDay({ requestEnvelope, serviceClientFactory }) {
  const timeZone = await serviceClientFactory
    ?.getUpsServiceClient()
    .getSystemTimeZone(Alexa.getDeviceId(requestEnvelope));
  return Date.parse(new Date().toLocaleDateString("en-CA", { timeZone })) / (24 * 3600 * 1000);
}

/** @param {boolean} hard */
function newSum(hard) {
  const term = () => Math.ceil(Math.random() * 9) + (hard ? 10 : 0);
  const [a, b] = [term(), term()];
  return { a, b, answer: a + b };
}

/** @param {Input} input @param {string} lead */
function askSum({ attributesManager, responseBuilder, t }, lead) {
  const { a, b } = attributesManager.getSessionAttributes();
  return responseBuilder
    .speak(`${lead} ${t("QUESTION", { a, b })}`)
    .reprompt(t("QUESTION", { a, b }))
    .getResponse();
}
