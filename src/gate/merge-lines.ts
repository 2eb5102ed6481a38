import { diff3Merge } from "node-diff3";

type Lines = readonly string[];
type Versions = readonly [base: Lines, ours: Lines, theirs: Lines];

/** Merging takes quadratic time at worst, so a long file is merged in sections of at least this many lines. */
const MIN_SECTION_LINES = 500;
/** A file may take as long as one section of this many lines. */
const MAX_SECTION_LINES = 20_000;

export const CONFLICT = Symbol("conflict");

/** A three-way merge of one value: takes the side that changed it. */
export function mergeValue<T>(base: T, ours: T, theirs: T): T | typeof CONFLICT {
  if (base === ours) return theirs;
  return base === theirs || ours === theirs ? ours : CONFLICT;
}

/** A three-way merge of a text. Null if the two sides conflict, or if merging them would take too long. */
export function mergeLines(...versions: Versions): string | null {
  let merged = "";
  let effort = 0;
  for (const [base, ours, theirs] of sectionsOf(versions)) {
    const whole = mergeValue(base.join(""), ours.join(""), theirs.join(""));
    if (whole !== CONFLICT) {
      merged += whole;
      continue;
    }
    effort += Math.max(base.length, ours.length, theirs.length) ** 2;
    if (effort > MAX_SECTION_LINES ** 2) return null;
    const regions = diff3Merge([...ours], [...base], [...theirs]);
    if (regions.some((region) => region.conflict)) return null;
    merged += regions.flatMap((region) => region.ok ?? []).join("");
  }
  return merged;
}

/** Cuts before lines that each version has exactly once, and after the same line, so that no edit touches a cut. */
function* sectionsOf([base, ours, theirs]: Versions): Generator<Versions> {
  const [inBase, inOurs, inTheirs] = [positions(base), positions(ours), positions(theirs)];
  let [baseStart, ourStart, theirStart] = [0, 0, 0];
  for (const [index, line] of base.entries()) {
    if (index - baseStart < MIN_SECTION_LINES || inBase.get(line) !== index) continue;
    const [ourIndex, theirIndex] = [inOurs.get(line) ?? -1, inTheirs.get(line) ?? -1];
    if (ourIndex <= ourStart || theirIndex <= theirStart) continue;
    if (ours[ourIndex - 1] !== base[index - 1] || theirs[theirIndex - 1] !== base[index - 1]) continue;
    yield [base.slice(baseStart, index), ours.slice(ourStart, ourIndex), theirs.slice(theirStart, theirIndex)];
    [baseStart, ourStart, theirStart] = [index, ourIndex, theirIndex];
  }
  yield [base.slice(baseStart), ours.slice(ourStart), theirs.slice(theirStart)];
}

/** Each line's index, or -1 if it occurs more than once. */
function positions(lines: Lines): Map<string, number> {
  const found = new Map<string, number>();
  for (const [index, line] of lines.entries()) found.set(line, found.has(line) ? -1 : index);
  return found;
}
