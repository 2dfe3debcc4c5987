// What these jobs print to standard output is compared too, so none prints a time, a process id or a host name.
const { setTimeout: sleep } = require('node:timers/promises');

module.exports = {
  async pino() {
    const logger = require('pino')({ base: { skill: 'quiz' }, timestamp: false, redact: ['user.token'] });
    logger.debug('hidden');
    logger.info({ user: { id: 7, token: 'abc' } }, 'score is %d', 3);
    logger.child({ intent: 'Answer' }).warn('slow');
    await new Promise((resolve) => logger.flush(resolve));
    await sleep(100);
    return [logger.level, logger.isLevelEnabled('debug')];
  },

  async winston() {
    const { createLogger, format, transports } = require('winston');
    const logger = createLogger({
      format: format.combine(format.splat(), format.json()),
      defaultMeta: { skill: 'quiz' },
      transports: [new transports.Console()],
    });
    logger.debug('hidden');
    logger.info('score is %d', 3);
    logger.child({ intent: 'Answer' }).error('no such slot', { slot: 'city' });
    await new Promise((resolve) => logger.on('finish', resolve).end());
    return logger.level;
  },

  bunyan() {
    const bunyan = require('bunyan');
    const logger = bunyan.createLogger({ name: 'quiz', hostname: 'host', pid: 1 });
    const recent = new bunyan.RingBuffer({ limit: 5 });
    logger.addStream({ type: 'raw', stream: recent, level: 'debug' });
    const time = new Date(0);
    logger.debug({ time }, 'kept, and not printed');
    logger.child({ intent: 'Answer' }).info({ time, pid: 1 }, 'score is %d of %j', 3, [5]);
    return recent.records;
  },

  debug() {
    const debug = require('debug');
    debug.inspectOpts.hideDate = true;
    debug.log = console.log;
    debug.enable('quiz:*,-quiz:noisy');
    debug('quiz:score')('state is %o, and %O', { score: 3, seen: new Set([1]) }, ['a']);
    debug('quiz:noisy')('hidden');
    return [debug.enabled('quiz:score'), debug.enabled('other')];
  },

  loglevel() {
    const log = require('loglevel');
    log.setLevel('info');
    log.debug('hidden');
    log.getLogger('quiz').info('score', { now: 3 });
    return log.getLevel();
  },

  async log4js() {
    const log4js = require('log4js');
    log4js.configure({
      appenders: { out: { type: 'stdout', layout: { type: 'pattern', pattern: '[%p] %c %M %m' } } },
      categories: { default: { appenders: ['out'], level: 'info', enableCallStack: true } },
    });
    const logger = log4js.getLogger('quiz');
    (function answer() {
      logger.info('score', { now: 3 });
    })();
    const level = logger.level.levelStr;
    await new Promise((resolve) => log4js.shutdown(resolve));
    return level;
  },

  '@aws-lambda-powertools/logger'() {
    const { LogFormatter, Logger, LogItem } = require('@aws-lambda-powertools/logger');
    class Timeless extends LogFormatter {
      formatAttributes({ logLevel, message, serviceName }, additional) {
        return new LogItem({ attributes: { level: logLevel, message, service: serviceName } }).addAttributes(additional);
      }

      formatError(error) {
        const { name, message, location } = super.formatError(error);
        return { name, message, location: location.split('/').at(-1) };
      }
    }
    const logger = new Logger({ serviceName: 'quiz', logFormatter: new Timeless() });
    logger.appendKeys({ intent: 'Answer' });
    logger.debug('hidden');
    logger.info('scored', { score: 3n });
    logger.info('recovered', new RangeError('no such slot'));
    return logger.getLevelName();
  },

  '@aws-lambda-powertools/metrics'() {
    const { Metrics, MetricUnit } = require('@aws-lambda-powertools/metrics');
    const metrics = new Metrics({ namespace: 'Skills', serviceName: 'quiz' });
    metrics.addDimension('locale', 'en-US');
    metrics.addMetric('answers', MetricUnit.Count, 1);
    metrics.addMetric('answers', MetricUnit.Count, 2);
    const serialized = metrics.serializeMetrics();
    return { ...serialized, _aws: { ...serialized._aws, Timestamp: typeof serialized._aws.Timestamp } };
  },
};
