import type { Outline, Statement } from "./code-outline.ts";
import { CLOSERS, type Language, OPENERS, type Token } from "./code-tokens.ts";

const DEFINES = /^(?:def|function|fn|fun|func|class|interface|struct|enum|trait|type)$/;
const BINDS = /^(?:const|let|var|val|mut|for|lambda)$/;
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
  const isOwnList = /^(?:export \{|module \. exports = \{|(?:pub )?use (?:crate|super|self) )/.test(
    tokens
      .slice(0, 5)
      .map((token) => token.text)
      .join(" "),
  );
  const holdsParameters = (opener: number): boolean => {
    if (text(opener) !== "(" || /^(?:if|while|for|switch|with|when)$/.test(text(opener - 1))) return false;
    const afterCloser = text((closers.get(opener) ?? -2) + 1);
    const hasBody =
      afterCloser === "=>" || (afterCloser === "{" && (language === "js" || TYPE_FIRST.includes(language)));
    return (
      hasBody ||
      DEFINES.test(text(opener - 1)) ||
      DEFINES.test(text(opener - 2)) ||
      (goReceiver !== undefined && opener === (closers.get(1) ?? 0) + 2)
    );
  };

  const classify = (at: number, opener: number): Use => {
    const [previous, next, bracket] = [text(at - 1), text(at + 1), text(opener)];
    const startsItem = at === opener + 1 || previous === ",";
    if (isOwnList) return "member";
    if (/^(?:\??\.|::)$/.test(previous) || (previous === "->" && language === "c")) {
      const isOwn =
        (ownReceivers.has(text(at - 2)) || text(at - 2) === goReceiver) && !/^(?:\??\.)$/.test(text(at - 3));
      return isOwn ? "member" : "fixed";
    }
    if (previous === "@" || previous === "import") return "fixed";
    if (DEFINES.test(previous) || (goReceiver !== undefined && at === (closers.get(1) ?? 0) + 1)) return "definition";
    if (next === "(" && holdsParameters(at + 1) && previous !== "new") return "definition";
    if (startsItem && holdsParameters(opener) && (language !== "go" || !/^[).]$/.test(next))) return "variable";
    const isKey =
      language === "js" ? /^[:,}=]$/.test(next) : next === ":" || (language === "rust" && /^[,}]$/.test(next));
    if (startsItem && isKey && (bracket === "{" || language === "ruby") && language !== "python") return "fixed";
    if ((startsItem && bracket === "(" && /^[=:]$/.test(next)) || (language === "ruby" && next === ":")) return "fixed";
    const startsStatement = at === 0 || tokens[at - 1]?.kind === "break";
    const followsType = TYPE_FIRST.includes(language) && (tokens[at - 1]?.kind === "name" || previous === "]");
    const declares =
      (BINDS.test(previous) && tokens[at - 1]?.kind === "keyword") ||
      (next === "=>" && language === "js") ||
      next === ":=" ||
      (language === "go" && next === "," && text(at + 3) === ":=") ||
      (["python", "ruby"].includes(language) && ((startsStatement && next === "=") || previous === "as")) ||
      (followsType && /^[=;,):]$/.test(next));
    if (declares) return "variable";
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
