import { posix } from "node:path";
import { CLOSERS, extension, type Language, OPENERS, type Token } from "./code-tokens.ts";

// Sorts a file's tokens into imports, definitions that can move, and statements whose order matters.

export interface Import {
  /** As written, with slashes between its parts: Python's `..a.b` is `../a/b`. */
  readonly module: string;
  /** The name that it has in that module. Empty for the module itself. */
  readonly imported: string;
  readonly local: string;
}

export interface Statement {
  readonly tokens: readonly Token[];
  /** What it declares for the whole file, if anything. */
  readonly name: string | undefined;
  /** It does nothing until it is used, so its place in the file does not matter. */
  readonly isMovable: boolean;
  readonly isExported: boolean;
}

export interface Outline {
  readonly path: string;
  readonly language: Language;
  /** What a file shares with all its code: its extension, its package, and in Go the platforms that it is built for. */
  readonly context: string;
  readonly imports: readonly Import[];
  /** How many statements run before each group of imports. `load_dotenv()` may have to come first. */
  readonly importPlaces: string;
  readonly statements: readonly Statement[];
}

const HEAD_TOKENS = 40;
const HEAD_CHARACTERS = 1000;
const MODIFIERS =
  "(?:(?:pub(?: \\( \\w+ \\))?|public|private|internal|static|abstract|final|async|unsafe|data|declare) )*";
const DEFINITION = new RegExp(
  `^${MODIFIERS}(?:def|function(?: \\*)?|fn|fun|func|class|interface|struct|enum|trait|type) ([\\w$]+)`,
);
const VARIABLE = new RegExp(`^${MODIFIERS}(?:(?:const|let|var|val) ([\\w$]+)|([\\w$]+) =)`);
const GO_METHOD = /^func \( (?:\w+ )?(?:\* )?(\w+) \) (\w+)/;
const C_FUNCTION = /^(?:\w+ |\* )+(\w+) \(/;
/** A constant that is an arrow function or a plain literal. */
const INERT_VALUE = /^const [\w$]+ = (?:(?:async )?(?:[\w$]+ =>|\( [^()]*\) (?:: [^=]+)?=>)|(?:"[^"]*"|\d\S*)(?: ;)?$)/;
const GO_PLATFORM =
  /(?:_(?:test|linux|windows|darwin|\w*bsd|android|ios|js|wasm|wasip1|plan9|solaris|aix|amd64|arm64|arm|386|riscv64|s390x|ppc64le)){1,3}\.go$/;
const LOADS_MODULE = /(?:^| )(?:from|import|require_relative|(?:require|import|require_relative) \(|# ?include)$/;

export function outline(path: string, language: Language, tokens: readonly Token[]): Outline {
  const imports: Import[] = [];
  const statements: Statement[] = [];
  const importPlaces = new Set<number>();
  let fixedCount = 0;
  let context = extension(path) + (language === "go" ? (GO_PLATFORM.exec(path.slice(-60))?.[0] ?? "") : "");
  for (const whole of splitStatements(language, tokens)) {
    const isExported =
      language === "js" && whole[0]?.text === "export" && !/^(?:default|[{*=])$/.test(whole[1]?.text ?? "");
    const own = isExported ? whole.slice(1) : whole;
    const head = joined(own.slice(0, HEAD_TOKENS)).slice(0, HEAD_CHARACTERS);
    const [, directives, declaredPackage] =
      (language !== "js" && /^((?:\/\/.*?)?)package ([\w .]+?)(?: ;)?$/.exec(head)) || [];
    if (declaredPackage) {
      // A package that is named after its folder follows the file when that moves.
      const name = declaredPackage.replaceAll(" . ", "/");
      context += directives + (`/${posix.dirname(path)}`.endsWith(`/${name}`) ? "" : name);
      continue;
    }
    const found = /^(?:import|from|const) /.test(head) && !isExported ? parseImports(language, own) : undefined;
    if (found) {
      for (const one of found) imports.push(one);
      importPlaces.add(fixedCount);
      continue;
    }
    const method = language === "go" ? GO_METHOD.exec(head)?.slice(1).join(".") : undefined;
    const isCFunction = language === "c" && own.at(-1)?.text === "}";
    const defined = method ?? DEFINITION.exec(head)?.[1] ?? (isCFunction ? C_FUNCTION.exec(head)?.[1] : undefined);
    const [, variable, assigned] = VARIABLE.exec(head) ?? [];
    // A decorated definition may register itself, as a route does, and Go runs each `init` in order.
    const isMovable = defined
      ? !(language === "go" && defined === "init")
      : language === "js" && INERT_VALUE.test(head);
    const name = defined ?? variable ?? (language === "js" ? undefined : assigned);
    statements.push({ tokens: withModules(language, own), name, isMovable, isExported });
    if (!isMovable) fixedCount++;
  }
  return { path, language, context, imports, importPlaces: [...importPlaces].join(), statements: pinned(statements) };
}

/** Keeps in place the definitions whose meaning depends on what stands before them. */
function pinned(statements: readonly Statement[]): Statement[] {
  const counts = new Map<string | undefined, number>();
  for (const { name } of statements) counts.set(name, (counts.get(name) ?? 0) + 1);
  const hasMacros = statements.some(({ tokens }) =>
    /^# ?(?:if|define)/.test(tokens[0]?.text + (tokens[1]?.text ?? "")),
  );
  // A directive such as `//go:embed` belongs to the statement before it here, and applies to the next one.
  const hasDirective = (at: number): boolean => statements[at]?.tokens.at(-1)?.kind === "directive";
  return statements.map((statement, at) => {
    // Of two definitions with one name, the later one counts.
    const usesRedefined = statement.tokens.some(({ text }) => (counts.get(text) ?? 0) > 1);
    const isPinned = hasMacros || usesRedefined || hasDirective(at) || hasDirective(at - 1);
    return isPinned ? { ...statement, isMovable: false } : statement;
  });
}

function joined(tokens: readonly Token[]): string {
  return tokens.map(({ text }) => text).join(" ");
}

function splitStatements(language: Language, tokens: readonly Token[]): (readonly Token[])[] {
  // Ruby's and the shell's blocks have no brackets, and the order of CSS rules matters.
  if (["ruby", "shell", "css"].includes(language)) return [tokens];
  const statements: Token[][] = [];
  let current: Token[] = [];
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    const { kind, text } = token;
    const next = tokens[at + 1];
    if (kind !== "text" && kind !== "name") depth += OPENERS.has(text) ? 1 : CLOSERS.has(text) ? -1 : 0;
    const isBreak = kind === "break" && text === "\n";
    const isDecorator = current[0]?.text === "@" && text !== "DEDENT" && text !== "}";
    const continues = /^(?:INDENT|else|elif|except|finally|catch)$/.test(next?.text ?? "");
    const mayEnd = isBreak || text === "DEDENT" || (text === ";" && language !== "python");
    const ends =
      depth === 0 &&
      kind !== "text" &&
      !continues &&
      !isDecorator &&
      (mayEnd || (text === "}" && endsAtBrace(language, current, next)));
    if (!(ends && isBreak)) current.push(token);
    if (ends && current.length > 0) {
      statements.push(current);
      current = [];
    }
  }
  if (current.length > 0) statements.push(current);
  return statements;
}

function endsAtBrace(language: Language, statement: readonly Token[], next: Token | undefined): boolean {
  const start = statement.slice(0, 4).map(({ text }) => text);
  if (start.includes("=") || next?.kind === "break" || /^[;{|&>]$/.test(next?.text ?? "")) return false;
  if (language === "js") return start.includes("function") || start.includes("class");
  return ["rust", "java", "csharp", "c"].includes(language);
}

/** The names that a statement imports. Undefined for any other statement, and for an import that names nothing. */
function parseImports(language: Language, tokens: readonly Token[]): Import[] | undefined {
  const text = joined(tokens).replace(/ ;$/, "");
  const parse = (items: readonly string[], item: (parts: string[]) => Import | undefined): Import[] | undefined => {
    const found = items.map((one) => item(one.trim().split(" ")));
    return found.every((one) => one !== undefined) ? found : undefined;
  };
  const named = (module: string, parts: string[]): Import | undefined => {
    const [imported = "", as, local = imported] =
      parts[0] === "type" && parts.length % 2 === 0 ? parts.slice(1) : parts;
    return /^[\w$]+$/.test(imported) && parts.length <= 4 && [undefined, "as", ":"].includes(as)
      ? { module, imported, local }
      : undefined;
  };

  if (language === "js") {
    const [, names, module] =
      /^import (?:type (?=\{))?([^"]+) from "([^"]+)"$/.exec(text) ??
      /^const ([^"=]+) = require \( "([^"]+)" \)$/.exec(text) ??
      [];
    if (!names || !module) return undefined;
    const [outside = "", inside] = names.replace(/ \}$/, "").split(/(?:^| , )\{ /);
    const [, namespace, whole] = /^(\* as )?([\w$]+)$/.exec(outside) ?? [];
    const listed = inside === undefined ? [] : parse(inside.split(","), (parts) => named(module, parts));
    if (!listed || (outside !== "" && !whole)) return undefined;
    const imported = namespace || text.startsWith("const") ? "*" : "default";
    return whole ? [{ module, imported, local: whole }, ...listed] : listed;
  }
  if (language === "go") {
    const lines = /^import (?:\( )?([^()]+?)(?: \))?$/.exec(text)?.[1]?.split("\n");
    return (
      lines &&
      parse(lines, (parts) => {
        const module = /^"(.+)"$/.exec(parts.at(-1) ?? "")?.[1];
        // `_` and `.` are no names, so no token uses such an import.
        const local =
          parts.length === 1 ? posix.basename(module ?? "") : /^[_.]$/.test(parts[0] ?? "") ? parts.join("") : parts[0];
        return module && local && parts.length <= 2 ? { module, imported: "", local } : undefined;
      })
    );
  }
  const [, from, names] =
    (language === "python" && /^from ((?:(?!import )[\w.]+ )+)import (?:\( )?([^()]+?)(?: \))?$/.exec(text)) || [];
  if (from && names) return parse(names.split(","), (parts) => named(dottedModule(from), parts));
  const [, dotted, alias] = /^import (?:static )?(\w+(?: \. \w+)*)(?: as (\w+))?$/.exec(text) ?? [];
  // Python's `import a.b` binds `a`, so it is compared as a statement.
  if (!dotted || (language === "python" && dotted.includes(".") && !alias)) return undefined;
  return [{ module: dottedModule(dotted), imported: "", local: alias ?? dotted.split(" ").at(-1) ?? "" }];
}

function dottedModule(spaced: string): string {
  const [, dots = "", rest = ""] = /^(\.*)(.*)/.exec(spaced.replaceAll(" ", "")) ?? [];
  return (dots && `./${"../".repeat(dots.length - 1)}`) + rest.replaceAll(".", "/");
}

/** Marks the modules that a statement names, since `"./a"` means another file once the file that holds it has moved. */
function withModules(language: Language, tokens: readonly Token[]): Token[] {
  const marked: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const startsLine = at === 0 || tokens[at - 1]?.kind === "break";
    if (language === "python" && startsLine && /^(?:from|import)$/.test(token.text)) {
      let end = at + 1;
      while (tokens[end]?.kind === "name" || /^\.+$/.test(tokens[end]?.text ?? "")) end++;
      marked.push(token, { kind: "module", text: dottedModule(joined(tokens.slice(at + 1, end))) });
      at = end - 1;
      continue;
    }
    const before =
      token.kind === "text" ? joined(tokens.slice(Math.max(at - 3, 0), at).filter(({ text }) => text !== " ")) : "";
    const module = LOADS_MODULE.test(before) ? /^["']([^"']+)["']$/.exec(token.text)?.[1] : undefined;
    const isRelative = before.includes("require_relative") && !module?.startsWith(".");
    marked.push(module ? { kind: "module", text: isRelative ? `./${module}` : module } : token);
  }
  return marked;
}
