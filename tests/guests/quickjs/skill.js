// For componentize-qjs, with the `async-skill` world.
import clock from 'skill-sandbox:skill/clock@0.1.0';

export async function handle() {
  const day = await Promise.resolve(new Date(Number(clock.now())).toISOString().slice(0, 10));
  return JSON.stringify({ version: '1.0', response: { outputSpeech: { type: 'PlainText', text: `It is ${day}.` } } });
}
