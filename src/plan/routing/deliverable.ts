import type { ChangedFile } from "../../change/change.ts";
import { type FileKind, fileKind } from "../../change/file-kind.ts";
import type { Signal } from "../risk/risk.ts";
import { SIGNAL_RULES, type SignalId } from "../risk/signals/index.ts";
import { Wording } from "./wording.ts";

/** The largest files decide; reading more would not move the shares. */
const MAX_PARTS = 300;
const MAX_SAMPLED_LINES = 9000;
const MAX_PATH = 200;
const WORKFLOW = /^\.github\/workflows\//;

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
  /** Some of it is source code, and not only manifests, workflows and other config. */
  readonly hasSource: boolean;
  /** The path of its largest file, or nothing. */
  readonly mainFile: string;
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
    const raised = signals.map(({ id, files }) => ({ id, files: new Set(files) }));
    const parts = main.map(({ path, weight }) => ({
      about: new Wording(
        kind === "code"
          ? subjectsOf(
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

/** The largest files, with the lines at the top of each, where its imports are. They show a change's stack well enough. */
export function sampled(files: readonly ChangedFile[]): ChangedFile[] {
  const largest = files.toSorted((a, b) => weightOf(b) - weightOf(a) || (a.path < b.path ? -1 : 1)).slice(0, MAX_PARTS);
  const each = MAX_SAMPLED_LINES / largest.length;
  return largest.map((file) => ({
    ...file,
    hunks: [{ section: "", lines: (file.hunks ?? []).flatMap(({ lines }) => lines).slice(0, each) }],
  }));
}

function weightOf(file: ChangedFile): number {
  return Math.max(1, file.additions + file.deletions);
}

function subjectsOf(path: string, signals: readonly SignalId[]): string[] {
  // A migration or a workflow is named for what it acts on: `0042_sessions.sql` is data work, and `test.yml` CI work.
  if (signals.includes("migration")) return ["migration"];
  if (WORKFLOW.test(path)) return ["ci-cd"];
  // Touching a cache or a hot path is a risk to watch; only the title can say that speed is the aim.
  const raised = signals.filter((id) => id !== "performance").flatMap((id) => SIGNAL_RULES[id].routing?.concept ?? []);
  if (signals.includes("dependencies") && fileKind(path) === "config") return raised;
  return [path.slice(-MAX_PATH).replace(/([a-z]{2})([A-Z])/g, "$1 $2"), ...raised];
}
