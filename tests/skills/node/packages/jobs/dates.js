const INSTANT = '2026-03-08T06:30:00Z';

module.exports = {
  moment() {
    const moment = require('moment');
    const start = moment(INSTANT);
    return [
      start.clone().add(1, 'month').endOf('isoWeek').format('dddd, MMMM Do YYYY, h:mm a'),
      start.clone().locale('de').format('LLLL'),
      start.from('2026-03-01'),
      moment('2026-W11').format(),
      moment.duration('PT1H30M').humanize(),
    ];
  },

  'moment-timezone'() {
    const moment = require('moment-timezone');
    const start = moment.tz(INSTANT, 'America/New_York');
    return [start.format('LT z'), start.add(1, 'hour').format('LT z'), moment.tz('2026-07-01 09:00', 'Asia/Kolkata').toISOString(), moment.tz.guess()];
  },

  dayjs() {
    const dayjs = require('dayjs');
    for (const plugin of ['utc', 'timezone', 'relativeTime', 'customParseFormat']) dayjs.extend(require(`dayjs/plugin/${plugin}`));
    require('dayjs/locale/fr');
    return [
      dayjs(INSTANT).tz('Asia/Tokyo').format('YYYY-MM-DD HH:mm Z'),
      dayjs.tz('2026-07-01 09:00', 'Europe/Paris').toISOString(),
      dayjs('31/12/2026', 'DD/MM/YYYY').locale('fr').format('dddd D MMMM'),
      dayjs(INSTANT).from('2026-01-01'),
    ];
  },

  'date-fns'() {
    const { addBusinessDays, format, formatDistance, intervalToDuration, parseISO } = require('date-fns');
    const [start, end] = [parseISO(INSTANT), new Date(2026, 11, 25)];
    const locale = require('date-fns/locale/es');
    return [format(addBusinessDays(start, 3), 'PPPPp', { locale }), formatDistance(start, end), intervalToDuration({ start, end })];
  },

  'date-fns-tz'() {
    const { formatInTimeZone, zonedTimeToUtc } = require('date-fns-tz');
    return [formatInTimeZone(INSTANT, 'America/Los_Angeles', 'yyyy-MM-dd HH:mm zzz'), zonedTimeToUtc('2026-07-01 09:00', 'Europe/Rome')];
  },

  luxon() {
    const { DateTime, Duration } = require('luxon');
    const start = DateTime.fromISO(INSTANT, { zone: 'America/New_York' });
    return [
      start.plus({ hours: 1 }).toISO(),
      start.setLocale('de-DE').toLocaleString(DateTime.DATETIME_FULL),
      start.toRelative({ base: start.minus({ days: 3 }) }),
      Duration.fromISO('PT1H30M').toHuman(),
    ];
  },

  'chrono-node'() {
    const chrono = require('chrono-node');
    return ['next Friday at 5pm', 'in 3 days', 'the 2nd of April', 'never'].map((words) => chrono.parseDate(words, new Date(INSTANT)));
  },

  'iso8601-duration'() {
    const { end, parse, toSeconds } = require('iso8601-duration');
    return [parse('P1DT2H0.5S'), toSeconds(parse('PT1H30M'), new Date(INSTANT)), end(parse('P1M'), new Date(INSTANT))];
  },

  'humanize-duration'() {
    const humanize = require('humanize-duration');
    return [humanize(97_320_500), humanize(5_400_000, { language: 'de', conjunction: ' und ' })];
  },

  suncalc() {
    const { getMoonIllumination, getTimes } = require('suncalc');
    const { sunrise, sunset } = getTimes(new Date(INSTANT), 51.5, -0.1);
    return [sunrise, sunset, getMoonIllumination(new Date(INSTANT)).fraction];
  },
};
