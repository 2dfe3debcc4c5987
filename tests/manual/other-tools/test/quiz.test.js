const alexaTest = require("alexa-skill-test-framework");

alexaTest.initialize(require("../index.js"), "amzn1.ask.skill.quiz", "amzn1.ask.account.player");

describe("the quiz", () => {
  alexaTest.test([{ request: alexaTest.getLaunchRequest(), saysLike: "Welcome", shouldEndSession: false }]);
});
