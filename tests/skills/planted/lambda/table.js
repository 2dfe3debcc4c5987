// DynamoDB in its own protocol, so that the skill needs no package.
const TableName = process.env.DYNAMODB_PERSISTENCE_TABLE_NAME;

async function call(operation, request) {
  const response = await fetch('https://dynamodb.us-east-1.amazonaws.com/', {
    method: 'POST',
    headers: { 'x-amz-target': `DynamoDB_20120810.${operation}` },
    body: JSON.stringify({ TableName, ...request }),
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const mapValues = (map, change) => Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));

exports.load = async (owner) => {
  const { Item } = await call('GetItem', { Key: { owner: { S: owner } } });
  return mapValues(Item?.data.M ?? {}, ({ N }) => Number(N));
};

exports.save = (owner, numbers) =>
  call('PutItem', { Item: { owner: { S: owner }, data: { M: mapValues(numbers, (number) => ({ N: `${number}` })) } } });
