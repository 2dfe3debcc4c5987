const i18next = require('i18next');
const sprintf = require('i18next-sprintf-postprocessor');
const _ = require('lodash');
const { DateTime, Duration } = require('luxon');
const moment = require('moment-timezone');

const INSTANT = '2026-03-29T00:30:00Z';

exports.I18next = async () => {
  const ar = { apple_one: 'تفاحة', apple_few: '{{count}} تفاحات', apple_many: '{{count}} تفاحة' };
  const en = { price: 'It costs {{n, currency(USD)}}', old: 'Hello %s', escaped: '{{name}}' };
  const resources = { ar: { translation: ar }, en: { translation: en } };
  const t = await i18next.createInstance().use(sprintf).init({ lng: 'ar-SA', fallbackLng: 'en', resources });
  return [
    [1, 3, 11].map((count) => t('apple', { count })),
    t('price', { n: 1234.5, lng: 'en-US' }),
    t('old', { postProcess: 'sprintf', sprintf: ['you'] }),
    t('escaped', { name: '<b>' }),
  ];
};

exports.Luxon = () => {
  const time = DateTime.fromISO(INSTANT, { zone: 'Europe/Berlin' });
  return [
    time.plus({ hours: 1 }).toISO(),
    time.setLocale('de-DE').toLocaleString(DateTime.DATETIME_FULL),
    time.setZone('America/New_York').setLocale('en-US').toFormat('cccc, LLLL d, h:mm a'),
    time.minus({ days: 2 }).setLocale('fr-FR').toRelative({ base: time }),
    Duration.fromISO('PT90M').rescale().toHuman(),
    DateTime.fromISO(INSTANT).zoneName,
  ];
};

exports.Moment = () => [
  moment.tz(INSTANT, 'Asia/Kolkata').format('LLLL z'),
  moment(INSTANT).tz('Europe/London').add(1, 'hour').format(),
  moment(INSTANT).locale('de').format('dddd, LL'),
  moment.duration(3, 'days').humanize(),
];

exports.Small = async () => [
  [process.env.GREETING, process.env.PRESET],
  await import('uuid').then((uuid) => [uuid.validate(uuid.v4()), uuid.version(uuid.v7()), uuid.v5('alexa', uuid.v5.DNS)]),
  [_.chunk([1, 2, 3], 2), _.startCase('hello_wörld'), _.template('<%= a %>')({ a: 1 }), _.cloneDeep({ at: new Date(0) })],
  require('lodash/fp').flow(String, _.toUpper)('fp'),
];
