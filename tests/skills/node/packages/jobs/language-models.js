// Each client's base URL chooses a whole answer, a streamed one or a refusal from the stubs.
const failure = require('../failure');

const messages = [{ role: 'user', content: 'Tell me a fact about Zürich.' }];

async function collect(stream, pick) {
  const pieces = [];
  for await (const chunk of stream) pieces.push(pick(chunk));
  return pieces;
}

async function useChatCompletions(Client) {
  const chat = (kind) => new Client({ apiKey: 'dummy', baseURL: `https://chat.example.test/${kind}`, maxRetries: 1 }).chat.completions;
  const whole = await chat('whole').create({ model: 'small', messages, max_tokens: 50 });
  const stream = await chat('streamed').create({ model: 'small', messages, stream: true });
  return [
    whole.choices[0].message,
    await collect(stream, (chunk) => chunk.choices[0].delta.content),
    await failure(() => chat('busy').create({ model: 'small', messages }), ['status', 'message']),
  ];
}

module.exports = {
  openai: () => useChatCompletions(require('openai').OpenAI),
  'openai-v4': () => useChatCompletions(require('openai-v4').OpenAI),
  'groq-sdk': () => useChatCompletions(require('groq-sdk').Groq),

  async 'openai-v3'() {
    const { Configuration, OpenAIApi } = require('openai-v3');
    const client = new OpenAIApi(new Configuration({ apiKey: 'dummy', basePath: 'https://chat.example.test/whole' }));
    return (await client.createChatCompletion({ model: 'small', messages })).data.choices;
  },

  async '@anthropic-ai/sdk'() {
    const { Anthropic } = require('@anthropic-ai/sdk');
    const client = (kind) => new Anthropic({ apiKey: 'dummy', baseURL: `https://messages.example.test/${kind}` });
    const question = { model: 'small', max_tokens: 50, messages };
    const whole = await client('whole').messages.create(question);
    const pieces = [];
    const streamed = await client('streamed').messages.stream(question).on('text', (text) => pieces.push(text)).finalMessage();
    return [whole.content, pieces, streamed.content, streamed.stop_reason];
  },

  async '@google/generative-ai'() {
    const { GoogleGenerativeAI } = require('@google/generative-ai');
    const model = (kind) => new GoogleGenerativeAI('dummy').getGenerativeModel({ model: 'small' }, { baseUrl: `https://content.example.test/${kind}` });
    const chat = model('whole').startChat();
    const { response } = await chat.sendMessage(messages[0].content);
    const { stream } = await model('streamed').generateContentStream('And another?');
    return [response.text(), await chat.getHistory(), await collect(stream, (chunk) => chunk.text())];
  },

  async '@google/genai'() {
    const { GoogleGenAI } = await import('@google/genai');
    const models = (kind) => new GoogleGenAI({ apiKey: 'dummy', httpOptions: { baseUrl: `https://content.example.test/${kind}` } }).models;
    const question = { model: 'small', contents: messages[0].content };
    const whole = await models('whole').generateContent(question);
    return [whole.text, await collect(await models('streamed').generateContentStream(question), (chunk) => chunk.text)];
  },
};
