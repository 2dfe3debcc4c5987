export const log: unknown[] = [];
const shadowed = "outer";
const hidden = "outer";
const OnlyType = "outer";

export namespace Counter {
  export let count = 2, unset: number | undefined;
  export var old = 1;
  export const read = () => count;
  export const self = function (this: unknown) { return this === Counter; };
  export const { a, b: [c, , d = a + c, ...more], ["e" + 1]: e, ...rest } =
      { a: 1, b: [2, 3, undefined, 5], e1: 6, f: 7 } as any,
    sum = a + d;
  export const shadowed = "inner";
  export interface OnlyType {}
  export declare let later: string;
  const hidden = "private";
  export function bump() {
    count++;
    [old] = [old + 1];
    ({ unset = 9 } = {} as any);
    for (old of [old + 1]);
    return { count, old, unset, later, self: self() };
  }
  export function own(count: number) { return count; }
  export function which() { return "first"; }
  export const callWhich = () => which();
  export class Box { size = count; }
  export enum Kind { A }
  export namespace Deep { export let level = count; }
  namespace Private { export const one = 1; }
  namespace Private { log.push(one, hidden); }
}
log.push(Object.keys(Counter));
Counter.later = "set";
log.push(Counter.bump(), Counter.count, Counter.old, Counter.unset);
Counter.count = 10;
(Counter as any).which = () => "replaced";
log.push(Counter.read(), Counter.own(1), Counter.callWhich(), new Counter.Box().size);

export namespace Counter {
  export enum Kind { B = 5 }
  import Alias = Deep.level;
  class Larger extends Box {}
  count += 1;
  log.push(shadowed, hidden, OnlyType, which(), new Larger().size, Kind, Alias, { a, c, d, more, e, rest, sum });
}
export namespace Counter.Deep {
  level += count;
  log.push(level, typeof bump);
}

class Merged { static base = 1; }
namespace Merged { export let Merged = 2; }
namespace Merged { Merged++; }
declare namespace Merged { let ambient: number; }
Merged.ambient = 4;
namespace Merged { log.push(ambient); }
log.push({ ...Merged });
