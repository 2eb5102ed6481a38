import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

/** What `matrix`, `env`, `inputs` and the like hold for one run of a job. */
export type Contexts = Readonly<Record<string, unknown>>;

/** Contexts in which a missing key means "not set". In the others, such as `github`, it means "not known here". */
const COMPLETE_CONTEXTS = ["matrix", "env", "inputs"];
const STRING = /'(?:[^']|'')*'/g;
const REFERENCE = /(?<![\w.-])[a-z_][\w-]*(?:\.[\w-]+)+/gi;
// Variables that repeat one another would otherwise grow without bound.
const MAX_EXPRESSIONS = 100;
const MAX_VALUE_LENGTH = 2000;
const STATUS = { success: "true", always: "true", failure: "false", cancelled: "false" };

/** Whether a text still holds an expression, whose value only GitHub knows. */
export const isUnresolved = (text: string): boolean => text.includes("${{");

function isKnown(reference: string, contexts: Contexts): boolean {
  const [context = "", ...keys] = reference.split(".");
  const value = keys.reduce<unknown>((parent, key) => Object(parent)[key], contexts[context]);
  if (value === undefined) return COMPLETE_CONTEXTS.includes(context) && contexts[context] !== undefined;
  return !isUnresolved(JSON.stringify(value));
}

/** Undefined if the value depends on a secret, an earlier step or anything else that the files do not show. */
function evaluate(expression: string, contexts: Contexts): string | undefined {
  const references = expression.replace(STRING, "''").match(REFERENCE) ?? [];
  if (!references.every((reference) => isKnown(reference, contexts))) return undefined;
  const source = expression.replace(
    /\b(success|always|failure|cancelled)\(\)/g,
    (_call, name: keyof typeof STATUS) => STATUS[name],
  );
  try {
    const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), []).parse();
    return new Evaluator(tree, JSON.parse(JSON.stringify(contexts), data.reviver)).evaluate().coerceString();
  } catch {
    // It is malformed, or calls a function that needs the runner, such as `hashFiles`.
    return undefined;
  }
}

/** Fills in each `${{ }}` whose value is known, and leaves the others. */
export function interpolate(text: string, contexts: Contexts): string {
  let expressionsLeft = MAX_EXPRESSIONS;
  return text.replace(/\$\{\{(.{0,2000}?)\}\}/gs, (whole, expression: string) => {
    const value = expressionsLeft-- > 0 ? evaluate(expression, contexts) : undefined;
    return value !== undefined && value.length <= MAX_VALUE_LENGTH ? value : whole;
  });
}

export function interpolateAll(values: Readonly<Record<string, string>>, contexts: Contexts): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, text]) => [name, interpolate(text, contexts)]));
}

/** Whether an `if` can hold. One whose value is not known can. */
export function mayHold(condition: string | undefined, contexts: Contexts): boolean {
  if (condition === undefined || condition.length > MAX_VALUE_LENGTH) return true;
  const expression = condition.trim().replace(/^\$\{\{(.*)\}\}$/s, "$1");
  const required = expression.includes("||") ? [expression] : [expression, ...expression.split("&&")];
  return required.every((part) => evaluate(`!!(${part})`, contexts) !== "false");
}
