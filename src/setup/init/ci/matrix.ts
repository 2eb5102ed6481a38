type Combination = Readonly<Record<string, unknown>>;

const UNUSUAL =
  /windows|mac-?os|darwin|arm|i686|nightly|beta|canary|alpha|\brc|dev\b|head|next|master|pypy|jruby|truffle|\dt\b|oldstable|"experimental":true/i;
const USUAL = /^"(stable|lts\/\*)"$/;

/** Lower is better: Linux and released tools first, then the newest version. */
function rank(value: unknown): number[] {
  const text = JSON.stringify(value) ?? "";
  const isSystem = /ubuntu|linux/i.test(text) && typeof value !== "object";
  const [, major = 0, minor = 0] = (isSystem ? null : /(?:^|["[:v])(\d+)(?:\.(\d+))?/.exec(text)) ?? [];
  return [Number(UNUSUAL.test(text)), Number(!USUAL.test(text)), -Number(major), -Number(minor)];
}

function best<T>(values: readonly T[]): T | undefined {
  const compare = (a: number[], b: number[]): number =>
    a.map((it, at) => it - (b[at] ?? 0)).find((it) => it !== 0) ?? 0;
  return values.toSorted((a, b) => compare(rank(a), rank(b)))[0];
}

/** The one run of a job's matrix that is most like everyday work. Undefined if an expression computes the matrix. */
export function usualCombination(matrix: unknown): Combination | undefined {
  if (matrix === undefined) return {};
  if (typeof matrix !== "object" || matrix === null) return undefined;
  const { include = [], exclude: _exclude, ...dimensions }: Record<string, unknown> = { ...matrix };
  if (!Array.isArray(include)) return undefined;
  const additions: Combination[] = include.map(Object);
  if (Object.keys(dimensions).length === 0) return best(additions) ?? {};

  const chosen = Object.fromEntries(
    Object.entries(dimensions).map(([name, values]) => [name, Array.isArray(values) ? best(values) : values]),
  );
  const extendsChosen = (addition: Combination): boolean =>
    Object.entries(addition).every(([name, value]) => !(name in chosen) || chosen[name] === value);
  return Object.assign({}, chosen, ...additions.filter(extendsChosen));
}
