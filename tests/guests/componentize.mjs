// usage: componentize.mjs qjs|js WORLD SOURCE OUTPUT
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const [toolchain, world, source, output] = process.argv.slice(2);
const witPath = fileURLToPath(new URL('../../wit/skill.wit', import.meta.url));
const jsSource = readFileSync(source, 'utf8');

const { componentize } = await import(toolchain === 'qjs' ? 'componentize-qjs' : '@bytecodealliance/componentize-js');
const { component } = await (toolchain === 'qjs'
  ? componentize({ witPath, jsSource, world })
  : componentize(jsSource, { witWorld: readFileSync(witPath, 'utf8'), worldName: world, disableFeatures: ['fetch-event'] }));
writeFileSync(output, component);
