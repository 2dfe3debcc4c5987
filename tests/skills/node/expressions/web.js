const http = require('node:http');

const ADDRESS = 'https://api.example.test/a';

module.exports = {
  'headers are sorted and joined': () => [...new Headers([['X-B', ' 1 '], ['a', '2'], ['x-b', '3']])],
  'changing headers': () => {
    const headers = new Headers({ Accept: 'a', Old: 'b' });
    headers.set('ACCEPT', 7);
    headers.delete('old');
    return [Object.fromEntries(headers), headers.get('old'), headers.has('accept'), JSON.stringify(headers)];
  },
  cookies: () => new Headers([['set-cookie', 'a=1'], ['set-cookie', 'b=2']]).getSetCookie(),
  'an invalid header name': () => new Headers({ 'a b': 'c' }),
  'a header beyond Latin-1': () => new Headers({ city: '東京' }),
  'the defaults of a request': () => ['method', 'url', 'redirect', 'credentials', 'mode', 'body', 'keepalive'].map((name) => new Request(ADDRESS)[name]),
  'a request with a body': async () => {
    const request = new Request(ADDRESS, { method: 'post', body: '{"a":1}' });
    return [request.method, request.headers.get('content-type'), await request.clone().json(), request.bodyUsed, await request.text(), request.bodyUsed];
  },
  'a request from a request': () => new Request(new Request(ADDRESS, { method: 'PUT', body: 'a' }), { headers: { b: 'c' } }).text(),
  'a body on GET': () => new Request(ADDRESS, { body: 'a' }),
  'a relative request': () => new Request('/a'),
  'an object as a body': () => new Request(ADDRESS, { method: 'POST', body: { a: 1 } }).text(),
  'a stream as a body without duplex': () => new Request(ADDRESS, { method: 'POST', body: new ReadableStream() }),
  'the defaults of a response': () => ['status', 'statusText', 'ok', 'type', 'url', 'redirected', 'body'].map((name) => new Response()[name]),
  'Response.json': async () => {
    const response = Response.json({ a: 'é' }, { status: 404 });
    return [response.ok, [...response.headers], await response.arrayBuffer()];
  },
  'Response.redirect and error': () => [Response.redirect(ADDRESS, 301).headers.get('location'), Response.error().type],
  'a body read twice': async () => {
    const response = new Response('a');
    return [await response.text(), await response.text()];
  },
  'a body that is not JSON': () => new Response('Bad Gateway').json(),
  'a body with a byte-order mark': () => new Response(Buffer.from('\ufeff[1]')).json(),
  'a status out of range': () => new Response('', { status: 99 }),
  'a body with status 204': () => new Response('a', { status: 204 }),
  'a body as a stream': () => Array.fromAsync(new Response('é').body),
  'a form as a body': async () => {
    const response = new Response(new URLSearchParams({ a: 'b c' }));
    return [response.headers.get('content-type'), [...(await response.formData())]];
  },
  'fetch of a data URL': async () => (await fetch('data:application/json;base64,eyJhIjoxfQ==')).json(),
  'fetch with an aborted signal': () => fetch(ADDRESS, { signal: AbortSignal.abort() }),
  'fetch of undefined': () => fetch(undefined),
  Blob: async () => {
    const blob = new Blob(['é', new Uint8Array([33]), new Blob(['?'])], { type: 'Text/Plain' });
    return [blob.size, blob.type, await blob.text(), await blob.slice(-2).bytes()];
  },
  'a blob as a stream': () => require('node:stream/consumers').text(new Blob(['a', 'b']).stream()),
  'a blob from a response': async () => (await new Response('a', { headers: { 'content-type': 'audio/mpeg' } }).blob()).type,
  File: () => ['name', 'size', 'type', 'lastModified'].map((name) => new File(['ab'], 'a.txt', { lastModified: 5 })[name]),
  FormData: () => {
    const form = new FormData();
    form.append('a', 1);
    form.append('a', 2);
    form.set('file', new Blob(['x']));
    return [[...form.keys()], form.getAll('a'), form.get('file').name, form.get('none')];
  },
  'FormData as multipart': async () => {
    const form = new FormData();
    form.append('title', 'Zoë');
    form.append('notes', new Blob(['a'], { type: 'text/plain' }), 'notes.txt');
    const response = new Response(form);
    const [, boundary] = response.headers.get('content-type').split('boundary=');
    return [(await response.clone().text()).replaceAll(boundary, 'B'), await (await response.formData()).get('notes').text()];
  },
  'tags of web classes': () => [new Headers(), new FormData(), new Blob([]), new URLSearchParams(), new Response(), new ReadableStream(), AbortSignal.abort()].map((value) => Object.prototype.toString.call(value)),
  'statuses and methods': () => [http.STATUS_CODES[429], http.METHODS.length, http.maxHeaderSize],
  'a header value that is missing': () => http.validateHeaderValue('authorization', undefined),
  'the default agents': () => [http.globalAgent, require('node:https').globalAgent].map(({ protocol, defaultPort, keepAlive, maxSockets }) => [protocol, defaultPort, keepAlive, maxSockets]),
  navigator: () => [navigator.userAgent, navigator.language, typeof navigator.hardwareConcurrency],
};
