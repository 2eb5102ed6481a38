import { findingOf } from "./clues.ts";
import type { Line } from "./lines.ts";
import { isKind, type ScannedFile } from "./scanned-file.ts";
import type { Finding } from "./signal-rule.ts";

/** A declaration that other packages can use; the first group is its name. */
const DECLARATIONS: readonly (readonly [RegExp, RegExp])[] = [
  [/\.[cm]?[jt]s$/, /^export (?:default )?(?:abstract )?(?:async )?(?:function|class|const|enum|interface|type) (\w+)/],
  [/\.[cm]?ts$/, /^(?:readonly )?(\w+)\?: [^,]*$/],
  [/\.go$/, /^(?:func (?:\([^)]*\) )?|type )([A-Z]\w*)/],
  [/\.rs$/, /^pub (?:async |const |unsafe )?(?:fn|struct|enum|trait|type|mod) (\w+)/],
  [/\.(?:java|cs|kt|swift|php)$/, /^public (?:[\w<>[\]?,.@]+ ){1,8}(\w+)(?= ?\()/],
  [/\.py$/, /^(?:(?:async )?def|class) ([A-Za-z]\w*)/],
];
/** Code that is exported only to the rest of its own application. */
const PRIVATE =
  /(?:^|\/)(?:internal|private|apps?|web|ui|frontend|components|cmd|scripts?)\/|^(?:client|server)\/|\/_[a-z]\w*\.py$/i;

interface Declaration {
  readonly name: string;
  /** As far as its first line shows them. */
  readonly parameters: string | undefined;
}

/** Exported names that are gone, or are called in another way. One that turns up again in the change was moved. */
export function findChangedExports(files: readonly ScannedFile[]): Finding | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const exposed = source
    .filter(({ path }) => !PRIVATE.test(path))
    .map((file) => ({ file, old: declared(file, "removed") }));
  const added = source.flatMap((file) => declared(file, "added"));
  const names = new Set(added.map(({ name }) => name));
  const signatures = new Set(added.map(({ name, parameters }) => `${name}(${parameters}`));
  const having = (test: (old: Declaration) => boolean): ScannedFile[] =>
    exposed.filter(({ old }) => old.some(test)).map(({ file }) => file);
  const isKept = ({ name, parameters }: Declaration): boolean =>
    parameters === undefined || [parameters, undefined].some((it) => signatures.has(`${name}(${it}`));
  return (
    findingOf(
      "removes or renames an exported name",
      having(({ name }) => !names.has(name)),
    ) ??
    findingOf(
      "changes the parameters of an exported function",
      having((old) => !isKept(old)),
    )
  );
}

function declared({ path, lines }: ScannedFile, side: Line["side"]): Declaration[] {
  const patterns = DECLARATIONS.filter(([language]) => language.test(path)).map(([, pattern]) => pattern);
  const found: Declaration[] = [];
  for (const line of lines) {
    if (line.side !== side || line.role !== "code") continue;
    for (const pattern of patterns) {
      const [start = "", name] = pattern.exec(line.text) ?? [];
      if (name) found.push({ name, parameters: parametersOf(line.text.slice(start.length), path) });
    }
  }
  return found;
}

function parametersOf(afterName: string, path: string): string | undefined {
  const list = /^(?:<[^(]*>)? ?\(([^)]*)\)/.exec(afterName)?.[1];
  // Python's annotations do not change how a function is called.
  return (path.endsWith(".py") ? list?.replace(/:[^,=]*/g, "") : list)?.replace(/\s/g, "");
}
