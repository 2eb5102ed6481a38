// Finds exported names that a change takes away from their users.

import { evidenceWhere } from "../evidence.ts";
import type { Line } from "../lines.ts";
import { isKind, type ScannedFile } from "../scanned-file.ts";
import type { Evidence } from "../signal-rule.ts";

/** For each language: its file names, and a line that declares an export. The first group is the exported name. */
const EXPORTS: readonly (readonly [RegExp, RegExp])[] = [
  [
    /\.[cm]?[jt]s$/,
    /^export (?:default )?(?:abstract )?(?:async )?(?:function|class|const|let|var|enum|interface|type) (\w+)/,
  ],
  [/\.go$/, /^(?:func (?:\([^)]*\) )?|type )([A-Z]\w*)/],
  [/\.rs$/, /^pub (?:async |const |unsafe )?(?:fn|struct|enum|trait|type|mod) (\w+)/],
  [/\.(?:java|cs|kt|swift|php)$/, /^public (?:[\w<>[\]?,.@]+ ){1,8}(\w+)(?= ?\()/],
  [/\.py$/, /^(?:(?:async )?def|class) ([A-Za-z]\w*)/],
];

/** For each language: the line that opens an exported type, and a public field in it. The first group is its name. */
const FIELDS: readonly { readonly path: RegExp; readonly type: RegExp; readonly field: RegExp }[] = [
  {
    path: /\.[cm]?ts$/,
    type: /^export (?:declare )?(?:interface|type) |^(?:interface|type) \w*(?:Options|Config)\b/,
    field: /^(?:readonly )?(\w+)\??: .*[^,]$/,
  },
  { path: /\.go$/, type: /^type [A-Z]\w* (?:struct|interface)\b/, field: /^([A-Z]\w*)[\s(]/ },
  { path: /\.rs$/, type: /^pub struct /, field: /^pub (\w+):/ },
];

/** Code that is exported only to the rest of its own application. */
export const INTERNAL_CODE =
  /(?:^|\/)(?:internal|private|apps?|web|ui|frontend|components|cmd|scripts?|tools?)\/|^(?:client|server)\/|\/_[a-z]\w*\.py$/i;

/** Here the brackets after the name hold a class's bases or a struct's fields, and not parameters. */
const TYPE = /^(?:class|pub struct) /;

interface Declaration {
  /** A field's name includes its type's. */
  readonly name: string;
  readonly isField: boolean;
  /** The parameter list. Undefined unless the declaration's first line shows all of it. */
  readonly parameters: string | undefined;
  readonly line: Line;
}

/** Finds exports that were removed or got other parameters. A name that is added elsewhere was only moved. */
export function findChangedExports(files: readonly ScannedFile[]): Evidence | undefined {
  const source = files.filter((file) => isKind(file, "source"));
  const exposed = source.filter(({ path }) => !INTERNAL_CODE.test(path));
  const removed = new Map(exposed.map((file) => [file, declarations(file, "removed")]));
  const added = source.flatMap((file) => declarations(file, "added"));
  const names = new Set(added.map(({ name }) => name));
  const signatures = new Set(added.map(({ name, parameters }) => `${name}(${parameters}`));
  const keepsParameters = ({ name, parameters }: Declaration): boolean =>
    parameters === undefined || [parameters, undefined].some((it) => signatures.has(`${name}(${it}`));
  const isRedeclared = (old: Declaration): boolean => !keepsParameters(old) && !old.line.isRestyled;
  const find = (reason: string, test: (old: Declaration) => boolean): Evidence | undefined =>
    evidenceWhere(reason, exposed, (file) => removed.get(file)?.find(test)?.line.source);
  return (
    find("removes or renames an exported name", ({ name, isField }) => !isField && !names.has(name)) ??
    find("removes a field from an exported type", ({ name }) => !names.has(name)) ??
    find("changes the parameters of an exported function", (old) => isRedeclared(old) && !TYPE.test(old.line.text)) ??
    find("changes the declaration of an exported type", isRedeclared)
  );
}

function declarations({ path, lines }: ScannedFile, side: Line["side"]): Declaration[] {
  const exported = EXPORTS.find(([language]) => language.test(path))?.[1];
  const fields = FIELDS.find((language) => language.path.test(path));
  const found: Declaration[] = [];
  for (const line of lines) {
    if (line.side !== side || line.type !== "code") continue;
    const [start = "", name] = exported?.exec(line.text) ?? [];
    if (name) found.push({ name, isField: false, parameters: parametersOf(line.text.slice(start.length), path), line });
    const field = fields?.type.test(line.parent) && fields.field.exec(line.text)?.[1];
    const type = field && /(?:interface|type|struct) (\w+)/.exec(line.parent)?.[1];
    if (type) found.push({ name: `${type}.${field}`, isField: true, parameters: undefined, line });
  }
  return found;
}

function parametersOf(afterName: string, path: string): string | undefined {
  const list = /^(?:<[^(]*>)? ?\(([^)]*)\)/.exec(afterName)?.[1];
  // Python's annotations do not change how a function is called, and a default's new value is a finding of its own.
  const bare = path.endsWith(".py") ? list?.replace(/:[^,=]*/g, "") : list;
  return bare?.replace(/\s/g, "").replace(/=(?:true|false|[\d.]+|"[^"]*"|'[^']*')(?=,|$)/gi, "=");
}
