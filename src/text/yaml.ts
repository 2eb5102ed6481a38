import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type * as z from "zod";
import { type FileText, textOf } from "./files.ts";
import { InputError, type Problem } from "./input-error.ts";
import type { KeyPath } from "./key-path.ts";
import { explainIssue, MAX_PROBLEMS } from "./schema-problems.ts";
import { aliasProblem, findSyntaxProblem, MAX_ALIASES } from "./yaml-syntax.ts";

/**
 * Parses YAML (or JSON) against a schema. A key with no value counts as absent.
 * `firstLine` is where the text starts in its file, for front matter.
 * @throws InputError with the line and the fix for each problem.
 */
export function parseYaml<T>(file: string, content: FileText, schema: z.ZodType<T>, firstLine = 1): T {
  // Text copied from a web page has no-break spaces where YAML needs plain ones.
  const source = textOf(file, content).replace(/^[ \u00a0]+|[:,-]\u00a0+/gm, (gap) => gap.replaceAll("\u00a0", " "));
  const lineCounter = new LineCounter();
  const problemAt = (offset: number, message: string): Problem => ({
    file,
    line: lineCounter.linePos(offset).line + firstLine - 1,
    message,
  });
  // The `yaml` package's check for repeated keys takes quadratic time, so `findSyntaxProblem` does that check instead.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;
  const document = parseDocument(source, options);

  const problem = findSyntaxProblem(document, source);
  if (problem) throw new InputError(problemAt(problem.offset, problem.message));

  // The branch or label `1.10` is not `1.1`. A field that wants a number accepts it as text too.
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "number" && /^\d+\.\d*0$/.test(node.source ?? "")) node.value = node.source;
    },
  });

  const parse = (blank: undefined | ""): z.ZodSafeParseResult<T> => {
    let data: unknown;
    try {
      data = document.toJS({ maxAliasCount: MAX_ALIASES, reviver: (_key, value) => value ?? blank });
    } catch (error) {
      if (error instanceof Error && error.message.startsWith("Merge sources")) {
        throw new InputError(
          problemAt(Math.max(0, source.indexOf("<<")), "`<<` takes keys with values, as `<<: *name`."),
        );
      }
      if (!(error instanceof ReferenceError || error instanceof RangeError)) throw error;
      const { offset, message } = aliasProblem(document);
      throw new InputError(problemAt(offset, message));
    }
    return schema.safeParse(data ?? {}, { reportInput: true });
  };
  const result = parse(undefined);
  // An unknown key is reported even with no value: `{ approvals:2 }` is such a key, and must not pass as `{}`.
  const unknownKeys = parse("").error?.issues.filter(({ code }) => code === "unrecognized_keys") ?? [];
  if (result.success && unknownKeys.length === 0) return result.data;

  const others = result.error?.issues.filter(({ code }) => code !== "unrecognized_keys") ?? [];
  const issues = unknownKeys.length > 0 ? [...unknownKeys, ...others] : (result.error?.issues ?? []);
  throw new InputError(
    issues
      .slice(0, MAX_PROBLEMS)
      .flatMap((issue) => explainIssue(issue, schema))
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) => problemAt(offsetOf(document, path), message))
      // A shorthand such as `approvals: 0` expands to several values that all fail alike. Report it once.
      .filter((problem, index, all) => all.findIndex((other) => isSame(other, problem)) === index)
      .sort((a, b) => (a.line ?? 0) - (b.line ?? 0)),
  );
}

function isSame(a: Problem, b: Problem): boolean {
  const withoutKey = ({ message }: Problem): string => message.replace(/^`[^`]*`(?! is missing)/, "");
  return a.line === b.line && withoutKey(a) === withoutKey(b);
}

/** The offset of a path's key in the source or, if the key is missing, that of its nearest parent. */
function offsetOf(document: Document, path: KeyPath): number {
  if (path.length === 0) return 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, parentPath);
}
