/** One mistake in a user's input. `message` says what is wrong and what to do; `file` and `line` say where. */
export interface Problem {
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

export function describeProblem({ file, line, message }: Problem): string {
  if (file === undefined) return message;
  return `${file}${line === undefined ? "" : `:${line}`}: ${message}`;
}

/** Bad input, as opposed to a bug in Swarmgate. The CLI, Action and App show its message without a stack trace. */
export class InputError extends Error {
  readonly problems: readonly Problem[];

  constructor(problems: string | Problem | readonly Problem[]) {
    const list = typeof problems === "string" ? [{ message: problems }] : [problems].flat();
    super(list.map(describeProblem).join("\n"));
    this.name = "InputError";
    this.problems = list;
  }
}

export type Parsed<T> =
  { readonly ok: true; readonly value: T } | { readonly ok: false; readonly problems: readonly Problem[] };

/** For callers that carry on after bad input and report it. Any other error still throws. */
export function catchInputError<T>(read: () => T): Parsed<T> {
  try {
    return { ok: true, value: read() };
  } catch (error) {
    if (error instanceof InputError) return { ok: false, problems: error.problems };
    throw error;
  }
}
