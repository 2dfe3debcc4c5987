// Lists what a skill can see of its runtime: the globals, the members of the language's own, and modules' exports.
const LANGUAGE =
  'Array ArrayBuffer Atomics BigInt DataView Date Error Function Iterator JSON Map Math Number Object Promise Reflect ' +
  'RegExp Set String Uint8Array WeakMap AbortSignal URL URLSearchParams Buffer';
const MODULES = 'assert buffer crypto events fs fs/promises http https os path stream timers url util zlib';

function surface() {
  const names = Object.getOwnPropertyNames(globalThis);
  const add = (path, owner) => names.push(...Object.getOwnPropertyNames(owner ?? {}).map((name) => `${path}.${name}`));
  for (const name of LANGUAGE.split(' ')) {
    add(name, globalThis[name]);
    add(`${name}.prototype`, globalThis[name]?.prototype);
  }
  for (const name of MODULES.split(' ')) add(`node:${name}`, require(name));
  return names.filter((name) => !/\.(arguments|caller|_\w*)$|^awslambda$/.test(name)).sort();
}

exports.handler = async () => ({ version: '1.0', response: {}, sessionAttributes: { version: process.version, names: surface() } });

if (require.main === module) exports.handler().then(({ sessionAttributes }) => console.log(JSON.stringify(sessionAttributes)));
