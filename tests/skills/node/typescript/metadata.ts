import Fallback, { Brand, Callback, Choice, Colour, Handler, Id, LaterCallback, Level, List, Lists } from "./kinds";
import { Maker, Maybe, Mixed, Options, SameService, Service, Space } from "./kinds";
import type { Hidden } from "./kinds";
import * as all from "./barrel";
import { Client, Settings, Token } from "client";

export const log: unknown[] = [];
const show = (value: any): unknown => (Array.isArray(value) ? value.map(show) : (value?.name ?? "nothing"));
(Reflect as any).metadata = (name: string, value: unknown) => (target: unknown, key?: string) => {
  log.push(`${key} ${name} ${show(value)}`);
};
const mark = (target: unknown, key?: string, more?: unknown): any => void log.push(`marked ${key}`);

class Local {}
type LocalAlias = 1 | 2;

@mark
class Everything<T, S extends string> {
  constructor(service: Service, @mark options: Options, hidden: Hidden, untyped = 1) {}
  @mark static bare = 1;
  @mark static make(@mark size: number) {}
  static { log.push("static block"); }
  @mark classes(a: Local, b: Fallback, c: Space.Inner, d: all.Service, e: all.OnlyType, f: Everything<1, "">) {}
  @mark aliases(a: Id, b: Choice, c: Maybe, d: Brand, e: List, f: Lists, g: Handler, h: Maker, i: SameService) {}
  @mark others(a: Callback, b: LaterCallback, c: Space.Flag, d: LocalAlias, e: T, f: S) {}
  @mark merged(a: Space.Deep.First, b: Space.Deep.Second) {}
  @mark enums(a: Colour, b: Level, c: Mixed, d: Mixed.B, e: all.Colour): Colour { return a; }
  @mark globals(a: Date, b: Map<1, 1>, c: Record<string, 1>, d: ReadonlyArray<1>, e: Function, f: Symbol) {}
  @mark unions(a: Service | null, b: string | undefined, c: Id | "x", d: Id | number, e: Service & Options) {}
  @mark written(a: -1, b: `a${string}`, c: readonly 1[], d: { (): 1 }, e: new () => 1, f: keyof Local, g: symbol) {}
  @mark packaged(a: Client, b: Settings, c: Token) {}
  @mark rest(first: boolean, ...others: number[]): first is true { return first; }
  @mark async waits() {}
  @mark async promises(): Promise<void> {}
  parameter(@mark value: string): void {}
  @mark get pair() { return 1; }
  set pair(value: number) {}
  @mark get lone(): string { return ""; }
  @mark field?: Service;
  @mark declare declared: string;
  @mark given: number = 1;
  undecorated(value: Unheard) {}
}

class OnlyParameters { constructor(@mark service: Service) {} }
@mark class NoConstructor {}
log.push(Everything.bare);
