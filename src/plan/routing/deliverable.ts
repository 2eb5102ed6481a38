import type { ChangedFile } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import type { SignalId } from "../../config/signal-ids.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES } from "../risk/signals/index.ts";
import { SearchableText } from "./searchable-text.ts";

/** Only this many of the largest files are read. Smaller ones would hardly change the result. */
const MAX_PARTS = 300;
const MAX_SAMPLED_LINES = 9000;
const MAX_PATH = 200;
const WORKFLOW = /^\.github\/workflows\//;

/** In order of precedence. Tests and docs accompany code, so they are the deliverable only if no code changed. */
const KINDS: readonly (readonly [Deliverable["kind"], readonly FileKind[]])[] = [
  ["code", ["source", "config"]],
  ["tests", ["test"]],
  ["documentation", ["docs"]],
  ["translation", ["translation"]],
];

/**
 * The main product of a diff. An issue, or a diff of only lockfiles and images, has the kind `unknown` and no parts.
 */
export interface Deliverable {
  readonly kind: "code" | "tests" | "documentation" | "translation" | "unknown";
  /** Whether it includes source code, and not only manifests, workflows and other config. */
  readonly hasSource: boolean;
  /** The path of its largest file. Empty if it has none. */
  readonly mainFile: string;
  /** For each of its files: what the file is about, and its fraction of the changed lines. */
  readonly parts: readonly { readonly topics: SearchableText; readonly share: number }[];
}

export function mainDeliverable(files: readonly ChangedFile[], signals: readonly Signal[]): Deliverable {
  const byKind = files.map((file) => ({ file, kind: fileKind(file.path) }));
  for (const [kind, fileKinds] of KINDS) {
    const main = byKind
      .filter((entry) => fileKinds.includes(entry.kind))
      .map(({ file }) => ({ path: file.path, weight: changedLineCount(file) }))
      .sort((a, b) => b.weight - a.weight || (a.path < b.path ? -1 : 1))
      .slice(0, MAX_PARTS);
    if (main.length === 0) continue;
    const total = main.reduce((sum, { weight }) => sum + weight, 0);
    // Only the paths of code give topics: `docs/sessions.md` is documentation, not session handling.
    const raised = signals.map(({ id, files }) => ({ id, files: new Set(files) }));
    const parts = main.map(({ path, weight }) => ({
      topics: new SearchableText(
        kind === "code"
          ? fileTopics(
              path,
              raised.flatMap(({ id, files }) => (files.has(path) ? id : [])),
            )
          : [kind],
      ),
      share: weight / total,
    }));
    const hasSource = byKind.some((entry) => entry.kind === "source");
    return { kind, hasSource, mainFile: main[0]?.path ?? "", parts };
  }
  return { kind: "unknown", hasSource: false, mainFile: "", parts: [] };
}

/**
 * The first lines of the largest files. That is where imports are, which is enough to detect languages and frameworks.
 */
export function sampleFiles(files: readonly ChangedFile[]): ChangedFile[] {
  const largest = files
    .toSorted((a, b) => changedLineCount(b) - changedLineCount(a) || (a.path < b.path ? -1 : 1))
    .slice(0, MAX_PARTS);
  const linesPerFile = MAX_SAMPLED_LINES / largest.length;
  return largest.map((file) => ({
    ...file,
    hunks: [{ section: "", lines: (file.hunks ?? []).flatMap(({ lines }) => lines).slice(0, linesPerFile) }],
  }));
}

function changedLineCount(file: ChangedFile): number {
  return Math.max(1, file.additions + file.deletions);
}

function fileTopics(path: string, signals: readonly SignalId[]): string[] {
  // The name of a migration or workflow misleads: `0042_sessions.sql` is data work, and `test.yml` is CI work.
  if (signals.includes("migration")) return ["migration"];
  if (WORKFLOW.test(path)) return ["ci-cd"];
  // Editing a cache is a performance risk, but not performance work. Only the title can say that speed is the aim.
  const raised = signals.filter((id) => id !== "performance").flatMap((id) => SIGNAL_RULES[id].routing?.concept ?? []);
  if (signals.includes("dependencies") && fileKind(path) === "config") return raised;
  return [path.slice(-MAX_PATH).replace(/([a-z]{2})([A-Z])/g, "$1 $2"), ...raised];
}
