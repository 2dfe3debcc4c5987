const axios = require('axios');
const https = require('https');
const nodeFetch = require('node-fetch');
const attempt = require('../attempt');

const API = 'https://api.example.test';

exports.Https = async () => {
  const read = (resolve) => (response) => {
    let text = '';
    response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
    response.on('end', () => resolve([response.statusCode, response.statusMessage, response.headers['x-kind'], text]));
  };
  return [
    await new Promise((resolve) => https.get(`${API}/fact?topic=a%20b`, read(resolve))),
    await new Promise((resolve) => https.request({ host: 'api.example.test', path: '/scores', method: 'post' }, read(resolve)).end('é')),
    await new Promise((resolve) => {
      const request = https.get(`${API}/slow`, { timeout: 30 }).on('error', (error) => resolve([error.code, error.message]));
      request.on('timeout', () => request.destroy());
    }),
    await attempt(() => https.get('http://api.example.test/')),
    await attempt(() => https.get({ host: 'api.example.test', path: '/a b' })),
  ];
};

async function probeFetch(fetch) {
  const summary = async (response) => [response.ok, response.status, response.redirected, response.headers.get('x-kind'), await response.text()];
  return [
    await (await fetch(new URL('/fact', API))).json(),
    await summary(await fetch(`${API}/scores`, { method: 'POST', body: new URLSearchParams({ a: 'b c' }) })),
    await summary(await fetch(`${API}/moved`)),
    await summary(await fetch(`${API}/missing`)),
    await attempt(() => fetch(`${API}/slow`, { signal: AbortSignal.timeout(30) }), ['name']),
    await attempt(() => fetch('/relative'), ['name', 'message']),
  ];
}

exports.Fetch = async () => [
  ...(await probeFetch(fetch)),
  new TextDecoder().decode((await (await fetch(`${API}/fact`)).body.getReader().read()).value),
];
exports.NodeFetch = () => probeFetch(nodeFetch);

exports.Axios = async () => [
  (await axios.get(`${API}/fact`, { params: { topic: 'a b' } })).data,
  (await axios.create({ baseURL: API }).post('/scores', { score: 7 })).status,
  (await axios.get(`${API}/moved`)).data,
  await attempt(() => axios.get(`${API}/missing`), ['name', 'code', 'message', 'status']),
  await attempt(() => axios.get(`${API}/slow`, { timeout: 30 })),
];
