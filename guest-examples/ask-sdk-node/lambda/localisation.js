const Alexa = require("ask-sdk-core");
const i18next = require("i18next");
const resources = require("./strings.json");

/** @typedef {Alexa.HandlerInput & {t: (key: string, options?: object) => string}} Input */

/** Gives each request a `t` for its locale, which picks one of a list of variations. */
exports.Localisation = {
  /** @param {Input} input */
  async process(input) {
    const translate = await i18next.init({ lng: Alexa.getLocale(input.requestEnvelope), resources });
    input.t = (key, options) => {
      const variations = [translate(key, { ...options, returnObjects: true })].flat();
      return String(variations[Math.floor(Math.random() * variations.length)]);
    };
  },
};
