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

/** The fraction of the changed lines that makes something the subject of a change. */
export const MAIN_SHARE = 0.5;

/** Editing a cache or a cast is a risk, but not work on speed or on types. Only the title can say that it is the aim. */
const SIDE_EFFECTS: readonly SignalId[] = ["performance", "types"];

const STYLESHEET = /\.(?:css|s[ac]ss|less|styl)$/i;
/** A line that starts with a tag or an attribute, or that sets a class or a style. */
const MARKUP = /^\s*(?:<\/?[a-z]|[\w:@-]{1,40}=["{])|\b(?:class(?:Name)?|style)=/i;
const MARKUP_SHARE = 0.25;
const UI_FOLDER = /(?<=^|\/)(?:ui|layouts?|themes?)\//gi;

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
  /** The risk signals that say what the change is about. The others are side concerns. */
  readonly mainSignals: readonly Signal[];
  /** For each of its files: what the file is about, and its fraction of the changed lines. */
  readonly parts: readonly { readonly topics: SearchableText; readonly share: number }[];
}

export function mainDeliverable(files: readonly ChangedFile[], signals: readonly Signal[]): Deliverable {
  const byKind = files.map((file) => ({ file, kind: fileKind(file.path) }));
  for (const [kind, fileKinds] of KINDS) {
    const main = byKind
      .filter((entry) => fileKinds.includes(entry.kind))
      .map(({ file }) => file)
      .sort(largestFirst)
      .slice(0, MAX_PARTS);
    if (main.length === 0) continue;
    const total = main.reduce((sum, file) => sum + changedLineCount(file), 0);
    const raised = signals.map(({ id, files }) => ({ id, files: new Set(files) }));
    const parts = main.map((file) => {
      const ids = raised.flatMap(({ id, files }) => (files.has(file.path) && showsPurpose(id, file) ? id : []));
      // Only the paths of code give topics: `docs/sessions.md` is documentation, not session handling.
      const topics = new SearchableText(kind === "code" ? fileTopics(file.path, ids) : [kind]);
      return { ids, topics, share: changedLineCount(file) / total };
    });
    const mainSignals = signals.filter(
      ({ id }) =>
        SIGNAL_RULES[id].routing?.isCritical ||
        parts.reduce((sum, { ids, share }) => sum + (ids.includes(id) ? share : 0), 0) > MAIN_SHARE,
    );
    const hasSource = byKind.some((entry) => entry.kind === "source");
    return { kind, hasSource, mainFile: main[0]?.path ?? "", mainSignals, parts };
  }
  return { kind: "unknown", hasSource: false, mainFile: "", mainSignals: signals, parts: [] };
}

function showsPurpose(id: SignalId, file: ChangedFile): boolean {
  return id === "ui" ? changesLooks(file) : !SIDE_EFFECTS.includes(id);
}

/** Components and templates hold logic too, and a change to that is no design work. */
function changesLooks({ path, hunks }: ChangedFile): boolean {
  const changed = (hunks ?? [])
    .flatMap(({ lines }) => lines)
    .filter(({ kind, text }) => kind !== "context" && /\w/.test(text));
  return (
    STYLESHEET.test(path) || changed.filter(({ text }) => MARKUP.test(text)).length >= MARKUP_SHARE * changed.length
  );
}

/**
 * The first lines of the largest files. That is where imports are, which is enough to detect languages and frameworks.
 */
export function sampleFiles(files: readonly ChangedFile[]): ChangedFile[] {
  const largest = files.toSorted(largestFirst).slice(0, MAX_PARTS);
  const linesPerFile = MAX_SAMPLED_LINES / largest.length;
  return largest.map((file) => ({
    ...file,
    hunks: [{ section: "", lines: (file.hunks ?? []).flatMap(({ lines }) => lines).slice(0, linesPerFile) }],
  }));
}

function largestFirst(a: ChangedFile, b: ChangedFile): number {
  return changedLineCount(b) - changedLineCount(a) || (a.path < b.path ? -1 : 1);
}

function changedLineCount(file: ChangedFile): number {
  return Math.max(1, file.additions + file.deletions);
}

function fileTopics(path: string, signals: readonly SignalId[]): string[] {
  // The name of a migration or workflow misleads: `0042_sessions.sql` is data work, and `test.yml` is CI work.
  if (signals.includes("migration")) return ["migration"];
  if (WORKFLOW.test(path)) return ["ci-cd"];
  const raised = signals.flatMap((id) => SIGNAL_RULES[id].routing?.concept ?? []);
  if (signals.includes("dependencies") && fileKind(path) === "config") return raised;
  // A folder named `ui` or `layouts` also holds handlers and scripts.
  const name = signals.includes("ui") ? path : path.replace(UI_FOLDER, "");
  return [name.slice(-MAX_PATH).replace(/([a-z]{2})([A-Z])/g, "$1 $2"), ...raised];
}
