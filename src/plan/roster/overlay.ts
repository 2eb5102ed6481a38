import { catchInputError, InputError, type Problem } from "../../text/input-error.ts";

/** One of a repository's own files. Reading it may turn up another name than the file's. */
export interface Layer<T> {
  readonly name: string;
  readonly file: string;
  /** @throws InputError */
  readonly read: () => readonly [name: string, entry: T];
}

/** Ours, with a repository's own in place of those of the same name. A broken one is named and skipped. */
export function overlay<T>(
  base: ReadonlyMap<string, T>,
  own: readonly Layer<T>[],
): { entries: Map<string, T>; problems: Problem[]; skipped: string[] } {
  const entries = new Map(base);
  const definedIn = new Map<string, string>();
  const failures = own.flatMap(({ name: expected, file, read }) => {
    const result = catchInputError(() => {
      const [name, entry] = read();
      const rival = definedIn.get(name);
      if (rival) throw new InputError({ file, message: `${rival} defines \`${name}\` too. Rename one.` });
      definedIn.set(name, file);
      entries.set(name, entry);
    });
    return result.ok ? [] : [{ name: expected, problems: result.problems }];
  });
  return {
    entries,
    problems: failures.flatMap(({ name, problems }) => {
      const meanwhile = base.has(name) && !definedIn.has(name) ? ` Until then the built-in \`${name}\` is used.` : "";
      return problems.map((problem) => ({ ...problem, message: problem.message + meanwhile }));
    }),
    skipped: failures.map(({ name }) => name).filter((name) => !definedIn.has(name)),
  };
}
