// A pet shop with a bug for each name in `bugs.json`. Without them it is sound, and does all that looks like a bug:
// it picks words at random, caches in a global, shares a table between users, logs, and says "None" and "undefined".
const bugs = require('./bugs.json');
const table = require('./table.js');

const has = (bug) => bugs.includes(bug);
const pick = (list) => list[Math.floor(Math.random() * list.length)];
const STRINGS = {
  en: { HELP_MSG: 'None of this is hard. Division by zero is undefined.' },
  de: has('translation') ? {} : { HELP_MSG: 'Das kostet null Euro.' },
};
const FACTS = ['Cats purr.', 'Dogs dream.', 'Fish sleep.', 'Owls stare.', 'Bees dance.', 'Rats laugh.', 'Ants farm.'];
const MOOD = pick(['Lovely day.', 'Nasty weather.']);
const EMPTY_BASKET = { items: 0 };

let prices;
const colours = new Map();

const say = (text, shouldEndSession) => ({ outputSpeech: { type: 'PlainText', text }, shouldEndSession });
const ask = (text) => ({ ...say(`${text} What next?`, false), reprompt: say('What next?') });

const handlers = {
  async LaunchRequest({ user }) {
    const { visits = 0, day } = await table.load(user);
    const today = Math.floor(Date.now() / 864e5);
    await table.save(user, { visits: visits + 1, day: today });
    if (day < today) return ask(`It has been ${today - (has('nan') ? undefined : day)} days.`);
    return ask(`${pick(['Hello.', 'Hi there.'])} ${MOOD}`);
  },
  FactIntent: () => ask(has('rareCrash') ? FACTS[Math.round(Math.random() * FACTS.length)].trim() : pick(FACTS)),
  PriceIntent({ slot }) {
    prices ??= { cat: 5, dog: 7, fish: 1, owl: 9, ...(has('undefined') ? {} : { rat: 2 }) };
    const match = slot?.resolutions?.resolutionsPerAuthority[0];
    if (!slot.value || (!match.values && !has('swallow'))) return ask('We have no such pet.');
    return ask(`That costs ${prices[match.values[0].value.name]} coins.`);
  },
  NameIntent: ({ slot }) => ask(`Nice to meet you, ${slot.value ?? (has('none') ? 'None' : 'stranger')}.`),
  PaintIntent({ slot, session, user }) {
    if (has('cold')) colours.set(user, slot.value);
    else session.colour = slot.value;
    return ask('Painted.');
  },
  LookIntent({ session, user }) {
    const colour = has('cold') ? colours.get(user) : session.colour;
    return ask(`${pick(['Look.', 'See.'])} It is ${colour ?? 'bare'}.`);
  },
  BuyIntent({ session }) {
    session.basket ??= has('leak') ? EMPTY_BASKET : { ...EMPTY_BASKET };
    session.basket.items += 1;
    return ask(`${pick(['Done.', 'Fine.'])} Your basket holds ${session.basket.items}.`);
  },
  async SignIntent() {
    const { count = 0 } = await table.load('guest book');
    await table.save('guest book', { count: count + 1 });
    return ask(`You are guest number ${count + 1}.`);
  },
  QuizIntent({ session }) {
    Object.assign(session, { answer: 100 + Math.floor(Math.random() * 800), right: session.right ?? 0 });
    return ask(`Repeat ${session.answer}.`);
  },
  AnswerIntent(turn) {
    if (Number(turn.slot.value) !== turn.session.answer) return ask('That is not it.');
    turn.session.right += 1;
    if (turn.session.right === 3 && has('crash')) throw new Error('there is no prize');
    return handlers.QuizIntent(turn);
  },
  NapIntent: () => new Promise((resolve) => setTimeout(() => resolve(ask('I am awake.')), has('hang') ? 60_000 : 2000)),
  'AMAZON.HelpIntent': ({ language }) => ask(STRINGS[language].HELP_MSG ?? 'HELP_MSG'),
  'AMAZON.FallbackIntent': () => ask('You can say {{example}}.'.replace(has('placeholder') ? '{{sample}}' : '{{example}}', 'help')),
  'AMAZON.StopIntent': () => say(has('question') ? 'Will you come again?' : 'Goodbye.', true),
  'AMAZON.CancelIntent': () => say('Goodbye.', has('shape') ? 'yes' : true),
  SessionEndedRequest: () => ({}),
};

exports.handler = async ({ request, session: { attributes: session = {}, user } }) => {
  const name = request.intent?.name ?? request.type;
  const [slot] = Object.values(request.intent?.slots ?? {});
  console.error(`handling ${name}; errors so far: none`);
  const turn = { slot, session, user: user.userId, language: request.locale.slice(0, 2) };
  let response;
  try {
    response = await handlers[name](turn);
  } catch (error) {
    if (name !== 'PriceIntent') throw error;
    console.log(error);
    response = ask('Sorry, I had trouble.');
  }
  return { version: '1.0', sessionAttributes: session, response };
};
