// Holds a conversation through ask-smapi-sdk with the server at the given loopback URL, checks every answer against
// the schemas in ask-smapi-model, and prints the answers.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { CustomSmapiClientBuilder } = require('ask-smapi-sdk');
const { runtime } = require('ask-smapi-model');
const { definitions } = require('ask-smapi-model/spec.json');

const SKILL = 'amzn1.ask.skill.quiz';
const server = new URL(process.argv[2]);
assert.equal(server.hostname, '127.0.0.1');

// Both of the SDK's endpoints default to Amazon's, so each request's destination is checked before it leaves.
const paths = [];
const transport = new runtime.DefaultApiClient();
const client = new CustomSmapiClientBuilder()
  .withApiEndpoint(server.origin)
  .withAuthEndpoint(server.origin)
  .withApiClient({
    invoke(request) {
      assert.equal(new URL(request.url).origin, server.origin);
      paths.push(new URL(request.url).pathname);
      return transport.invoke(request);
    },
  })
  .withRefreshTokenConfig({ clientId: 'dummy', clientSecret: 'dummy', refreshToken: 'dummy' })
  .client();

/** Fails on a key that the schema lacks, a wrong type, or a value outside an enumeration. */
function conform(value, schema, path) {
  if (schema.$ref) return conform(value, definitions[schema.$ref.split('/').pop()], path);
  if (schema.enum) assert.ok(schema.enum.includes(value), `${path} is ${value}`);
  if (schema.type === 'string') assert.equal(typeof value, 'string', path);
  if (schema.type === 'integer') assert.ok(Number.isInteger(value), path);
  if (schema.type === 'array') value.forEach((item) => conform(item, schema.items, `${path}[]`));
  if (schema.type !== 'object' || path.endsWith('.body')) return;
  for (const [key, item] of Object.entries(value)) {
    const inner = schema.properties?.[key] ?? schema.additionalProperties;
    assert.ok(inner, `${path} has no ${key}`);
    conform(item, inner, `${path}.${key}`);
  }
}

const request = (content, mode) => ({ input: { content }, device: { locale: 'en-US' }, session: { mode } });

async function sayV2(content, mode) {
  const started = await client.callSimulateSkillV2(SKILL, 'development', request(content, mode));
  const result = await client.getSkillSimulationV2(SKILL, 'development', started.body.id);
  assert.deepEqual(result, started.body);
  assert.equal(started.headers.find(({ key }) => key === 'location').value, paths.at(-1));
  conform(result, definitions['v2.skill.simulations.SimulationsApiResponse'], 'v2');
  return result;
}

async function sayV1(content) {
  const { id } = await client.simulateSkillV1(SKILL, request(content));
  const result = await client.getSkillSimulationV1(SKILL, id);
  conform(result, definitions['v1.skill.simulations.SimulationsApiResponse'], 'v1');
  return result;
}

const invocationOf = ({ result }) => result.skillExecutionInfo.invocations[0];
const opened = await sayV2('open number quiz', 'FORCE_NEW_SESSION');
const started = await sayV2('start a tough game', 'DEFAULT');
const answered = await sayV1(`it is ${invocationOf(started).invocationResponse.body.sessionAttributes.answer}`);
const renewed = await sayV2('ask number quiz to start', 'FORCE_NEW_SESSION');
const unmatched = await sayV2('open the pod bay doors', 'FORCE_NEW_SESSION');

const replay = { endpointRegion: 'NA', skillRequest: { body: answered.result.skillExecutionInfo.invocationRequest.body } };
const invoked = [await client.invokeSkillV1(SKILL, replay), await client.invokeSkillEndPointV2(SKILL, 'live', replay)];
// The v1 schema of invocations misdescribes its maps and its status, so v2's stands for both.
invoked.forEach((result) => conform(result, definitions['v2.skill.invocations.InvocationsApiResponse'], 'invocation'));

const missing = await client.getSkillSimulationV1(SKILL, 'none').catch((error) => error.statusCode);
console.log(JSON.stringify({ paths, opened, started, answered, renewed, unmatched, invoked, missing }));
