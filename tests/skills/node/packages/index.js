// Each intent is named after a package, and has it do one ordinary job. The intent `List` names the others.
const fs = require('node:fs');
const path = require('node:path');

const jobs = {};
for (const file of fs.readdirSync(path.join(__dirname, 'jobs'))) Object.assign(jobs, require(`./jobs/${file}`));

exports.handler = async (event) => {
  const { name } = event.request.intent;
  // As text, a result keeps the order of its keys.
  const sessionAttributes = name === 'List' ? { intents: Object.keys(jobs) } : { results: { result: JSON.stringify(await jobs[name]()) } };
  return { version: '1.0', sessionAttributes, response: { shouldEndSession: false, outputSpeech: { type: 'PlainText', text: 'Next?' } } };
};
