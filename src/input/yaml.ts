import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, type YAMLError } from "yaml";
import * as z from "zod";
import { type FileText, textOf } from "./files.ts";
import { InputError, type Problem } from "./input-error.ts";
import { nearest } from "./nearest.ts";

const MAX_ALIASES = 100;
const MAX_PROBLEMS = 10;

type Path = readonly PropertyKey[];

/**
 * Parses YAML (or JSON) against a schema. A key with no value counts as absent.
 * `firstLine` is where the text starts in its file, for front matter.
 * @throws InputError with the line and the fix for each problem.
 */
export function parseYaml<T>(file: string, content: FileText, schema: z.ZodType<T>, firstLine = 1): T {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line + firstLine - 1;
  const document = parseDocument(textOf(file, content), { lineCounter, merge: true, prettyErrors: false });

  const [syntax] = document.errors;
  if (syntax) throw new InputError({ file, line: lineAt(syntax.pos[0]), message: explainSyntax(syntax) });

  const result = schema.safeParse(toData(file, document) ?? {}, { reportInput: true });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => explain(issue, schema)).slice(0, MAX_PROBLEMS);
  throw new InputError(
    problems.map(({ path, message }): Problem => ({ file, line: lineAt(offsetOf(document, path)), message })),
  );
}

function toData(file: string, document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES, reviver: (_key, value) => value ?? undefined });
  } catch (error) {
    if (error instanceof ReferenceError && error.message.startsWith("Unresolved alias")) {
      throw new InputError({ file, message: `${error.message}. Put a value that starts with * in quotes.` });
    }
    if (!(error instanceof ReferenceError || error instanceof RangeError)) throw error;
    throw new InputError({ file, message: `Aliases expand past the limit of ${MAX_ALIASES}. Write the values out.` });
  }
}

function explainSyntax({ code, message }: YAMLError): string {
  if (code === "DUPLICATE_KEY") return "This key appears twice. Merge the two.";
  if (code === "TAB_AS_INDENT") return "YAML does not allow tabs for indentation. Use spaces.";
  if (code === "MULTIPLE_DOCS") return "The file holds more than one YAML document. Remove the `---` line.";
  return `Not valid YAML: ${message}. Check the indentation, and put values with special characters in quotes.`;
}

function explain(issue: z.core.$ZodIssue, root: z.ZodType): { path: Path; message: string }[] {
  const { path } = issue;
  const name = path.length > 0 ? `\`${z.core.toDotPath(path)}\`` : "The file";
  switch (issue.code) {
    case "unrecognized_keys": {
      const valid = keysAt(root, path);
      return issue.keys.slice(0, MAX_PROBLEMS).map((key) => ({
        path: [...path, key],
        message: `Unknown key \`${z.core.toDotPath([...path, key.slice(0, 60)])}\`. ${
          valid.length > 0 ? `Did you mean \`${nearest(key, valid)}\`?` : "Remove it."
        }`,
      }));
    }
    case "invalid_value":
      return [{ path, message: `${name} ${found(issue.input)}. Use ${issue.values.join(" or ")}.` }];
    case "invalid_type":
      return [{ path, message: `${name} ${found(issue.input)}. Give ${KINDS[issue.expected] ?? issue.expected}.` }];
    default:
      return [{ path, message: `${name}: ${issue.message}` }];
  }
}

const KINDS: Readonly<Record<string, string>> = {
  object: "keys with values",
  record: "keys with values",
  array: "a list",
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
};

function found(input: unknown): string {
  if (input === undefined) return "is missing";
  if (typeof input === "object") return Array.isArray(input) ? "is a list" : "has keys of its own";
  return `is ${JSON.stringify(String(input).slice(0, 60))}`;
}

/** The keys that the schema allows at a path. */
function keysAt(root: z.ZodType, path: Path): string[] {
  let node: z.core.JSONSchema._JSONSchema | undefined = z.toJSONSchema(root, { unrepresentable: "any" });
  for (const step of path) {
    if (typeof node !== "object") return [];
    node = [node.properties?.[String(step)] ?? node.items ?? node.additionalProperties].flat()[0];
  }
  return typeof node === "object" ? Object.keys(node.properties ?? {}) : [];
}

/** Where a path's key stands or, if it is absent, its nearest parent. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return 0;
  const parentPath = path.slice(0, -1);
  const parent = document.getIn(parentPath, true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, parentPath);
}
