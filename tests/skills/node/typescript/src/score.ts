export enum Level {
  Unknown,
  Easy,
  Hard,
}

interface Unused {
  takesUpLines: true;
}

export function points(level: Level): number {
  if (level === Level.Unknown) throw new Error('no such level');
  return level * 10;
}
