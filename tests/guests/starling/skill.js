// For componentize-js, whose timers and `fetch` go through WASI.
import { timeZone } from 'skill-sandbox:skill/clock@0.1.0';

export async function handle() {
  const started = Date.now();
  await new Promise((resolve) => setTimeout(resolve, 3000));
  const posted = await fetch('https://a.example/echo', { method: 'POST', body: JSON.stringify({ n: 1 }) });
  const text = `${await posted.text()} in ${timeZone()} after ${Date.now() - started}.`;
  console.log('answered');
  return JSON.stringify({ version: '1.0', response: { outputSpeech: { type: 'PlainText', text } } });
}
