import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import { ACTION_FOLDER } from "../install-mode.ts";

/** `kept` means that it differs from what init would write, and was left as it is. */
export type Outcome = "created" | "unchanged" | "kept" | "replaced";

export interface FileChange {
  readonly path: string;
  readonly status: Outcome;
  /** Null deletes. */
  readonly writes: readonly (readonly [path: string, text: string | null])[];
}

type Texts = ReadonlyMap<string, string>;

function change(
  path: string,
  found: "none" | "same" | "other",
  force: boolean,
  writes: FileChange["writes"],
): FileChange {
  if (found === "none") return { path, status: "created", writes };
  if (found === "same") return { path, status: "unchanged", writes: [] };
  return force ? { path, status: "replaced", writes } : { path, status: "kept", writes: [] };
}

/** YAML that says the same is the same, whatever a formatter or an editor did to it. */
export function yamlChange(path: string, text: string, existing: Texts, force: boolean): FileChange {
  const before = existing.get(path);
  const meaning = (source: string): unknown => {
    const document = parseDocument(source, { logLevel: "error" });
    try {
      return document.errors.length > 0 ? source : document.toJS();
    } catch {
      // An alias with no anchor.
      return source;
    }
  };
  const same = before !== undefined && isDeepStrictEqual(meaning(before), meaning(text));
  return change(path, before === undefined ? "none" : same ? "same" : "other", force, [[path, text]]);
}

/** The copy changes as a whole, so that one version's bundle never meets another's recipes. */
export function actionChange(copy: Texts, existing: Texts, force: boolean): FileChange {
  const present = [...existing.keys()].filter((path) => path.startsWith(`${ACTION_FOLDER}/`));
  const writes: FileChange["writes"] = [
    ...present.filter((path) => !copy.has(path) && /\.(md|ya?ml|mjs)$/.test(path)).map((path) => [path, null] as const),
    ...[...copy].filter(([path, text]) => existing.get(path) !== text),
  ];
  return change(ACTION_FOLDER, present.length === 0 ? "none" : writes.length === 0 ? "same" : "other", force, writes);
}
