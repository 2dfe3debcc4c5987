// The process's time zone, which `Date` and `Intl` follow.
import { engine, hooks, host } from "./engine.js";

let zone = "UTC";

export const localZone = () => zone;

/** As in Node, a name that is not known means UTC. @param {string | undefined} name */
export function setZone(name = "UTC") {
  const isUtc = name === ":UTC" || name === "UTC";
  zone = isUtc ? "UTC" : (host("zone.find", name.replace(/^:/, "")) ?? "UTC");
  engine.useLocalZone(zone !== "UTC");
}

hooks.zoneOffset = (/** @type {number} */ time) => host("zone.offset", zone, time);

hooks.zoneName = (/** @type {number} */ time) => {
  if (zone === "UTC") return "Coordinated Universal Time";
  return new Intl.DateTimeFormat("en-US", { timeZoneName: "long" }).formatToParts(time).at(-1).value;
};
