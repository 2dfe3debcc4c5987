// Runs intents through a skill on this Node, with dynalite, a bucket and the stubs on loopback. Prints a case file
// that expects the same responses and stored items.
//
// usage: node native.cjs ENTRY GIVEN INTENT...
const dynalite = require('dynalite');
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const https = require('node:https');
const net = require('node:net');
const path = require('node:path');
const { pathToFileURL } = require('node:url');

const [entry, givenFile, ...intents] = process.argv.slice(2);
const given = JSON.parse(fs.readFileSync(givenFile, 'utf8'));
const nativeFetch = fetch;
const objects = new Map();

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

function callDynalite(port, target, body) {
  const headers = {
    'content-type': 'application/x-amz-json-1.0',
    'x-amz-target': target,
    'x-amz-date': '20260101T000000Z',
    authorization: 'AWS4-HMAC-SHA256 Credential=dummy, SignedHeaders=host, Signature=dummy',
  };
  return nativeFetch(`http://127.0.0.1:${port}/`, { method: 'POST', headers, body });
}

async function answer(request, dynalitePort) {
  const body = Buffer.concat(await request.toArray());
  const url = `https://${request.headers['x-original-host'] ?? request.headers.host}${request.url}`;
  if (request.headers['x-amz-target']) {
    const response = await callDynalite(dynalitePort, request.headers['x-amz-target'], body);
    return { status: response.status, body: await response.text() };
  }
  if (url.includes('.s3.')) {
    const key = new URL(url).pathname;
    if (request.method === 'PUT') objects.set(key, body);
    if (!objects.has(key)) return { status: 404, body: '<Error><Code>NoSuchKey</Code></Error>' };
    return { body: request.method === 'GET' ? objects.get(key) : '' };
  }
  const stub = given.http.find((stub) => (stub.url.endsWith('*') ? url.startsWith(stub.url.slice(0, -1)) : url === stub.url));
  if (stub.delay) await new Promise((resolve) => setTimeout(resolve, parseFloat(stub.delay) * 1000));
  return stub.json ? { ...stub, body: JSON.stringify(stub.json) } : stub;
}

/** Whatever host the skill names, it reaches this port, without TLS. */
function divert(port) {
  for (const { Agent } of [http, https]) Agent.prototype.createConnection = () => net.connect(port, '127.0.0.1');
  globalThis.fetch = (input, options) => {
    if (!URL.canParse(input)) return nativeFetch(input, options);
    const { host, pathname, search } = new URL(input);
    return nativeFetch(`http://127.0.0.1:${port}${pathname}${search}`, { ...options, headers: { 'x-original-host': host } });
  };
}

function invoke(handler, name, attributes) {
  const [user, application] = [{ userId: given.user.id }, { applicationId: 'amzn1.ask.skill.parity' }];
  const event = {
    version: '1.0',
    session: { new: !attributes, sessionId: 'session', user, application, attributes: attributes ?? {} },
    context: { System: { user, application, device: { deviceId: 'device' } } },
    request: { type: 'IntentRequest', requestId: 'request', locale: 'en-US', intent: { name } },
  };
  return new Promise((succeed, fail) => {
    handler(event, { succeed, fail }, (error, value) => (error ? fail(error) : succeed(value)))?.then?.(succeed, fail);
  });
}

async function main() {
  const dynalitePort = await listen(dynalite({ createTableMs: 0 }));
  const database = async (operation, input) =>
    (await callDynalite(dynalitePort, `DynamoDB_20120810.${operation}`, JSON.stringify(input))).json();
  const tables = Object.entries(given.dynamodb);
  for (const [TableName, { partitionKey: AttributeName }] of tables) {
    const key = { KeySchema: [{ AttributeName, KeyType: 'HASH' }], AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }] };
    await database('CreateTable', { TableName, ...key, BillingMode: 'PAY_PER_REQUEST' });
  }
  divert(await listen(http.createServer(async (request, response) => {
    const { status = 200, headers, body } = await answer(request, dynalitePort);
    response.writeHead(status, headers).end(body);
  })));

  for (const name of Object.keys(process.env)) if (/proxy|^AWS_(ENDPOINT|PROFILE)/i.test(name)) delete process.env[name];
  const nowhere = path.join(__dirname, 'no-such-file');
  Object.assign(process.env, { TZ: 'UTC', AWS_CONFIG_FILE: nowhere, AWS_SHARED_CREDENTIALS_FILE: nowhere }, given.env);
  process.chdir(path.dirname(entry));
  console.log = console.info = console.error;
  const { handler } = await import(pathToFileURL(entry));

  const turns = [];
  let attributes;
  for (const intent of intents) {
    const { response, sessionAttributes } = JSON.parse(JSON.stringify(await invoke(handler, intent, attributes)));
    attributes = structuredClone(sessionAttributes);
    turns.push({ intent, response: { response: { $equals: response }, sessionAttributes: { $equals: sessionAttributes } } });
  }
  const { unmarshall } = require('aws-sdk').DynamoDB.Converter;
  for (const [TableName] of tables) {
    const { Items } = await database('Scan', { TableName });
    if (Items.length > 0) (turns.at(-1).hasItems ??= {})[TableName] = Items.map((item) => ({ $equals: unmarshall(item) }));
  }
  const text = JSON.stringify({ given, cases: [{ name: 'answers as on Node', turns }] }, null, 1);
  // YAML takes control characters only as escapes.
  process.stdout.write(text.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`), () => process.exit());
}

main();
