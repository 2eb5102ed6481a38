import type { ChangedFile } from "../change/change.ts";
import { type FileKind, fileKind } from "../change/file-kind.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_CONCEPTS } from "./vocabulary.ts";
import { Wording } from "./wording.ts";

/** The largest files decide; reading more would not move the shares. */
const MAX_PARTS = 300;

/** Tests and docs accompany code, so they are the deliverable only when there is none. */
const KINDS: readonly (readonly [Deliverable["kind"], readonly FileKind[]])[] = [
  ["code", ["source", "config"]],
  ["tests", ["test"]],
  ["documentation", ["docs"]],
  ["translation", ["translation"]],
];

/** What a diff mainly hands over. An issue, or a diff of lockfiles and images, has no parts. */
export interface Deliverable {
  readonly kind: "code" | "tests" | "documentation" | "translation" | "unknown";
  /** Its files: what each is about, and its share of the whole. */
  readonly parts: readonly { readonly about: Wording; readonly share: number }[];
}

export function deliverableOf(files: readonly ChangedFile[], signals: readonly Signal[]): Deliverable {
  const byKind = files.map((file) => ({ file, kind: fileKind(file.path) }));
  for (const [kind, fileKinds] of KINDS) {
    const main = byKind
      .filter((entry) => fileKinds.includes(entry.kind))
      .map(({ file }) => ({ path: file.path, weight: weightOf(file) }))
      .sort((a, b) => b.weight - a.weight || (a.path < b.path ? -1 : 1))
      .slice(0, MAX_PARTS);
    if (main.length === 0) continue;
    const total = main.reduce((sum, { weight }) => sum + weight, 0);
    // A page about sessions is documentation, not session handling, so only code is read by its path.
    const parts = main.map(({ path, weight }) => ({
      about: new Wording(kind === "code" ? subjectsOf(path, signals) : [kind]),
      share: weight / total,
    }));
    return { kind, parts };
  }
  return { kind: "unknown", parts: [] };
}

function weightOf(file: ChangedFile): number {
  return Math.max(1, file.additions + file.deletions);
}

function subjectsOf(path: string, signals: readonly Signal[]): string[] {
  // Touching a cache or a hot path is a risk to watch; only the title can say that speed is the aim.
  const raised = signals
    .filter(({ id, files }) => id !== "performance" && files.includes(path))
    .flatMap(({ id }) => SIGNAL_CONCEPTS[id] ?? []);
  return [path.replace(/([a-z]{2})([A-Z])/g, "$1 $2"), ...raised];
}
