export class Service {}
export class Hidden {}
export default class Fallback {}
export interface Options { size: number }
export interface Callback { (): void }
export interface LaterCallback extends Callback {}
export enum Colour { Red = "red", Green = "green" }
export enum Level { Low, High = Low + 2 }
export enum Mixed { A = 1, B = "b" }
export type Id = string;
export type Choice = "a" | "b" | Id;
export type Maybe = number | null;
export type Brand = string & { brand: true };
export type List = Array<Service>;
export type Lists = string[] | number[];
export type Handler = () => void;
export type Maker = new () => Service;
export type SameService = Service;
export namespace Space.Deep { export type First = number; }
export namespace Space.Deep { export type Second = string; }
export namespace Space { export class Inner {} export type Flag = boolean; }
