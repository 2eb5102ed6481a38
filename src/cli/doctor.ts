import { openRepository } from "../git/repository.ts";
import { diagnose } from "../setup/doctor/diagnose.ts";
import { renderFindings } from "../setup/doctor/doctor-text.ts";
import { readFacts } from "../setup/doctor/read-facts.ts";
import { adviceOn, originOf } from "../setup/origin.ts";
import { InputError } from "../text/input-error.ts";
import { print, printJson } from "./output.ts";

/** Returns the exit code: 0 only if nothing is wrong or unknown. */
export async function doctorCommand(options: { json?: boolean }): Promise<number> {
  const repo = await originOf(await openRepository(process.cwd()), process.env);
  const facts = await readFacts(repo, process.env).catch((error: unknown) => {
    throw new InputError(adviceOn(error, `to read ${repo.fullName}, whose default branch must have a commit`));
  });
  const findings = diagnose(facts);
  const ok = findings.every(({ status }) => status === "ok");
  const { check, agents } = facts.mode;
  if (options.json) printJson({ ok, repository: repo.fullName, check, agents, findings });
  else print(renderFindings(repo.fullName, findings));
  return ok ? 0 : 1;
}
