import { posix } from "node:path";
import { type Import, type Outline, outline, type Statement } from "./code-outline.ts";
import { areRenamesSafe } from "./code-renames.ts";
import { languageOfCode, MAX_TOKENS, type Token, tokenize } from "./code-tokens.ts";

const MAX_CHARACTERS = 2_000_000;
/** Where the root of an import that is not relative may lie, under any folder above the file that imports. */
const SOURCE_ROOTS = ["", "src", "lib", "include"];
const MAX_FOLDER_DEPTH = 12;

export interface CodeEdit {
  readonly path: string;
  /** A side that does not exist is empty. */
  readonly before: string;
  readonly after: string;
}

/**
 * What the tokens alone prove about the source files of one diff. `same`: only comments, docstrings and layout differ.
 * `moved-or-renamed`: files or top-level definitions also moved, or names that these files declare were renamed.
 * Any doubt gives `different`.
 */
export function compareCode(edits: readonly CodeEdit[]): "same" | "moved-or-renamed" | "different" {
  const [before, after]: [Outline[], Outline[]] = [[], []];
  const unchanged: CodeEdit[] = [];
  let room = MAX_TOKENS;
  const add = (edit: CodeEdit, was: Token[], is: Token[]): boolean => {
    const language = languageOfCode(edit.path);
    room -= Math.max(was.length, is.length);
    if (!language || room < 0) return false;
    if (edit.before !== "") before.push(outline(edit.path, language, was));
    if (edit.after !== "") after.push(outline(edit.path, language, is));
    return true;
  };

  for (const edit of edits) {
    if (Math.max(edit.before.length, edit.after.length) > MAX_CHARACTERS) return "different";
    const [was, is] = [tokenize(edit.path, edit.before), tokenize(edit.path, edit.after)];
    if (!was || !is) return "different";
    const isSame =
      was.length === is.length && was.every(({ kind, text }, at) => kind === is[at]?.kind && text === is[at]?.text);
    if (isSame) unchanged.push(edit);
    else if (!add(edit, was, is)) return "different";
  }
  if (unchanged.length === edits.length) return "same";
  // These count too: one of them may still use an old name.
  for (const edit of unchanged) {
    const tokens = tokenize(edit.path, edit.after) ?? [];
    if (tokens.length > 0 && !add(edit, tokens, tokens)) return "different";
  }
  return isMoveOrRename(before, after) ? "moved-or-renamed" : "different";
}

/** A statement and the file that holds it. */
interface Placed {
  readonly file: Outline;
  readonly statement: Statement;
}

function isMoveOrRename(before: readonly Outline[], after: readonly Outline[]): boolean {
  const files = pairFiles(before, after);
  const pairs = pairStatements(before, after, files);
  if (!pairs) return false;

  const renames = new Map<string, string>();
  for (const [was, is] of pairs) {
    for (const [at, { kind, text }] of was.statement.tokens.entries()) {
      if (kind !== "name") continue;
      const name = is.statement.tokens[at]?.text ?? "";
      if ((renames.get(text) ?? name) !== name) return false;
      renames.set(text, name);
    }
  }
  for (const [from, to] of renames) if (from === to) renames.delete(from);

  // Where each moved module and each top-level name went, as `folder/module` and `folder/module/name`.
  const moves = new Map<string, string>();
  const movedFiles = [...files].filter(([was, is]) => was.path !== is.path);
  for (const [was, is] of movedFiles) moves.set(moduleName(was), moduleName(is));
  for (const [was, is] of pairs) {
    if (was.statement.name === undefined) continue;
    moves.set(`${moduleName(was.file)}/${was.statement.name}`, `${moduleName(is.file)}/${is.statement.name}`);
  }
  const movedNames = movedFiles.map((pair) => pair.map((file) => posix.basename(moduleName(file))).join("/"));
  if (!areRenamesSafe(renames, before, after, new Set(movedNames))) return false;
  if (!namesKeepTheirMeaning(pairs, files, new Modules(before), new Modules(after), moves)) return false;

  const places = new Map(
    [before, after].flat().flatMap(({ statements }) => statements.map((one, at) => [one, at] as const)),
  );
  const hasMoved = ([was, is]: [Placed, Placed]): boolean =>
    was.file.path !== is.file.path || places.get(was.statement) !== places.get(is.statement);
  return renames.size > 0 || movedFiles.length > 0 || pairs.some(hasMoved);
}

/** The tokens without the names, which are compared once each statement has found its partner. */
function shape({ tokens }: Statement): string {
  return tokens.map(({ kind, text }) => (kind === "name" || kind === "module" ? kind : `${kind} ${text}`)).join("\0");
}

/** Pairs items whose keys are equal, trying each kind of key in turn on those that are left. */
function pairBy<T>(before: readonly T[], after: readonly T[], keys: readonly ((item: T) => string)[]): Map<T, T> {
  const pairs = new Map<T, T>();
  for (const key of keys) {
    const taken = new Set(pairs.values());
    const waiting = new Map<string, T[]>();
    for (const item of after.filter((one) => !taken.has(one)).reverse()) {
      const name = key(item);
      if (!waiting.get(name)?.push(item)) waiting.set(name, [item]);
    }
    for (const item of before.filter((one) => !pairs.has(one))) {
      const partner = waiting.get(key(item))?.pop();
      if (partner) pairs.set(item, partner);
    }
  }
  return pairs;
}

function pairFiles(before: readonly Outline[], after: readonly Outline[]): Map<Outline, Outline> {
  const shapes = ({ statements }: Outline): string => statements.map(shape).sort().join("\n");
  const names = ({ statements }: Outline): string => statements.map(({ name }) => name).join();
  return pairBy(before, after, [
    ({ path }) => path,
    (file) => posix.basename(file.path) + names(file) + shapes(file),
    (file) => names(file) + shapes(file),
    shapes,
  ]);
}

/** Undefined if a statement has no partner of the same shape, or has moved where it may act differently. */
function pairStatements(
  before: readonly Outline[],
  after: readonly Outline[],
  files: ReadonlyMap<Outline, Outline>,
): [Placed, Placed][] | undefined {
  const placed = (side: readonly Outline[], isMovable: boolean): Placed[] =>
    side.flatMap((file) =>
      file.statements.flatMap((statement) => (statement.isMovable === isMovable ? { file, statement } : [])),
    );
  const path = ({ file }: Placed): string => (files.get(file) ?? file).path;
  const named = ({ statement }: Placed): string => `${statement.name}\0${shape(statement)}`;
  const pairs = [
    ...pairBy(placed(before, true), placed(after, true), [
      (one) => path(one) + named(one),
      named,
      (one) => path(one) + shape(one.statement),
      ({ statement }) => shape(statement),
    ]),
    // The other statements of a file are paired in their order.
    ...pairBy(placed(before, false), placed(after, false), [path]),
  ];
  const count = (side: readonly Outline[]): number => side.reduce((sum, { statements }) => sum + statements.length, 0);
  if (pairs.length !== count(before) || pairs.length !== count(after)) return undefined;

  const existing = new Set(before.flatMap(({ path, statements }) => statements.map(({ name }) => `${path}\0${name}`)));
  const isAllowed = ([was, is]: [Placed, Placed]): boolean => {
    if (shape(was.statement) !== shape(is.statement) || was.file.context !== is.file.context) return false;
    // A helper may gain `export`, for the code that moved away from it.
    if (was.statement.isExported && !is.statement.isExported) return false;
    if (files.get(was.file) === is.file) return true;
    // Only in these languages do the imports tell what each name in the moved code means.
    return ["js", "python", "go"].includes(is.file.language) && !existing.has(`${is.file.path}\0${is.statement.name}`);
  };
  return pairs.every(isAllowed) ? pairs : undefined;
}

/** Whether each name still comes from the same place, and the same modules are loaded in the same order. */
function namesKeepTheirMeaning(
  pairs: readonly [Placed, Placed][],
  files: ReadonlyMap<Outline, Outline>,
  before: Modules,
  after: Modules,
  moves: ReadonlyMap<string, string>,
): boolean {
  const moved = (origin: string): string => {
    const folder = moves.get(posix.dirname(origin));
    return moves.get(origin) ?? (folder === undefined ? origin : `${folder}/${posix.basename(origin)}`);
  };
  const isSameToken = (was: Placed, is: Placed, { kind, text }: Token, at: number): boolean => {
    const other = is.statement.tokens[at]?.text ?? "";
    if (kind === "module") return moved(before.resolve(was.file, text)) === after.resolve(is.file, other);
    if ((kind !== "name" && kind !== "keyword") || was.statement.tokens[at - 1]?.text === ".") return true;
    const origin = before.origin(was.file, text);
    return (origin && moved(origin)) === after.origin(is.file, other);
  };
  if (!pairs.every(([was, is]) => was.statement.tokens.every((token, at) => isSameToken(was, is, token, at))))
    return false;

  // An import that no token uses can still matter: loading it has effects, and other files may import it from here.
  const regrouped = new Set(pairs.flatMap(([was, is]) => (files.get(was.file) === is.file ? [] : [was.file, is.file])));
  const paired = new Set([...files].flat());
  if (
    ![before, after].every((side) =>
      side.files.every((file) => paired.has(file) || side.unusedImports(file).length === 0),
    )
  )
    return false;
  return [...files].every(([was, is]) => {
    if (regrouped.has(was) || regrouped.has(is))
      return before.unusedImports(was).map(moved).join() === after.unusedImports(is).join();
    if (was.importPlaces !== is.importPlaces) return false;
    // Imports that follow a move may be sorted again. The others keep their order.
    const [old, current] = [before.imports(was), after.imports(is)];
    const followed = new Set(old.filter((origin) => moved(origin) !== origin).map(moved));
    const expected = old.map(moved);
    const stayed = (list: string[]): string => list.filter((origin) => !followed.has(origin)).join();
    return expected.toSorted().join() === current.toSorted().join() && stayed(expected) === stayed(current);
  });
}

/** A file as imports name it. In Go that is its folder. */
function moduleName({ path, language }: Outline): string {
  return language === "go" ? posix.dirname(path) : path.replace(/(?:\/(?:index|__init__|mod))?\.\w+$/, "");
}

/** The edited files before or after the change, and where the names in them come from. */
class Modules {
  readonly files: readonly Outline[];
  readonly #declared = new Set<string>();
  readonly #modules: ReadonlySet<string>;
  readonly #imported = new Map<Outline, Map<string, string>>();

  constructor(files: readonly Outline[]) {
    this.files = files;
    this.#modules = new Set(files.map(moduleName));
    for (const file of files) {
      for (const { name } of file.statements) if (name) this.#declared.add(`${moduleName(file)}/${name}`);
      this.#imported.set(file, new Map(file.imports.map((one) => [one.local, this.#importOrigin(file, one)])));
    }
  }

  /** `folder/module/name` for a name that the file imports or declares at its top level. */
  origin(file: Outline, name: string): string | undefined {
    const own = `${moduleName(file)}/${name}`;
    return this.#imported.get(file)?.get(name) ?? (this.#declared.has(own) ? own : undefined);
  }

  imports(file: Outline): string[] {
    return file.imports.map((one) => this.#importOrigin(file, one));
  }

  unusedImports(file: Outline): string[] {
    const used = new Set(file.statements.flatMap(({ tokens }) => tokens.map(({ text }) => text)));
    return file.imports.filter(({ local }) => !used.has(local)).map((one) => this.#importOrigin(file, one));
  }

  /** The edited module that an import means, or else a name that is equal for imports of the same thing. */
  resolve(file: Outline, written: string): string {
    const folder = posix.dirname(file.path);
    const isRelative = /^\.\.?(?:\/|$)/.test(written);
    const literal = isRelative ? posix.join(folder, written, ".") : `package:${written}`;
    const candidates = isRelative ? [literal] : absoluteCandidates(file, written);
    const stems = candidates.map((path) => path.replace(/\.(?:[cm]?[jt]sx?|rb|h|hpp)$/, "").replace(/\/index$/, ""));
    return stems.find((stem) => this.#modules.has(stem)) ?? literal;
  }

  #importOrigin(file: Outline, { module, imported }: Import): string {
    if (imported === "") return this.resolve(file, module);
    // Python's `from a import b` may mean the module `a/b`.
    const asModule = file.language === "python" ? this.resolve(file, `${module}/${imported}`) : "";
    return this.#modules.has(asModule) ? asModule : `${this.resolve(file, module)}/${imported}`;
  }
}

function absoluteCandidates({ path, language }: Outline, written: string): string[] {
  const parts = written.split("/", MAX_FOLDER_DEPTH + 1);
  if (parts.length > MAX_FOLDER_DEPTH) return [];
  // A Go import starts with the module's own path, which is not known here.
  if (language === "go") return parts.map((_, at) => parts.slice(at + 1).join("/"));
  const name = language === "js" ? /^[@~$#]\/?(.+)/.exec(written)?.[1] : written;
  if (!name || (language === "js" && /^@[^/]/.test(written))) return [];
  const folders = path.split("/").slice(0, -1).slice(0, MAX_FOLDER_DEPTH);
  const above = ["", ...folders.map((_, at) => folders.slice(0, at + 1).join("/"))];
  return above.flatMap((folder) => SOURCE_ROOTS.map((root) => posix.join(folder, root, name)));
}
