// Running a hundred patterns on each of 100,000 lines takes seconds. A sketch notes which runs of two and three
// characters a text holds, and so rules out most patterns without running them. It never rules out one that matches.

const HASH_BITS = 14;

/** One piece of a pattern's source: the start of a group, a class, an escape or a character; and its quantifier. */
const TOKEN =
  /(\((?:\?(?:<?[=!]|:|<\w+>))?|\[(?:\\.|[^\]\\])*\]?|\\(?:x\w\w|u\w{4}|c\w|\d+|k<\w+>|.)|.)((?:[?*+]|\{\d+,?\d*\})\??)?/gs;
const LITERAL = /^(?:[^.^$(]|\\\W)$/;

export type Sketch = Uint8Array;

/** A text that matches holds, for one of these alternatives, all its runs and what each of its groups needs. */
type Need = { readonly runs: number[]; readonly groups: Need[] }[];

const needs = new WeakMap<RegExp, Need>();

export function sketchOf(texts: readonly string[]): Sketch {
  const sketch = new Uint8Array(2 ** HASH_BITS / 8);
  for (const text of texts) addRuns(sketch, text);
  return sketch;
}

/** A test that fails only if the pattern matches in none of a sketch's texts, in any case and with any spaces put in. */
export function sieveFor(pattern: RegExp | undefined): (sketch: Sketch) => boolean {
  // Unicode patterns have more syntax, and more letters that count alike.
  if (!pattern || /[uv]/.test(pattern.flags)) return () => true;
  const need = needs.get(pattern) ?? read(pattern.source.matchAll(TOKEN)).need;
  needs.set(pattern, need);
  return (sketch) => holds(sketch, need);
}

function holds(sketch: Sketch, need: Need): boolean {
  for (const { runs, groups } of need) if (holdsAll(sketch, runs, groups)) return true;
  return false;
}

function holdsAll(sketch: Sketch, runs: readonly number[], groups: readonly Need[]): boolean {
  for (const run of runs) if (((sketch[run >> 3] ?? 0) & (1 << (run & 7))) === 0) return false;
  for (const group of groups) if (!holds(sketch, group)) return false;
  return true;
}

function addRuns(sketch: Sketch, text: string): void {
  let last = 0;
  for (let at = 0; at < text.length; at++) {
    last = step(last, text.charCodeAt(at));
    if (last <= 0xff) continue;
    const two = hash(last & 0xffff);
    const three = hash(last);
    sketch[two >> 3] = (sketch[two >> 3] ?? 0) | (1 << (two & 7));
    sketch[three >> 3] = (sketch[three >> 3] ?? 0) | (1 << (three & 7));
  }
}

/** The longer runs come first, since they are the likelier to be missing. */
function runsOf(literal: string): number[] {
  let last = 0;
  return literal
    .split("")
    .flatMap((character) => {
      last = step(last, character.charCodeAt(0));
      return last > 0xff ? hash(last) : [];
    })
    .reverse();
}

/** The last three characters, a byte each. Spaces and all that is not ASCII end a run. Bit 32 makes capitals small. */
function step(last: number, unit: number): number {
  return unit > 32 && unit < 127 ? ((last << 8) | unit | 32) & 0xffffff : 0;
}

function hash(run: number): number {
  return Math.imul(run, 0x9e3779b1) >>> (32 - HASH_BITS);
}

/** Reads to the end of a group, and returns that group's quantifier with what it needs. */
function read(tokens: Iterator<RegExpMatchArray>): { need: Need; quantifier?: string } {
  const need: Need = [];
  let [literal, groups] = ["", [] as Need[]];
  for (;;) {
    const [, token = ")", quantifier] = tokens.next().value ?? [];
    if (token === ")" || token === "|") {
      need.push({ runs: runsOf(literal), groups });
      if (token === ")") return { need, quantifier };
      [literal, groups] = ["", []];
      continue;
    }
    if (token.startsWith("(")) {
      const group = read(tokens);
      if (!token.endsWith("!") && !/^(?:[?*]|\{0)/.test(group.quantifier ?? "")) groups.push(group.need);
    }
    literal += LITERAL.test(token) && !quantifier ? token.at(-1) : " ";
  }
}
