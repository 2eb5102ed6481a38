// Which changed file defines what another uses, as far as the diff shows. Names are matched as text, in any language.

import type { ChangedFile } from "../../change/change.ts";

/** Nobody reads further than this in order, and the search takes time. */
const MAX_FILES = 100;
const MAX_LINE = 400;

/** A line that defines a function, type or constant that other files can use. One of the groups is its name. */
const DEFINITION = new RegExp(
  [
    /^\s*(?:[a-z]+(?:\(\w+\))? ){0,4}(?:def|fn|fun|func|function\*?) (?:\([^)]*\) |self\.)?(\w+)/,
    /^\s*(?:[a-z]+(?:\(\w+\))? ){0,4}(?:class|interface|struct|enum|trait|type|module|record) (\w+)/,
    /^(?:export |pub )?(?:const|static|var|let) (\w+)/,
    /^\s*(?:public|protected|internal) (?:[\w<>[\]?,.]+ ){0,5}(\w+) ?\(/,
    /^([A-Z][A-Z\d_]+) ?[:=]/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** Shorter names, such as `get`, turn up everywhere by chance. */
const NAME = /[A-Za-z_]\w{3,}/g;

/** Keeps the order, except that a file's definitions come before it. Files that use each other stay as they are. */
export function definitionsFirst(files: readonly ChangedFile[]): ChangedFile[] {
  if (files.length < 2) return [...files];
  const head = files.slice(0, MAX_FILES);
  // A name that several files define, such as `String` or `render`, does not tell which one is meant.
  const definers = new Map<string, ChangedFile | null>();
  for (const file of head) {
    for (const name of definedNames(file)) definers.set(name, definers.has(name) ? null : file);
  }
  const uses = new Map(
    head.map((file) => [file, new Set(usedNames(file).flatMap((name) => definers.get(name) ?? []))]),
  );

  const ordered = new Set<ChangedFile>();
  const entered = new Set<ChangedFile>();
  const visit = (file: ChangedFile): void => {
    if (entered.has(file)) return;
    entered.add(file);
    for (const other of head) if (uses.get(file)?.has(other) && !uses.get(other)?.has(file)) visit(other);
    ordered.add(file);
  };
  head.forEach(visit);
  return [...ordered, ...files.slice(MAX_FILES)];
}

/** What the changed lines define, and the definitions that they are inside of. */
function definedNames({ hunks }: ChangedFile): Set<string> {
  const names = new Set<string>();
  for (const { section, lines } of hunks ?? []) {
    let enclosing = definedBy(section);
    for (const { kind, text } of lines) {
      enclosing = definedBy(text) ?? enclosing;
      if (kind !== "context" && enclosing !== undefined && text.trim() !== "") names.add(enclosing);
    }
  }
  return names;
}

function definedBy(line: string): string | undefined {
  return DEFINITION.exec(line.slice(0, MAX_LINE))?.slice(1).find(Boolean);
}

function usedNames({ hunks }: ChangedFile): string[] {
  const changed = (hunks ?? []).flatMap(({ lines }) => lines.filter(({ kind }) => kind !== "context"));
  return changed.flatMap(({ text }) => text.slice(0, MAX_LINE).match(NAME) ?? []);
}
