// What is kept between sessions, in the layout of the ASK SDK's DynamoDB adapter.
import dynamodb from "skill-sandbox:skill/dynamodb@0.1.0";

/** @typedef {Record<string, number>} Player */

const TableName = "Scores";

/** `lastDay` counts days since 1970, on the device's calendar. */
export const NEW_PLAYER = { best: 0, played: 0, streak: 0, lastDay: 0 };

/** @param {string} userId @returns {Player | undefined} */
export function loadPlayer(userId) {
  const { Item } = JSON.parse(dynamodb.call("GetItem", JSON.stringify({ TableName, Key: { id: { S: userId } } })));
  return Item && Object.fromEntries(Object.entries(Item.attributes.M).map(([name, { N }]) => [name, Number(N)]));
}

/** @param {string} userId @param {Player} player */
export function savePlayer(userId, player) {
  const M = Object.fromEntries(Object.entries(player).map(([name, number]) => [name, { N: String(number) }]));
  dynamodb.call("PutItem", JSON.stringify({ TableName, Item: { id: { S: userId }, attributes: { M } } }));
}
