// Adds up numbers, with no SDK, for componentize-js and componentize-qjs.

/** @param {string} envelope */
export function handle(envelope) {
  const { request, session } = JSON.parse(envelope);
  const total = (session.attributes.total ?? 0) + Number(request.intent?.slots?.n.value ?? 0);
  const ends = request.intent?.name === 'AMAZON.StopIntent';
  const going = request.intent ? `That makes ${total}. What next?` : 'Welcome. What shall I add?';
  const outputSpeech = { type: 'PlainText', text: ends ? `The total is ${total}. Goodbye.` : going };
  const response = { outputSpeech, reprompt: ends ? undefined : { outputSpeech }, shouldEndSession: ends };
  return JSON.stringify({ version: '1.0', sessionAttributes: { total }, response });
}
