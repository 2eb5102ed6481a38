import { currentRange, rangeBetween } from "../git/range.ts";
import { hasUncommittedWork } from "../git/read-change.ts";
import { openRepository } from "../git/repository.ts";
import { renderProofText } from "../run/verify-change/render.ts";
import { DEFAULT_TIME_LIMIT_MINUTES, verifyChange } from "../run/verify-change/verify-change.ts";
import { InputError } from "../text/input-error.ts";
import { cancellable } from "./cancellable.ts";
import { projectOf } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";

interface VerifyFlags {
  readonly base?: string;
  readonly head?: string;
  readonly timeLimit?: string;
  readonly json?: boolean;
}

/** Returns the exit code, which is 1 only for a change that is broken. */
export async function verifyCommand(flags: VerifyFlags): Promise<number> {
  const [empty] = Object.entries({ base: flags.base, head: flags.head }).find(([, value]) => value === "") ?? [];
  if (empty) throw new InputError(`--${empty} is empty. Give it a value, or leave it out.`);
  const timeLimitMinutes = Number(flags.timeLimit ?? DEFAULT_TIME_LIMIT_MINUTES);
  if (!(timeLimitMinutes > 0)) throw new InputError("--time-limit takes a number of minutes above 0, such as 20.");

  const repository = await openRepository(process.cwd());
  const { config } = await projectOf(repository);
  if (!config.ok) throw new InputError(config.problems);
  const { from, to, name } = await (flags.base
    ? rangeBetween(repository, flags.base, flags.head ?? "HEAD")
    : currentRange(repository, flags.head));
  if (from === undefined)
    throw new InputError("This is the repository's first commit, so there is nothing to compare it with.");
  warn(`Verifying ${name}.`);
  if (flags.head === undefined && (await hasUncommittedWork(repository)))
    warn("Uncommitted work is left out, and left alone.");

  return cancellable(async (progress, signal) => {
    const proof = await verifyChange({
      checkout: repository.root,
      config: config.value,
      env: process.env,
      progress,
      signal,
      base: from,
      head: to,
      timeLimitMinutes,
    });
    if (flags.json) printJson(proof);
    else print(renderProofText(proof));
    return proof.verdict === "broken" ? 1 : 0;
  });
}
