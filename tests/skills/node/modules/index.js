// ES modules, with Node's rules for importing CommonJS, and `await` at the top level.
import * as Alexa from 'ask-sdk-core';
import i18next from 'i18next';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { validate, v4 } from 'uuid';
import count, { increment, total } from './lib/counter.js';
import compiled from './lib/compiled.cjs';

const __dirname = dirname(fileURLToPath(import.meta.url));
const require = createRequire(import.meta.url);
const manifest = JSON.parse(await readFile(new URL('package.json', import.meta.url)));
await i18next.init({ lng: 'en', resources: { en: { translation: { hello: 'Hello.' } } } });

const skill = Alexa.SkillBuilders.custom()
  .addRequestHandlers({
    canHandle: () => true,
    async handle({ attributesManager, responseBuilder }) {
      increment();
      const name = 'counter';
      const loaded = await import(`./lib/${name}.js`);
      const found = [count(), total, loaded.total, compiled.default, manifest.name, require(`${__dirname}/package.json`).type, validate(v4())];
      attributesManager.setSessionAttributes({ found });
      return responseBuilder.speak(i18next.t('hello')).reprompt('Again?').getResponse();
    },
  })
  .create();

export const handler = async (event, context) => skill.invoke(event, context);
