import type { RequestEnvelope } from 'ask-sdk-model';
import { Level, points } from './score.js';

export async function handler({ request }: RequestEnvelope): Promise<unknown> {
  const level = request.type === 'LaunchRequest' ? Level.Hard : Level.Unknown;
  return { version: '1.0', response: { outputSpeech: { type: 'PlainText', text: `${points(level)} points` } } };
}
