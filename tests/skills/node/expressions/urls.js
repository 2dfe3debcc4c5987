const path = require('node:path');
const querystring = require('node:querystring');
const url = require('node:url');

const PARTS = ['href', 'origin', 'protocol', 'username', 'password', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'];
const partsOf = (address) => PARTS.map((part) => address[part]);
const hrefs = (...texts) => texts.map((text) => new URL(text).href);

module.exports = {
  'the parts of a URL': () => partsOf(new URL('HTTPS://us%20er:pa:ss@API.Example.com:8443/a/../b c?q=é&r=a b#x y')),
  'default ports': () => hrefs('https://a.example:443', 'http://a.example:443', 'ws://a.example:80/'),
  'relative URLs': () => ['c', '/c', '../../c', '//b.example', '?q', '#f', ''].map((text) => new URL(text, 'https://a.example/v1/b?x=1').href),
  'international hosts': () => hrefs('https://münchen.example/ä', 'https://日本語.example'),
  'addresses as hosts': () => hrefs('http://0xc0.0.2.1', 'http://[2001:DB8:0:0::1]:81/'),
  'other schemes': () => ['s3://bucket/a key', 'mailto:a@b.example?subject=x', 'data:text/plain,a b', 'soundbank://soundlibrary/bell'].map((text) => partsOf(new URL(text))),
  'characters that are left alone': () => hrefs(' https://a.example\\b|c^d/%zz{e}?f=`{g}\'"\n'),
  'an invalid URL': () => new URL('api.example.com/a'),
  'the input of an invalid URL': async () => (async () => new URL('/a', 'b'))().catch((error) => ({ ...error })),
  'canParse and parse': () => [URL.canParse('a:b'), URL.canParse('/a'), URL.canParse('/a', 'https://b'), URL.parse('nope'), URL.parse('https://a')],
  setters: () => Object.assign(new URL('http://a.example/b'), { protocol: 'https', port: 443, pathname: 'c d?', search: 'e=f g', hash: 'h', username: 'i@' }).href,
  'setters ignore bad values': () => Object.assign(new URL('http://a.example:81/'), { port: 'x', protocol: 's3', hostname: 'b c' }).href,
  'searchParams writes through': () => {
    const address = new URL('https://a.example/?a=b%20c&d=~');
    address.searchParams.append('e', 'f+g');
    return [address.href, JSON.stringify({ address })];
  },
  'URLSearchParams from an object': () => String(new URLSearchParams({ a: 'b c', list: [1, 2], none: undefined, sign: "*!'()é&" })),
  'URLSearchParams from text': () => [...new URLSearchParams('?a=1&a=2&b&=c&d=%zz+%C3%A9&&e==')],
  'changing URLSearchParams': () => {
    const query = new URLSearchParams([['z', '1'], ['a', '2'], ['z', '3'], ['m', '4']]);
    query.delete('z', '1');
    query.set('m', '5');
    query.sort();
    return [String(query), query.size, query.getAll('z'), query.get('none'), query.has('a', '2')];
  },
  'URLSearchParams from a bad pair': () => new URLSearchParams([['a']]),
  'url.parse': () => url.parse('https://a:b@Host.example:8080/p a/th?x=1&x=2&y=é#h', true),
  'url.parse of a path': () => [url.parse('/a?b=c'), url.parse('//a/b', false, true).host, url.parse('api.example.com/a').pathname],
  'url.parse of an international host': () => url.parse('http://münchen.example').href,
  'url.parse of undefined': () => url.parse(undefined),
  'url.format of parts': () => url.format({ protocol: 'https', hostname: 'a.example', port: 81, pathname: 'b#', query: { c: ['d e', 1] } }),
  'url.format of a URL': () => url.format(new URL('https://a:b@münchen.example/?c#d'), { auth: false, fragment: false, unicode: true }),
  'url.resolve': () => [url.resolve('/a/b/c', '../d'), url.resolve('https://a.example/b', '//c.example')],
  urlToHttpOptions: () => url.urlToHttpOptions(new URL('https://a:b%40@c.example:81/d?e')),
  'file URLs': () => [url.pathToFileURL('/var/a b#%.js').href, url.fileURLToPath('file:///var/a%20%C3%A9')],
  'fileURLToPath of a web address': () => url.fileURLToPath('https://a.example'),
  'domains in ASCII and Unicode': () => [url.domainToASCII('español.example'), url.domainToUnicode('xn--espaol-zwa.example')],
  'querystring.stringify': () => querystring.stringify({ a: 'b c', list: [1, 'é'], none: undefined, nested: { a: 1 }, yes: true, nan: NaN, sign: "!'()*~" }),
  'querystring.parse': () => [querystring.parse('a=1&a=2&b&c=d+e%20f&g[h]=%zz&?i=='), Object.getPrototypeOf(querystring.parse(''))],
  'querystring with other separators': () => [querystring.parse('a:1;b:2;c:3', ';', ':', { maxKeys: 2 }), querystring.encode({ a: 1, b: 2 }, ';', ':')],
  'querystring.escape': () => [querystring.escape('a b/é'), querystring.unescape('100%+%C3')],
  'net.isIP': () => ['192.0.2.1', '2001:db8::1', '192.0.2', 'a.example'].map(require('node:net').isIP),
  'path.join': () => [path.join('a', '', '../..', 'b/'), path.join(), path.join('/a', '/b')],
  'path.join of undefined': () => path.join('a', undefined),
  'path.resolve': () => [path.resolve('/a', 'b', '/c', './d/'), path.resolve('a') === path.join(process.cwd(), 'a')],
  'path.relative': () => [path.relative('/a/b/c', '/a/d'), path.relative('/a', '/a')],
  'path.parse and format': () => [path.parse('/a/b.tar.gz'), path.format({ dir: 'a', name: 'b', ext: 'json' })],
  'names and extensions': () => ['en-US.json', '.env', 'a/b/', 'a.', '/'].map((name) => [path.basename(name, '.json'), path.extname(name), path.dirname(name)]),
  'path.normalize': () => [path.normalize('a//b/./../'), path.normalize(''), path.isAbsolute('./a'), path.sep, path.delimiter],
  'path.win32': () => [path.win32.join('C:\\a', '../b'), path.win32.basename('a\\b.js'), require('node:path/posix') === path],
};
