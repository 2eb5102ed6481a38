import type { Outline, Statement } from "./code-outline.ts";
import { CLOSERS, type Language, OPENERS, type Token } from "./code-tokens.ts";

const FUNCTION_KEYWORDS: Partial<Record<Language, string>> = {
  js: "function",
  python: "def",
  ruby: "def",
  go: "func",
  rust: "fn",
  kotlin: "fun",
};
/** Words of C, C# and Java that stand before a name without being its type. */
const NOT_A_TYPE = /^(?:unsigned|signed|long|short|sizeof|using|namespace|ref|out|throws|permits)$/;
const OWN_RECEIVERS = ["this", "self", "Self", "cls", "crate", "exports"];
/** These put the type before the name, and call methods without `this`. */
const TYPE_FIRST: readonly Language[] = ["java", "csharp", "c"];
/** The language or a framework calls these by name. */
const SPECIAL = /^(?:__\w+__|main|init|initialize|constructor)$/;

/** How one token uses a name. `fixed` is a use that other code decides the spelling of, such as a key or `Math.min`. */
type Use = "definition" | "variable" | "member" | "call" | "value" | "fixed";

/**
 * Whether renaming these names, everywhere in the files, cannot change what the code does.
 * @param movedModules `old/new` for each file that moved. Such a name needs no declaration.
 */
export function areRenamesSafe(
  renames: ReadonlyMap<string, string>,
  before: readonly Outline[],
  after: readonly Outline[],
  movedModules: ReadonlySet<string>,
): boolean {
  if (renames.size === 0) return true;
  const [inUse, stillInUse] = [namesInUse(before), namesInUse(after)];
  if (new Set(renames.values()).size < renames.size) return false;
  if (
    [...renames].some(([from, to]) => inUse.has(to) || stillInUse.has(from) || SPECIAL.test(from) || SPECIAL.test(to))
  )
    return false;

  const topLevel = new Set(before.flatMap(({ statements }) => statements.map(({ name }) => name)));
  const receivers = new Set([...OWN_RECEIVERS, ...before.flatMap(({ path }) => path.replace(/\.\w+$/, "").split("/"))]);
  const [defined, members, used] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { language, statements } of before) {
    for (const statement of statements) {
      for (const [name, uses] of usesIn(statement, language, receivers, renames)) {
        if (movedModules.has(`${name}/${renames.get(name)}`) && !uses.includes("fixed")) {
          used.add(name);
          continue;
        }
        if (uses.includes("fixed")) return false;
        if (uses.includes("definition")) defined.add(name);
        if (uses.includes("member")) members.add(name);
        if (uses.some((use) => use !== "definition" && use !== "variable")) used.add(name);
        if (topLevel.has(name)) continue;
        // In `min = min(a, b)` the call is to another `min`.
        const isMethod = uses.includes("definition") && [...TYPE_FIRST, "kotlin", "ruby"].includes(language);
        if (uses.includes("call") && !isMethod) return false;
        if (uses.includes("value") && !isMethod && uses.find((use) => use !== "member") !== "variable") return false;
      }
    }
  }
  // Something that the edits never use is used from outside, perhaps by its name: `GET` and `POST` in a route file.
  return [...renames.keys()].every(
    (name) => used.has(name) && (!members.has(name) || defined.has(name) || topLevel.has(name)),
  );
}

/** Names, and words that strings may use as names: `"total"` for reflection, `"{total}"`, `"$total"`, or `:total`. */
function namesInUse(files: readonly Outline[]): Set<string> {
  const names = new Set<string>();
  for (const { statements, imports } of files) {
    for (const { local } of imports) names.add(local);
    for (const { kind, text } of statements.flatMap(({ tokens }) => tokens)) {
      if (kind === "name") names.add(text);
      if (kind !== "text") continue;
      for (const [word] of text.matchAll(/(?<=^["':])\w+(?=["']?$)|(?<=[{$]|%\()\w+/g)) names.add(word);
    }
  }
  return names;
}

function usesIn(
  { tokens: all }: Statement,
  language: Language,
  ownReceivers: ReadonlySet<string>,
  renames: ReadonlyMap<string, string>,
): Map<string, Use[]> {
  const tokens = all.filter(({ text }) => text !== " ");
  const text = (at: number): string => tokens[at]?.text ?? "";
  const closers = closerPositions(tokens);
  const goReceiver = language === "go" && text(0) === "func" && text(1) === "(" ? text(2) : undefined;
  const goMethodAt = goReceiver === undefined ? undefined : (closers.get(1) ?? 0) + 1;
  const head = [0, 1, 2, 3, 4].map(text).join(" ");
  const isExportList = /^(?:export|module \. exports =) \{/.test(head) && !tokens.some(({ kind }) => kind === "module");
  const isOwnUse = language === "rust" && /^(?:pub )?use (?:crate|super|self) /.test(head);
  const isTypeFirst = TYPE_FIRST.includes(language);

  const holdsParameters = (opener: number): boolean => {
    if (text(opener) !== "(" || /^(?:if|while|for|switch|with)$/.test(text(opener - 1))) return false;
    const afterCloser = text((closers.get(opener) ?? -2) + 1);
    if (language === "js" ? /^(?:=>|\{)$/.test(afterCloser) : isTypeFirst && afterCloser === "{") return true;
    return opener - 1 === goMethodAt || [1, 2].some((back) => text(opener - back) === FUNCTION_KEYWORDS[language]);
  };

  const isDefinition = (at: number): boolean => {
    const [previous, next] = [text(at - 1), text(at + 1)];
    if (previous === FUNCTION_KEYWORDS[language] || at === goMethodAt) return true;
    // C's `struct stat s` only uses the type.
    if (/^(?:class|interface|struct|enum|trait|type)$/.test(previous)) return language !== "c" || next === "{";
    return next === "(" && previous !== "new" && holdsParameters(at + 1);
  };

  const isVariable = (at: number): boolean => {
    const [before, previous, next] = [text(at - 2), text(at - 1), text(at + 1)];
    if (isTypeFirst) {
      const followsType = tokens[at - 1]?.kind === "name" ? !NOT_A_TYPE.test(previous) : previous === "var";
      return followsType && /^[=;,):]$/.test(next);
    }
    if (previous === "for") return /^(?:in|,|:=)$/.test(next);
    if (language === "python" || language === "ruby") {
      const startsStatement = at === 0 || tokens[at - 1]?.kind === "break";
      return (startsStatement && next === "=") || previous === "as" || previous === "lambda";
    }
    // Rust's `&mut a` and `*const A` declare nothing.
    if (/^(?:const|let|var|val)$/.test(previous === "mut" ? before : previous)) return before !== "*" && next !== "(";
    if (language === "go") return next === ":=" || (next === "," && text(at + 3) === ":=");
    return language === "js" && next === "=>" && previous !== ":";
  };

  const classify = (at: number, opener: number): Use => {
    const [previous, next, bracket] = [text(at - 1), text(at + 1), text(opener)];
    const startsItem = at === opener + 1 || previous === ",";
    if (isOwnUse || (isExportList && startsItem && /^[,}]$/.test(next))) return "member";
    if (/^(?:\??\.|::)$/.test(previous) || (previous === "->" && language === "c")) {
      const isOwn = (ownReceivers.has(text(at - 2)) || text(at - 2) === goReceiver) && !/^\??\.$/.test(text(at - 3));
      return isOwn ? "member" : "fixed";
    }
    if (previous === "@" || previous === "import") return "fixed";
    if (isDefinition(at)) return "definition";
    // Go's `func(int, string)` lists types, not names.
    const mayBeParameter = startsItem && !isTypeFirst && (language !== "go" || !/^[,).]$/.test(next));
    if (mayBeParameter && holdsParameters(opener)) return "variable";
    const afterKey = { js: /^[:,}=]$/, rust: /^[:,}]$/ }[language as string] ?? /^:$/;
    const isKey = bracket === "{" && language !== "python" && afterKey.test(next);
    const isNamedArgument = bracket === "(" && /^[=:]$/.test(next);
    if ((startsItem && (isKey || isNamedArgument)) || (language === "ruby" && next === ":")) return "fixed";
    if (isVariable(at)) return "variable";
    return next === "(" ? "call" : "value";
  };

  const uses = new Map<string, Use[]>();
  const open: number[] = [];
  for (const [at, { kind, text: name }] of tokens.entries()) {
    if (kind === "symbol" && OPENERS.has(name)) open.push(at);
    else if (kind === "symbol" && CLOSERS.has(name)) open.pop();
    else if (kind === "name" && renames.has(name)) {
      const use = classify(at, open.at(-1) ?? -9);
      if (!uses.get(name)?.push(use)) uses.set(name, [use]);
    }
  }
  return uses;
}

function closerPositions(tokens: readonly Token[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  for (const [at, { kind, text }] of tokens.entries()) {
    if (kind === "symbol" && OPENERS.has(text)) open.push(at);
    else if (kind === "symbol" && CLOSERS.has(text)) closers.set(open.pop() ?? -9, at);
  }
  return closers;
}
