const PLAYER = { name: 'Zoë & co', scores: [3, 10], best: true };
const DISHES = ['tomato soup', 'potato salad', 'crème brûlée', 'tomato salad'];

module.exports = {
  handlebars() {
    const Handlebars = require('handlebars');
    Handlebars.registerHelper('twice', (number) => number * 2);
    return Handlebars.compile('{{name}}:{{#each scores}} {{twice this}}{{#unless @last}},{{/unless}}{{/each}}')(PLAYER);
  },

  mustache: () => require('mustache').render('{{name}}/{{{name}}}{{#scores}} {{.}}{{/scores}}{{^best}} no{{/best}}', PLAYER),

  ejs: () => require('ejs').render('<%= name %><% scores.forEach((score) => { %> <%- score %><% }) %>', PLAYER),

  'sprintf-js'() {
    const { sprintf } = require('sprintf-js');
    return [sprintf('%2$s has %1$05.1f', 2.25, 'Zoë'), sprintf('%(name)s: %(scores[1])x %(scores)j', PLAYER)];
  },

  async i18next() {
    const translation = { point_one: '{{count}} Punkt', point_other: '{{count}} Punkte', price: '{{value, currency(EUR)}}', all: '{{names, list}}' };
    const t = await require('i18next').createInstance().init({ lng: 'de-DE', resources: { de: { translation } } });
    return [t('point', { count: 1 }), t('point', { count: 2 }), t('price', { value: 1234.5 }), t('all', { names: ['A', 'B', 'C'] }), t('missing')];
  },

  async 'intl-messageformat'() {
    const { IntlMessageFormat } = await import('intl-messageformat');
    const message = '{place, selectordinal, one {#st} two {#nd} few {#rd} other {#th}} with {share, number, percent} on {day, date, long}';
    return new IntlMessageFormat(message, 'en-GB').format({ place: 22, share: 0.256, day: new Date('2026-03-08') });
  },

  'fuse.js'() {
    const Fuse = require('fuse.js');
    return new Fuse(DISHES, { includeScore: true }).search('tomatoe sup');
  },

  'string-similarity': () => require('string-similarity').findBestMatch('tomatoe salat', DISHES),

  pluralize() {
    const pluralize = require('pluralize');
    return [pluralize('child', 3, true), pluralize('Potato'), pluralize.singular('knives')];
  },

  'number-to-words'() {
    const { toOrdinal, toWords, toWordsOrdinal } = require('number-to-words');
    return [toWords(1_234_567), toOrdinal(23), toWordsOrdinal(101)];
  },

  numeral() {
    const numeral = require('numeral');
    return [numeral(1234567.895).format('$0,0.00'), numeral(1_460_000).format('0.0a'), numeral('43%').value()];
  },
};
