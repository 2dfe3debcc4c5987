const FEED = `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0"><channel><title>Town news</title>
<item id="1"><title>Caf&#233; opens</title><pubDate>Tue, 03 Mar 2026 09:30:00 +0100</pubDate><description><![CDATA[<p>At <b>nine</b></p>]]></description>
<enclosure url="https://media.example.test/1.mp3" length="12" type="audio/mpeg"/></item>
<item id="2"><title>Fish &amp; chips</title><pubDate>Wed, 4 Mar 2026 18:00:00 EST</pubDate></item>
</channel></rss>`;

const PAGE = `<!doctype html><title>Menu</title><h1>Today&rsquo;s menu</h1>
<ul id="menu"><li class="dish" data-price="4.5">Soup &amp; bread<li class="dish sold-out" data-price="7">Crème brûlée</ul>
<table><tr><td>Open<td>9–17</table><p>See <a href="/more">more</a>.`;

const CALENDAR = [
  'BEGIN:VCALENDAR', 'VERSION:2.0', 'BEGIN:VEVENT', 'UID:bins', 'SUMMARY:Bins\\, paper',
  'DTSTART;TZID=Europe/Berlin:20260323T070000', 'DTEND;TZID=Europe/Berlin:20260323T080000',
  'RRULE:FREQ=WEEKLY;COUNT=3', 'END:VEVENT', 'END:VCALENDAR',
].join('\r\n');

const TABLE = 'name,score,note\r\nZoë,3,"says ""hi"", twice"\r\n\r\nSam,10.5,\r\n';

module.exports = {
  cheerio() {
    const $ = require('cheerio').load(PAGE);
    const dishes = $('#menu .dish').map((index, dish) => ({ name: $(dish).text(), price: $(dish).data('price') })).get();
    return [$('h1').text(), dishes, $('li:not(.sold-out)').length, $('table').html()];
  },

  'node-html-parser'() {
    const page = require('node-html-parser').parse(PAGE);
    return [page.querySelector('h1').text, page.querySelectorAll('li').map((dish) => dish.attributes), page.structuredText];
  },

  'html-to-text': () => require('html-to-text').convert(PAGE, { wordwrap: 30 }),

  async he() {
    const { decode, encode } = await import('he');
    return [decode('Caf&eacute; &#x1F600; &amp co'), encode('Zoë <3 😀', { useNamedReferences: true })];
  },

  marked: async () => (await import('marked')).marked.parse('# Soup\n\n1. **Chop** it\n2. See [more](/a_b)\n\n| a | b |\n|---|--:|\n| 1 | 2 |'),

  async xml2js() {
    const { Builder, parseStringPromise } = require('xml2js');
    return [await parseStringPromise(FEED, { explicitArray: false }), new Builder().buildObject({ speak: { $: { lang: 'en' }, p: ['a & b', 'c'] } })];
  },

  'fast-xml-parser'() {
    const { XMLParser, XMLValidator } = require('fast-xml-parser');
    return [new XMLParser({ ignoreAttributes: false }).parse(FEED), XMLValidator.validate('<a><b></a>')];
  },

  '@xmldom/xmldom'() {
    const { DOMParser, XMLSerializer } = require('@xmldom/xmldom');
    const items = Array.from(new DOMParser().parseFromString(FEED, 'text/xml').getElementsByTagName('item'));
    return items.map((item) => [item.getAttribute('id'), new XMLSerializer().serializeToString(item.firstChild)]);
  },

  async 'rss-parser'() {
    const Parser = require('rss-parser');
    return [await new Parser().parseString(FEED), await new Parser().parseURL('http://plain.example.test/news')];
  },

  async feedparser() {
    const FeedParser = require('feedparser');
    const items = [];
    const parser = require('node:stream').Readable.from([Buffer.from(FEED)]).pipe(new FeedParser());
    parser.on('data', ({ title, date, enclosures }) => items.push({ title, date, enclosures }));
    await require('node:events').once(parser, 'end');
    return items;
  },

  'csv-parse'() {
    const parser = require('csv-parse').parse({ columns: true, cast: true, skip_empty_lines: true });
    return require('node:stream').Readable.from([TABLE.slice(0, 20), TABLE.slice(20)]).pipe(parser).toArray();
  },

  papaparse() {
    const Papa = require('papaparse');
    const { data } = Papa.parse(TABLE, { header: true, dynamicTyping: true, skipEmptyLines: true });
    return [data, Papa.unparse(data)];
  },

  'js-yaml'() {
    const yaml = require('js-yaml');
    const story = yaml.load('start: &room\n  text: >\n    A dark\n    room.\n  exits: [north, "no"]\nagain: *room\nodds: 1.5e-1\n');
    return [story, yaml.dump(story)];
  },

  async 'iconv-lite'() {
    const { default: iconv } = await import('iconv-lite');
    const texts = { 'iso-8859-1': 'Größe', 'windows-1252': '5 € “net”', shift_jis: '天気予報', 'utf-16le': 'Zoë' };
    return Object.entries(texts).map(([encoding, text]) => {
      const bytes = iconv.encode(text, encoding);
      return [Buffer.from(bytes).toString('hex'), iconv.decode(bytes, encoding)];
    });
  },

  'ical.js'() {
    const ICAL = require('ical.js');
    const event = new ICAL.Event(new ICAL.Component(ICAL.parse(CALENDAR)).getFirstSubcomponent('vevent'));
    const dates = event.iterator();
    return [event.summary, event.duration.toString(), dates.next().toString(), dates.next().toString()];
  },

  'node-ical'() {
    const { summary, start, rrule } = require('node-ical').sync.parseICS(CALENDAR).bins;
    return [summary, start, rrule.between(new Date('2026-03-01'), new Date('2026-05-01'))];
  },

  qs() {
    const qs = require('qs');
    return [qs.parse('a[b][0]=1&a[c]=%C3%A9+x&d=1&d=2'), qs.stringify({ filter: { tags: ['a b', 'é'], since: new Date(0) } })];
  },

  dotenv() {
    const { parse, populate } = require('dotenv');
    populate(process.env, parse('GREETING="hello\\nthere" # two lines\nexport PRESET=from-the-file\n'));
    return [process.env.GREETING, process.env.PRESET];
  },

  pako() {
    const pako = require('pako');
    const packed = Buffer.from(pako.gzip(FEED));
    return [packed.length, require('node:zlib').gunzipSync(packed).toString() === FEED, Buffer.from(pako.inflate(pako.deflate('Zoë'))).toString()];
  },
};
