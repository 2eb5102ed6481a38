import { type Document, isAlias, isMap, isScalar, type Node, visit, type YAMLError } from "yaml";

export const MAX_ALIASES = 100;

/** A mistake in the YAML syntax, as opposed to a value that the schema rejects. */
interface SyntaxProblem {
  readonly offset: number;
  readonly message: string;
}

const TOO_MANY_ALIASES = `Aliases expand past the limit of ${MAX_ALIASES}. Write the values out.`;

const FIXES: Partial<Record<YAMLError["code"], string>> = {
  TAB_AS_INDENT: "YAML does not allow tabs for indentation. Use spaces.",
  MULTIPLE_DOCS: "The file holds more than one YAML document. Remove the `---` line.",
  RESOURCE_EXHAUSTION: "The values are nested too deeply. Flatten them.",
  BAD_DQ_ESCAPE: "In double quotes, a backslash starts an escape. Use single quotes, and forward slashes in paths.",
  BLOCK_AS_IMPLICIT_KEY:
    "A key stands where a value should. Line up the indentation, and put a value that holds `: ` in quotes.",
  MULTILINE_IMPLICIT_KEY: "This is not a `key: value` line. Check its indentation, and put a space after the colon.",
};

export function findSyntaxProblem(document: Document, source: string): SyntaxProblem | undefined {
  // `!vendor/**` is a tag to YAML, which only warns and drops the text.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (!error) return findStructureProblem(document);
  const fence = source.search(/^```/m);
  if (fence >= 0) return { offset: fence, message: "This line is a Markdown code fence. Remove the fences." };
  const [offset] = error.pos;
  const fallback = `Not valid YAML: ${error.message.slice(0, 200)}. Check the indentation, brackets and quotes.`;
  return { offset, message: FIXES[error.code] ?? missingQuotes(source, offset) ?? fallback };
}

/** The problem to report when a document's aliases expand past the limit. It points at the first alias. */
export function aliasProblem(document: Document): SyntaxProblem {
  let offset = 0;
  visit(document, {
    Alias(_key, alias) {
      offset = startOf(alias);
      return visit.BREAK;
    },
  });
  return { offset, message: TOO_MANY_ALIASES };
}

/** Explains an error inside a glob or login that holds some of YAML's own punctuation. */
function missingQuotes(source: string, offset: number): string | undefined {
  const before = source.slice(Math.max(0, offset - 100), offset).match(/(?:\{[^\s{}]*\}|[^\s,[{])*$/)?.[0] ?? "";
  const after = source.slice(offset, offset + 100).match(/^(?:\[[^\s[\]]*\]|\{[^\s{}]*\}|[^\s,\]}])*/)?.[0] ?? "";
  const value = before + after;
  return /^[@!*%]|^[^"']+[[{]|^\{.*\}./.test(value) ? quoteIt(value) : undefined;
}

function quoteIt(value: string): string {
  return `YAML reads \`${value}\` as its own syntax. Put it in quotes: \`"${value}"\`.`;
}

/** Repeated keys, aliases with no anchor (a bare `*.md`) and too many aliases, in one pass. */
function findStructureProblem(document: Document): SyntaxProblem | undefined {
  const anchors = new Set<string>();
  let aliases = 0;
  let problem: SyntaxProblem | undefined;
  visit(document, {
    Node(_key, node) {
      if (isAlias(node)) {
        const offset = startOf(node);
        if (!anchors.has(node.source)) problem = { offset, message: quoteIt(`*${node.source.slice(0, 100)}`) };
        else if (++aliases > MAX_ALIASES) problem = { offset, message: TOO_MANY_ALIASES };
      } else if (node.anchor) anchors.add(node.anchor);
      if (isMap(node)) problem = repeatedKey(node.items.map(({ key }) => key));
      return problem ? visit.BREAK : undefined;
    },
  });
  return problem;
}

function repeatedKey(keys: readonly unknown[]): SyntaxProblem | undefined {
  const seen = new Set<string>();
  for (const key of keys.filter(isScalar)) {
    const name = String(key.value);
    if (seen.has(name)) {
      const fix = "Merge the two or, if they start two items of a list, put a dash before each.";
      return { offset: startOf(key), message: `The key \`${name.slice(0, 60)}\` appears twice. ${fix}` };
    }
    seen.add(name);
  }
  return undefined;
}

function startOf(node: Node): number {
  return node.range?.[0] ?? 0;
}
