const failure = require('../failure');

const API = 'https://api.example.test';

async function useAxios(axios) {
  const https = require('node:https');
  const client = axios.create({ baseURL: API, timeout: 5000, httpsAgent: new https.Agent({ keepAlive: true }) });
  client.interceptors.request.use((config) => ({ ...config, params: { ...config.params, key: 'k' } }));
  const fact = await client.get('/fact', { params: { topic: 'a b', ids: [1, 2] } });
  return [
    [fact.status, fact.statusText, fact.headers['x-kind'], fact.data],
    (await client.post('/scores', { score: 7, name: 'Zoë' })).data,
    (await client.get('/moved')).data,
    await failure(() => client.get('/missing')),
    await failure(() => axios.get(`${API}/slow`, { timeout: 500 })),
  ];
}

async function useGot(got) {
  const client = got.extend({ prefixUrl: API, retry: { limit: 0 }, timeout: { request: 5000 } });
  const moved = await client('moved');
  return [
    await client('fact', { searchParams: { topic: 'a b' } }).json(),
    (await client.post('scores', { json: { score: 7 } })).statusCode,
    [moved.url, moved.redirectUrls, moved.body],
    await failure(() => client('missing')),
  ];
}

async function useFetch(fetch) {
  const summary = async (response) => [response.ok, response.status, response.url, response.headers.get('x-kind'), await response.text()];
  return [
    await (await fetch(`${API}/fact?topic=a b`)).json(),
    await summary(await fetch(`${API}/scores`, { method: 'POST', body: new URLSearchParams({ name: 'Zoë B' }) })),
    await summary(await fetch(`${API}/moved`)),
    await summary(await fetch(`${API}/missing`)),
    await failure(() => fetch(`${API}/slow`, { signal: AbortSignal.timeout(500) }), ['name']),
  ];
}

async function useUndici({ Agent, fetch, request }) {
  const fact = await request(`${API}/fact`, { query: { topic: 'a b' } });
  const facts = [fact.statusCode, fact.headers['x-kind'], await fact.body.json()];
  const dispatcher = new Agent({ connections: 1, keepAliveTimeout: 1000 });
  const stored = await request(`${API}/scores`, { dispatcher, method: 'POST', body: '{"score":7}' });
  const text = await stored.body.text();
  await dispatcher.close();
  return [facts, stored.statusCode, text, await (await fetch(`${API}/moved`)).json()];
}

module.exports = {
  axios: () => useAxios(require('axios')),
  'axios-v0': () => useAxios(require('axios-v0')),
  got: async () => useGot((await import('got')).default),
  'got-v11': () => useGot(require('got-v11')),
  'node-fetch': async () => useFetch((await import('node-fetch')).default),
  'node-fetch-v2': () => useFetch(require('node-fetch-v2')),
  'cross-fetch': () => useFetch(require('cross-fetch')),
  undici: () => useUndici(require('undici')),
  'undici-v5': () => useUndici(require('undici-v5')),

  async 'axios-retry'() {
    const client = require('axios').create();
    const retries = [];
    const onRetry = (count, error) => retries.push([count, error.response.status]);
    require('axios-retry').default(client, { retries: 2, retryDelay: (count) => count * 10, onRetry });
    return [await failure(() => client.get(`${API}/broken`)), retries];
  },

  async request() {
    const request = require('request');
    const send = (options) => new Promise((resolve, reject) => {
      request(options, (error, response, body) => (error ? reject(error) : resolve([response.statusCode, body])));
    });
    return [
      await send({ url: `${API}/fact`, qs: { topic: 'a b' }, json: true, gzip: true }),
      await send({ url: `${API}/scores`, method: 'POST', form: { score: 7 }, auth: { user: 'a', pass: 'b' } }),
      await send({ url: `${API}/moved`, jar: true }),
      await send('http://plain.example.test/news'),
    ];
  },

  async 'request-promise-native'() {
    const request = require('request-promise-native');
    return [await request({ uri: `${API}/fact`, json: true }), await failure(() => request(`${API}/missing`), ['name', 'statusCode', 'message'])];
  },

  async superagent() {
    const superagent = require('superagent');
    const fact = await superagent.get(`${API}/fact`).query({ topic: 'a b' }).accept('json');
    const stored = await superagent.post(`${API}/scores`).send({ score: 7 });
    return [fact.type, fact.body, stored.status, await failure(() => superagent.get(`${API}/missing`), ['status', 'message'])];
  },

  async ky() {
    const { default: ky } = await import('ky');
    return [
      await ky(`${API}/fact`, { searchParams: { topic: 'a b' } }).json(),
      await ky.post(`${API}/scores`, { json: { score: 7 } }).text(),
      await failure(() => ky(`${API}/missing`), ['name', 'message']),
    ];
  },

  async needle() {
    const needle = require('needle');
    const stored = await needle('post', `${API}/scores`, { score: 7 }, { json: true });
    return [(await needle('get', `${API}/moved`, { follow_max: 2 })).body, stored.statusCode, String(stored.body)];
  },

  async 'form-data'() {
    const FormData = require('form-data');
    const form = new FormData();
    form.setBoundary('boundary');
    form.append('title', 'Zoë');
    form.append('notes', Buffer.from('one\ntwo'), { filename: 'notes.txt' });
    const length = form.getLengthSync();
    const response = await require('node:util').promisify(form.submit).call(form, `${API}/scores`);
    return [form.getHeaders(), length, response.resume().statusCode];
  },

  async 'graphql-request'() {
    const { GraphQLClient, gql } = require('graphql-request');
    return new GraphQLClient(`${API}/graphql`).request(gql`query Stop($id: ID!) { stop(id: $id) { name } }`, { id: 7 });
  },

  async '@notionhq/client'() {
    const { Client } = require('@notionhq/client');
    return (await new Client({ auth: 'dummy', baseUrl: 'https://notion.example.test' }).search({ query: 'shopping' })).results;
  },

  async airtable() {
    const Airtable = require('airtable');
    const base = new Airtable({ apiKey: 'dummy', endpointUrl: 'https://airtable.example.test' }).base('app1');
    const records = await base('Facts').select({ maxRecords: 3, filterByFormula: '{Level} = 1' }).all();
    return records.map((record) => [record.id, record.get('Text')]);
  },

  async '@supabase/supabase-js'() {
    const client = require('@supabase/supabase-js').createClient('https://supabase.example.test', 'dummy', { auth: { persistSession: false, autoRefreshToken: false } });
    const { data, error, status } = await client.from('tasks').select('id, title').eq('done', false).order('id').limit(2);
    return { data, error, status };
  },
};
