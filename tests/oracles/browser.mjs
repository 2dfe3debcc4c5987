// usage: browser.mjs REPORT HOSTILE_TEXT
// Uses the HTML report of `test_options.rs` as a person would, in Chromium: the one in CHROMIUM, or else on the PATH.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [report, hostile] = process.argv.slice(2);
const find = 'command -v chromium || command -v chromium-browser || command -v google-chrome';
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? execFileSync('sh', ['-c', find]).toString().trim() });
const page = await browser.newPage({ offline: true });
const troubles = [];
page.on('pageerror', (error) => troubles.push(error.message));
page.on('console', (message) => troubles.push(message.text()));
page.on('request', (request) => request.url().startsWith('file:') || troubles.push(request.url()));
await page.goto(pathToFileURL(report).href);
const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();

await shows('#count', '10001 of 10001 cases');
await shows('#list li:first-child', hostile);
for (const part of ['h2', '.bubble', '.card', '.finding ins', 'details pre']) await shows(`#detail ${part}`, hostile);
await shows('#detail .finding del', '- Hello');
await page.getByText('Raw JSON').last().press('Enter');
await shows('#detail details pre', '"requestId"');
assert.ok((await page.locator('*').count()) < 2000, 'the page draws only what is in view');

await page.keyboard.press('/');
await page.keyboard.type('many 999');
await shows('#count', '19 of 10001');
await page.keyboard.press('ArrowDown');
await page.keyboard.press('ArrowDown');
await shows('#detail h2', 'many 1999');
await page.keyboard.press('j');
await shows('#detail h2', 'many 2999');
await page.fill('#search', '');
await page.selectOption('#tag', 'odd');
await shows('#count', /^1 of/);
await page.selectOption('#tag', '');
await page.selectOption('#status', 'passed');
await shows('#count', '10000 of');
await page.selectOption('#status', '');

await page.getByRole('button', { name: 'Coverage' }).press('Enter');
await shows('#coverage', '1 of 9 intents');
await page.getByRole('button', { name: 'Map' }).press('Enter');
await page.locator('svg g[role=button]', { hasText: 'StartIntent' }).press('Enter');
await shows('#count', /^1 of/);

assert.equal(await page.locator('img').count(), 0);
assert.equal(await page.title(), 'skill-sandbox report');
assert.deepEqual(troubles, []);
await browser.close();
console.log('checked');
