// Standard decorators. `log` must come out as it does from tsc's output.
(Symbol as any).metadata ??= Symbol.for('Symbol.metadata');

export const log: string[] = [];
const note = <T>(text: string, value?: T) => (log.push(text), value as T);
const attempt = (what: string, action: () => unknown) => {
  try {
    note(`${what}: ${action()}`);
  } catch (error) {
    note(`${what} throws ${(error as Error).name}`);
  }
};

function traced(label: string): any {
  note(`evaluate ${label}`);
  return (value: any, context: any) => {
    const { kind, name, access, metadata } = context;
    const parts = Object.keys(access ?? {}).sort();
    note(`apply ${label} ${kind} ${String(name)} ${context.static} ${context.private} ${parts} ${typeof value}`);
    metadata[label] = kind;
    context.addInitializer(function (this: unknown) {
      note(`added ${label} ${typeof this}`);
    });
    const init = (initial: unknown) => note(`init ${label}`, `${label}(${initial})`);
    function wrapped(this: unknown, ...values: unknown[]) {
      return `${label}(${(value.get ?? value).apply(this, values)})`;
    }
    if (kind === 'field') return init;
    if (kind === 'accessor') return { get: wrapped, init };
    return kind === 'class' ? undefined : wrapped;
  };
}

class Base {
  static inherited() { return 'inherited'; }
  greet() { return 'base'; }
}

const symbol = Symbol('symbol');

@traced('outer') @traced('inner')
class Everything extends note('extends', Base) {
  @traced('f1') @traced('f2') field = note('field', 1);
  @traced('sf') static staticField = note('static field', 2);
  plain = note('plain', 3);
  static { note(`block ${this.name} ${Everything.staticField}`); }
  @traced('m1') @traced('m2') greet() { return super.greet(); }
  @traced('sm') static make() { return this.name; }
  @traced('g') get size() { return this.plain; }
  @traced('s') set size(value) { this.plain = value; }
  @traced('a1') @traced('a2') accessor count = note('count', 4);
  @traced('sa') static accessor total = 5;
  @traced('c') [note('key', 'computed')] = 6;
  @traced('sg') static get [note('symbol key', symbol)]() { return 7; }
  static [note('static key', 'moved')] = super.inherited();
  @traced('bare') bare?: string;
  @traced('quoted') 'a b' = 8;
  overloaded(a: string): string;
  @traced('o') overloaded(a: unknown) { return a; }
  declare absent: string;
  constructor() {
    super();
    note('constructor');
  }
}
const everything: any = new Everything();
everything.size = 9;
note(JSON.stringify([everything, { ...Everything }, everything.greet(), everything.size, everything.count]));
note(`${Everything.make()} ${Everything.total} ${(Everything as any)[symbol]} ${everything.overloaded('x')}`);
note(`${Reflect.ownKeys(Everything.prototype).map(String)} ${Object.keys(Everything.prototype)}`);

@traced('child') class Child extends Everything {}
const metadata = (Child as any)[(Symbol as any).metadata];
note(`${Object.keys(metadata)} ${metadata.f1}`);

const accesses: Record<string, any> = {};
const expose = (value: any, { name, access }: any) => {
  accesses[name] = access;
  if (typeof value === 'function') note(`function ${value.name}`);
};
class Private extends Base {
  @expose @traced('pf') #field = 1;
  @traced('pm') @expose #method() { return this.greet(); }
  @traced('pg') @expose get #pair() { return this.#field; }
  @traced('ps') set #pair(value) { this.#field = value; }
  @expose @traced('pa') accessor #count = 2;
  @traced('psm') static #make() { return Private.#seed; }
  @traced('psf') static #seed = 3;
  @expose open = 4;
  all() {
    this.#pair = 5;
    this.#count += 1;
    return [this.#field, this.#method(), this.#pair, this.#count, Private.#make()];
  }
}
const hidden = new Private();
note(`${hidden.all()} ${Reflect.ownKeys(Private.prototype).map(String)}`);
for (const [name, access] of Object.entries(accesses)) {
  access.set?.(hidden, 'set');
  const value = access.get(hidden);
  note(`${name} ${access.has(hidden)} ${access.has({})} ${typeof value === 'function' ? value.call(hidden) : value}`);
}

const replace = (base: any, context: any): any => {
  context.addInitializer(function (this: any) { note(`replaced ${this.isNew} ${this.early}`); });
  return class extends base { static isNew = true; };
};
@replace export default class Replaced {
  static #secret = 'secret';
  static early = `${(this as any).isNew} ${(Replaced as any).isNew}`;
  static single = new Replaced();
  static reveal() { return Replaced.#secret; }
}
note(`${Replaced.reveal()} ${Replaced.single instanceof Replaced}`);

const named = (_: unknown, { name }: any) => void note(`named ${name}`);
const assigned = @named class {};
const holder = { property: @named class {}, own: @named class Own { static self = () => Own; } };
note(`${assigned.name} ${holder.property.name} ${holder.own.self() === holder.own}`);

@named export class Merged { @traced('merged') value = 1; constructor(public given = 2) {} }
export namespace Merged { export const extra = 3; }
note(`${new Merged().value} ${new Merged().given} ${Merged.extra}`);

const registry = {
  label: 'registry',
  add(this: any, _: unknown, { name }: any) { note(`${this.label} has ${name}`); },
};
class Registered { @registry.add method() {} }

const made = [1, 2].map((number) => class { @traced(`each${number}`) value = number; });
note(`${made.map((each) => new each().value)}`);

abstract class Undecorated {
  accessor plain = 1;
  static accessor shared: number;
  accessor #inner = 2;
  abstract accessor missing: number;
  sum() { return this.plain + ++this.#inner; }
}
class Keyed extends Undecorated { accessor [note('once', 'missing' as const)] = 3; }
note(`${new Keyed().sum()} ${new Keyed().missing} ${Undecorated.shared} ${Object.keys(new Keyed())}`);

let late: any;
attempt('result', () => class { @((): any => 1) method() {} });
attempt('accessor result', () => class { @((): any => null) accessor value = 1; });
attempt('class result', () => (@((): any => ({})) class {}));
attempt('no function', () => class { @(undefined as any) value = 1; });
class Late { @((_: any, context: any) => void (late = context)) method() {} }
attempt('late', () => late.addInitializer(() => {}));
