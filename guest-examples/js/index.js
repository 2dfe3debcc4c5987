// The number quiz, written against the WIT's imports.
import clock from "skill-sandbox:skill/clock@0.1.0";
import i18n from "skill-sandbox:skill/i18n@0.1.0";
import { NEW_PLAYER, loadPlayer, savePlayer } from "./scores.js";

/** @typedef {{hard: boolean, round: number, score: number, a: number, b: number, answer: number}} Game */
/** @typedef {{userId: string, slots: any, t: (key: string, options?: object) => string}} Turn */

const ROUNDS = 3;
const DAY_MILLISECONDS = 24 * 3600 * 1000;

/** @param {string} envelope @returns {string} */
export function handle(envelope) {
  const { request, session, context } = JSON.parse(envelope);
  /** @type {Turn} */
  const turn = {
    userId: context.System.user.userId,
    slots: request.intent?.slots ?? {},
    t: (key, options) => i18n.translate(request.locale, key, options ? JSON.stringify(options) : ""),
  };
  const game = session?.attributes?.round ? session.attributes : undefined;
  return JSON.stringify({ version: "1.0", ...route(request.intent?.name ?? request.type, turn, game) });
}

/** @param {string} name @param {Turn} turn @param {Game} [game] */
function route(name, turn, game) {
  const { t } = turn;
  if (name === "LaunchRequest") return welcome(turn);
  if (name === "StartIntent" || (name === "AMAZON.YesIntent" && !game)) {
    const { level } = turn.slots;
    const canonical = level?.resolutions?.resolutionsPerAuthority[0].values?.[0].value.name ?? level?.value;
    return ask(turn, t("START"), newRound(canonical === "hard", 1, 0));
  }
  if (name === "AnswerIntent" && game) return answer(turn, game);
  if (/Stop|Cancel/.test(name) || (name === "AMAZON.NoIntent" && !game)) return { response: say(t("GOODBYE")) };
  if (!name.endsWith("Intent")) return { response: {} };
  return game ? ask(turn, t("HELP"), game) : { response: say(`${t("HELP")} ${t("READY")}`, t("READY")) };
}

/** @param {Turn} turn */
function welcome({ userId, t }) {
  const stored = loadPlayer(userId);
  const player = { ...NEW_PLAYER, ...stored };
  const today = Math.floor((Number(clock.now()) + clock.utcOffset() * 1000) / DAY_MILLISECONDS);
  if (player.lastDay !== today) {
    player.streak = player.lastDay === today - 1 ? player.streak + 1 : 1;
    savePlayer(userId, { ...player, lastDay: today });
  }
  const greeting = stored ? t("WELCOME_BACK", { count: player.best }) : t("WELCOME");
  const streak = player.streak > 1 ? [t("STREAK", { count: player.streak })] : [];
  return { response: say([greeting, ...streak, t("READY")].join(" "), t("READY")) };
}

/** @param {Turn} turn @param {Game} game */
function answer(turn, game) {
  const { userId, slots, t } = turn;
  const guess = Number.parseInt(slots.n?.value);
  if (Number.isNaN(guess)) return ask(turn, t("NOT_A_NUMBER"), game);
  const score = game.score + Number(guess === game.answer);
  const verdict = guess === game.answer ? t("RIGHT", { count: score }) : t("WRONG", { answer: game.answer });
  console.log(`round ${game.round}: score is now ${score}`);
  if (game.round < ROUNDS) return ask(turn, verdict, newRound(game.hard, game.round + 1, score));

  const player = { ...NEW_PLAYER, ...loadPlayer(userId) };
  savePlayer(userId, { ...player, best: Math.max(player.best, score), played: player.played + 1 });
  const result = t("RESULT", { count: score });
  return { response: { ...say(`${verdict} ${result}`), card: { type: "Simple", title: t("TITLE"), content: result } } };
}

/** @param {boolean} hard @param {number} round @param {number} score @returns {Game} */
function newRound(hard, round, score) {
  const [a, b] = [Math.random(), Math.random()].map((random) => Math.floor(random * 9) + (hard ? 11 : 1));
  return { hard, round, score, a, b, answer: a + b };
}

/** @param {Turn} turn @param {string} lead @param {Game} game */
function ask({ t }, lead, game) {
  const question = t("QUESTION", game);
  return { sessionAttributes: game, response: say(`${lead} ${question}`, question) };
}

/** The session stays open if there is a reprompt. @param {string} text @param {string} [reprompt] */
function say(text, reprompt) {
  const speech = (/** @type {string} */ text) => ({ outputSpeech: { type: "PlainText", text } });
  return { ...speech(text), reprompt: reprompt && speech(reprompt), shouldEndSession: !reprompt };
}
