import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

const STATUS_FUNCTION = /\b(always|success|failure|cancelled)\(\)/;

/** Evaluates a workflow expression with GitHub's own library. `state` is how the steps or jobs before it ended. */
function evaluate(source: string, contexts: object, state = "success") {
  const functions = ["always", "success", "failure", "cancelled"].map((name) => ({
    name,
    minArgs: 0,
    maxArgs: 0,
    call: () => new data.BooleanData(name === "always" || name === state),
  }));
  const tree = new Parser(new Lexer(source).lex().tokens, Object.keys(contexts), functions).parse();
  const values = JSON.parse(JSON.stringify(contexts), data.reviver);
  return new Evaluator(tree, values, new Map(functions.map((it) => [it.name, it]))).evaluate();
}

export const interpolate = (text: unknown, contexts: object): string =>
  String(text).replace(/\$\{\{(.*?)\}\}/gs, (_, source) => evaluate(source, contexts).coerceString());

export const interpolateAll = (values: object | undefined, contexts: object): Record<string, string> =>
  Object.fromEntries(Object.entries(values ?? {}).map(([key, text]) => [key, interpolate(text, contexts)]));

/** Whether a job or step with this `if` runs. */
export function conditionHolds(condition: string | undefined, contexts: object, state: string): boolean {
  const source = (condition ?? "true").replace(/^\$\{\{(.*)\}\}$/s, "$1");
  const whole = STATUS_FUNCTION.test(source) ? source : `success() && (${source})`;
  return evaluate(`!!(${whole})`, contexts, state).coerceString() === "true";
}
