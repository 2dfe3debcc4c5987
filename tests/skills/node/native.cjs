// Runs intents through a skill on this Node, with dynalite, a bucket and the stubs on loopback. Writes a case file
// that expects the same responses and stored items. Its `x-requests` lists the requests that the stubs answered.
//
// usage: node native.cjs ENTRY GIVEN OUTPUT INTENT...
const { once } = require('node:events');
const fs = require('node:fs');
const http = require('node:http');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { connectDirectly, divert } = require('./loopback.cjs');

const [entry, givenFile, output, ...intents] = process.argv.slice(2);
const given = JSON.parse(fs.readFileSync(givenFile, 'utf8'));
const tables = Object.entries(given.dynamodb ?? {});
const objects = new Map();
const requests = [];
let dynalitePort;

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

async function readBody(message) {
  return Buffer.concat(await message.toArray());
}

async function callDynalite(target, body) {
  const headers = {
    'content-type': 'application/x-amz-json-1.0',
    'x-amz-target': target,
    'x-amz-date': '20260101T000000Z',
    authorization: 'AWS4-HMAC-SHA256 Credential=dummy, SignedHeaders=host, Signature=dummy',
  };
  const request = http.request({ method: 'POST', headers, createConnection: () => connectDirectly(dynalitePort) });
  const [response] = await once(request.end(body), 'response');
  return { status: response.statusCode, body: await readBody(response) };
}

async function database(operation, input) {
  const { body } = await callDynalite(`DynamoDB_20120810.${operation}`, JSON.stringify(input));
  return JSON.parse(body);
}

async function createTables() {
  dynalitePort = await listen(require('dynalite')({ createTableMs: 0 }));
  for (const [TableName, { partitionKey: AttributeName }] of tables) {
    const key = { KeySchema: [{ AttributeName, KeyType: 'HASH' }], AttributeDefinitions: [{ AttributeName, AttributeType: 'S' }] };
    await database('CreateTable', { TableName, ...key, BillingMode: 'PAY_PER_REQUEST' });
  }
}

function answerAsBucket(method, url, body) {
  const key = new URL(url).pathname;
  if (method === 'PUT') objects.set(key, body);
  if (!objects.has(key)) return { status: 404, body: '<Error><Code>NoSuchKey</Code></Error>' };
  return { body: method === 'GET' ? objects.get(key) : '' };
}

async function answerFromStubs(method, url, body) {
  const matches = (stub) => (stub.url.endsWith('*') ? url.startsWith(stub.url.slice(0, -1)) : url === stub.url);
  const stub = given.http?.find((stub) => (stub.method ?? method) === method && matches(stub));
  // This ends the process, as the sandbox fails the case, whatever the skill would make of an error.
  if (!stub) throw new Error(`no stub answers ${method} ${url}`);
  requests.push(`${method} ${url} ${body}`.trimEnd());
  if (stub.delay) await new Promise((resolve) => setTimeout(resolve, parseFloat(stub.delay) * 1000));
  const [type, content] = 'json' in stub ? ['application/json', JSON.stringify(stub.json)] : ['text/plain; charset=utf-8', stub.body];
  return { status: stub.status, headers: { 'content-type': type, ...stub.headers }, body: content };
}

async function answer(scheme, request) {
  const body = await readBody(request);
  const url = `${scheme}://${request.headers.host}${request.url}`;
  if (request.headers['x-amz-target']) return callDynalite(request.headers['x-amz-target'], body);
  if (url.includes('.s3.')) return answerAsBucket(request.method, url, body);
  return answerFromStubs(request.method, url, body);
}

function serve(scheme) {
  return listen(http.createServer(async (request, response) => {
    const { status = 200, headers = {}, body } = await answer(scheme, request);
    response.statusCode = status;
    response.sendDate = false;
    response.setHeaders(new Map(Object.entries(headers))).end(body);
  }));
}

/** Nothing of this machine's environment, such as a proxy or an AWS profile, may reach the skill. */
function replaceEnvironment() {
  for (const name of Object.keys(process.env)) delete process.env[name];
  const nowhere = path.join(__dirname, 'no-such-file');
  const aws = {
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: 'dummy',
    AWS_SECRET_ACCESS_KEY: 'dummy',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: nowhere,
    AWS_SHARED_CREDENTIALS_FILE: nowhere,
  };
  Object.assign(process.env, { TZ: 'UTC' }, aws, given.env);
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
  if (tables.length > 0) await createTables();
  divert({ plainPort: await serve('http'), securePort: await serve('https') });
  replaceEnvironment();
  process.chdir(path.dirname(entry));
  const { handler } = await import(pathToFileURL(entry));

  const turns = [];
  let attributes;
  for (const intent of intents) {
    const { response, sessionAttributes } = JSON.parse(JSON.stringify(await invoke(handler, intent, attributes)));
    attributes = structuredClone(sessionAttributes);
    turns.push({ intent, response: { response: { $equals: response }, sessionAttributes: { $equals: sessionAttributes } } });
  }
  for (const [TableName] of tables) {
    const { unmarshall } = require('aws-sdk').DynamoDB.Converter;
    const { Items } = await database('Scan', { TableName });
    if (Items.length > 0) (turns.at(-1).hasItems ??= {})[TableName] = Items.map((item) => ({ $equals: unmarshall(item) }));
  }
  const text = JSON.stringify({ given, 'x-requests': requests, cases: [{ name: 'answers as on Node', turns }] }, null, 1);
  // YAML takes control characters only as escapes.
  fs.writeFileSync(output, text.replace(/[\x7f-\x9f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`));
  process.exit();
}

main();
