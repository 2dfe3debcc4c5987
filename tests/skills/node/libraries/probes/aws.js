const { DynamoDBClient, DescribeTableCommand, GetItemCommand } = require('@aws-sdk/client-dynamodb');
const { GetObjectCommand, PutObjectCommand, S3Client } = require('@aws-sdk/client-s3');
const { DynamoDBDocumentClient, GetCommand, PutCommand, QueryCommand, UpdateCommand } = require('@aws-sdk/lib-dynamodb');
const { getSignedUrl } = require('@aws-sdk/s3-request-presigner');
const { S3PersistenceAdapter } = require('ask-sdk-s3-persistence-adapter');
const AWS = require('aws-sdk');
const attempt = require('../attempt');

const TableName = 'Notes';
const Bucket = 'media';
const nested = { text: 'né 日本 🎉', list: [1, 2.5, null, true], empty: '', map: { deep: { n: -7 } } };

exports.Adapter = async ({ attributesManager }) => {
  const stored = await attributesManager.getPersistentAttributes();
  attributesManager.setPersistentAttributes({ visits: (stored.visits ?? 0) + 1, nested });
  await attributesManager.savePersistentAttributes();
  return stored;
};

exports.S3Adapter = async ({ requestEnvelope }) => {
  const adapter = new S3PersistenceAdapter({ bucketName: Bucket, pathPrefix: 'users' });
  const before = await adapter.getAttributes(requestEnvelope);
  await adapter.saveAttributes(requestEnvelope, nested);
  return [before, await adapter.getAttributes(requestEnvelope)];
};

/** What the SDK's validator, builder or parser does not leave as it is. */
async function oddValues(client, fields) {
  const values = [new String('a'), new Boolean(true), [1, undefined, 2], { deep: [Buffer.from('a')] }, client.createSet([1]), nested];
  const results = [];
  for (const value of values) {
    results.push(await attempt(() => client.put({ TableName, Item: { id: 'v2', value } }).promise(), fields));
    results.push(await client.get({ TableName, Key: { id: 'v2' } }).promise());
  }
  return results;
}

exports.DynamoV2 = async () => {
  const client = new AWS.DynamoDB.DocumentClient();
  const Key = { id: 'v2' };
  const Item = { ...Key, nested, set: client.createSet(['a']), bytes: Buffer.from([0, 255]), dropped: undefined };
  const add = { UpdateExpression: 'ADD n :one', ExpressionAttributeValues: { ':one': 1 }, ReturnValues: 'UPDATED_NEW' };
  const fields = ['name', 'code', 'message', 'statusCode', 'retryable'];
  return [
    await client.put({ TableName, Item }).promise(),
    await client.update({ TableName, Key, ...add }).promise(),
    await new Promise((resolve) => client.get({ TableName, Key }, (error, data) => resolve([error, data]))),
    await new Promise((resolve) => client.get({ TableName, Key }).on('success', ({ data }) => resolve(data.Item.n)).send()),
    await new AWS.DynamoDB().getItem({ TableName, Key: { id: { S: 'v2' } }, ProjectionExpression: 'n' }).promise(),
    await attempt(() => client.put({ TableName, Item, ConditionExpression: 'attribute_not_exists(id)' }).promise(), fields),
    await attempt(() => client.get({ Key }).promise(), fields),
    await attempt(() => client.get({ TableName, Key, Consistent: true }).promise(), fields),
    ...(await oddValues(client, fields)),
    await client.put({ TableName, Item: { id: 'v2', nested } }).promise(),
    AWS.config.region,
  ];
};

exports.DynamoV3 = async () => {
  const low = new DynamoDBClient({});
  const client = DynamoDBDocumentClient.from(low, { marshallOptions: { convertClassInstanceToMap: true } });
  const send = async (command, through = client) => {
    const { $metadata, ...output } = await through.send(command);
    return { ...output, status: $metadata.httpStatusCode, attempts: $metadata.attempts };
  };
  const Key = { id: 'v3' };
  const Item = { ...Key, nested, instance: new (class Point { x = 1; })() };
  const values = { ExpressionAttributeValues: { ':id': 'v3' } };
  const binary = { id: 'binary', bytes: new Uint8Array([0, 255]), set: new Set([1]) };
  await send(new PutCommand({ TableName, Item: binary }));
  const { bytes, set } = (await send(new GetCommand({ TableName, Key: { id: 'binary' } }))).Item;
  return [
    [bytes.constructor.name, ...bytes, set.constructor.name, ...set],
    await send(new PutCommand({ TableName, Item: { id: 'binary' } })),
    await send(new PutCommand({ TableName, Item })),
    await send(new UpdateCommand({ TableName, Key, UpdateExpression: 'SET again = :id', ...values, ReturnValues: 'ALL_NEW' })),
    await send(new QueryCommand({ TableName, KeyConditionExpression: 'id = :id', ...values })),
    await send(new GetCommand({ TableName, Key: { id: 'nobody' } })),
    await send(new GetItemCommand({ TableName, Key: { id: { S: 'v3' } } }), low),
    (await send(new DescribeTableCommand({ TableName }), low)).Table.KeySchema,
    await attempt(() => send(new PutCommand({ TableName, Item, ConditionExpression: 'attribute_not_exists(id)' }))),
    await Promise.all([{ TableName, Key: { wrong: 'key' } }, { TableName, Key }].map((input) => attempt(() => send(new GetCommand(input)), ['name']))),
    await attempt(() => send(new PutCommand({ TableName, Item: { ...Key, list: [undefined] } }))),
  ];
};

exports.OtherService = async () => {
  const lambda = new AWS.Lambda({ endpoint: 'https://api.example.test/fact' });
  return (await lambda.invoke({ FunctionName: 'facts' }).promise()).Payload;
};

exports.S3V2 = async () => {
  const s3 = new AWS.S3({ signatureVersion: 'v4' });
  await s3.putObject({ Bucket, Key: 'a b/é.txt', Body: nested.text }).promise();
  const signed = new URL(s3.getSignedUrl('getObject', { Bucket, Key: 'song.mp3', Expires: 60 }));
  return [
    String((await s3.getObject({ Bucket, Key: 'a b/é.txt' }).promise()).Body),
    await attempt(() => s3.getObject({ Bucket, Key: 'none' }).promise(), ['code', 'statusCode']),
    [signed.origin, signed.pathname, signed.searchParams.get('X-Amz-Expires')],
  ];
};

exports.S3V3 = async () => {
  const s3 = new S3Client({});
  await s3.send(new PutObjectCommand({ Bucket, Key: 'v3.txt', Body: nested.text }));
  const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key: 'v3.txt' }));
  const signingDate = new Date('2026-01-01T00:00:00Z');
  return [
    await Body.transformToString(),
    await attempt(() => s3.send(new GetObjectCommand({ Bucket, Key: 'none' })), ['name']),
    await getSignedUrl(s3, new GetObjectCommand({ Bucket, Key: 'song.mp3' }), { expiresIn: 60, signingDate }),
  ];
};

exports.Refused = async () => {
  const client = new AWS.DynamoDB.DocumentClient();
  const values = [client.createSet(['a', 1]), client.createSet(['a', {}]), new String('a'), new Boolean(true)];
  const put = (value) => attempt(() => client.put({ TableName, Item: { id: 'v2', value } }).promise(), ['code']);
  return Promise.all(values.map(put));
};
