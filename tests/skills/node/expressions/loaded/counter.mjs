export let count = await Promise.resolve(1);
export const increase = () => ++count;
export const meta = import.meta;
export default [typeof require, typeof __dirname, this];
