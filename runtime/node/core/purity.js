// What a library's top level takes from the world while it loads into a snapshot.

/**
 * @typedef {object} Observed
 * @property {Set<string>} variables The environment variables that it read. All were unset.
 * @property {boolean} effects Whether it did anything else that differs between cases, or that a case would see.
 */

/** @type {{current: Observed | undefined}} */
export const observer = { current: undefined };

export function noteEffect() {
  if (observer.current) observer.current.effects = true;
}
