// What a library's top level takes from the world while it loads into a snapshot.

/**
 * @typedef {object} Observed
 * @property {Set<string>} variables The environment variables that it read. All were unset.
 * @property {boolean} effects Whether it did anything else that differs between cases, or that a case would see.
 */

/** Stands among the variables for a use of local time, which differs only where `TZ` names another zone than UTC. */
export const LOCAL_ZONE = "=zone";

/** @type {{current: Observed | undefined}} */
export const observer = { current: undefined };

export function noteEffect() {
  if (observer.current) observer.current.effects = true;
}
