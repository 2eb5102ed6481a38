// Finds options that a change drops, or whose default it changes.

import type { DiffLine } from "../../../change/change.ts";
import { isUi } from "../../../change/file-kind.ts";
import { evidenceWhere } from "../evidence.ts";
import type { Line } from "../lines.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence } from "../signal-rule.ts";
import { RELEASE_NOTES } from "../vocabulary/changelog.ts";
import { TOOLING } from "../vocabulary/security-flaws.ts";
import { INTERNAL_CODE } from "./exports.ts";

/** Declares a command-line flag. The one group that matches is its name. */
const FLAG =
  /(?:\.option|add_argument|add_option|\.on)\((?:["']-\w["'], |["']-\w, )?["']?--([\w-]+)|\b[fF]lags?(?:\(\))?\.\w+\((?:&[\w.]+, )?"([\w-]+)"/;
/** Branches on an option. The first group is its name. */
const OPTION_CHECK =
  /^(?:\} else )?(?:if|elif|elsif|unless)\b.*?\b(?:options|opts)(?:\??\.|\[[:"']|\.(?:get|fetch)\([:"'])(\w+)\b(?!\()/;
/** A heading, list item or table row of the docs that starts with a name in code or bold type. */
const DOCUMENTED = /^(?:#{2,5}|[*|-]) +(?:`|\*\*){1,2}-{0,2}(?:\w+\.)*([\w-]{4,})[`*(]/;
const NAME = /\w[\w-]*\w/g;

export function findDroppedOption(files: readonly ScannedFile[]): Evidence | undefined {
  const code = files.filter(isShipped);
  const documented = new Set(files.filter(isManual).flatMap(({ lines }) => lines.flatMap(documentedName)));
  let kept: ReadonlySet<string> | undefined;
  const isGone = (name: string): boolean => {
    kept ??= remainingNames(code);
    return !kept.has(name);
  };
  const find = (
    reason: string,
    searched: readonly ScannedFile[],
    names: (text: string) => string[],
  ): Evidence | undefined =>
    evidenceWhere(
      reason,
      searched,
      ({ lines }) =>
        lines.find(({ side, type, text }) => side === "removed" && type === "code" && names(text).some(isGone))?.source,
    );
  const exposed = code.filter(({ path }) => !INTERNAL_CODE.test(path));
  return (
    find("removes a command-line flag", code, (text) => FLAG.exec(text)?.slice(1).filter(Boolean) ?? []) ??
    find("removes a name that the docs described", documented.size > 0 ? code : [], (text) =>
      (text.match(NAME) ?? []).filter((name) => documented.has(name)),
    ) ??
    find("stops checking an option", exposed, (text) => OPTION_CHECK.exec(text)?.slice(1) ?? [])
  );
}

function documentedName({ side, text }: Line): string[] {
  return side === "removed" ? (DOCUMENTED.exec(text)?.slice(1) ?? []) : [];
}

/** Every name that the diff shows in the new code. */
function remainingNames(code: readonly ScannedFile[]): Set<string> {
  const names = new Set<string>();
  for (const { kind, text } of code.flatMap(({ hunks }) => hunks ?? []).flatMap(({ lines }) => lines)) {
    if (kind !== "removed") for (const name of text.match(NAME) ?? []) names.add(name);
  }
  return names;
}

const VALUE = /\b(?:true|false|True|False|None|nil|null|\d[\d_.]*)\b|"[^" ]*"|'[^' ]*'/g;
const NAMES_DEFAULT = /(?<!export )default(?!:$)/i;
/** A parameter's default, or the value to use where an option is not set. */
const FALLBACK =
  /^(?:(?:export|async|public|static) )*(?:def|function|fun|constructor)\b.*\(.*\w ?= ?[\w"']|\b(?:options|opts|config|settings|params)\b.{0,80}(?:\?\?|\|\||\.(?:get|fetch|pop)\([^,]{0,60},) ?[\w"']|^(?:const|let) \{.*\w = .*\} = (?:options|opts)/;

export function findChangedDefault(files: readonly ScannedFile[]): Evidence | undefined {
  const code = files.filter(isShipped);
  const documented = code.length > 0 ? files.filter(isManual) : [];
  return evidenceWhere("changes a default", [...code, ...documented], changedDefault);
}

/** An added line that differs from a removed one in nothing but a value, where that value is a default. */
function changedDefault(file: ScannedFile): DiffLine | undefined {
  if (file.additions === 0 || file.deletions === 0) return undefined;
  const defaults = file.lines.filter(
    ({ type, text, parent }) =>
      (type === "code" || isKind(file, "docs")) &&
      (NAMES_DEFAULT.test(text) || FALLBACK.test(text) || NAMES_DEFAULT.test(parent)),
  );
  const removed = defaults.filter(({ side }) => side === "removed");
  const texts = new Set(removed.map(({ text }) => text));
  const shapes = new Set(removed.map(shapeOf));
  return defaults.find(
    (line) => line.side === "added" && !texts.has(line.text) && shapes.has(shapeOf(line)) && !line.isRestyled,
  )?.source;
}

/** The line without its last value. Earlier ones are often names, as in `get("port", 80)`. */
function shapeOf({ text }: Line): string {
  const value = [...text.matchAll(VALUE)].at(-1);
  return value ? `${text.slice(0, value.index)}\0${text.slice(value.index + value[0].length)}` : text;
}

function isShipped(file: ScannedFile): boolean {
  return isKind(file, "source") && !TOOLING.test(file.path) && !isUi(file.path);
}

function isManual(file: ScannedFile): boolean {
  return isKind(file, "docs") && /\.(?:mdx?|rst|adoc)$/i.test(file.path) && !RELEASE_NOTES.test(file.path);
}
