export let total = 0;

export function increment() {
  total++;
}

export default () => total;
