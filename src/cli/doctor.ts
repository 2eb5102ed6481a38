import { openRepository } from "../git/repository.ts";
import { diagnose } from "../setup/doctor/diagnose.ts";
import { renderDiagnoses } from "../setup/doctor/diagnosis.ts";
import { readFacts } from "../setup/doctor/read-facts.ts";
import { connectToOrigin, describeRequestError } from "../setup/origin.ts";
import { InputError } from "../text/input-error.ts";
import { print, printJson } from "./output.ts";

/** Returns the exit code: 0 only if nothing is wrong or unknown. */
export async function doctorCommand(options: { json?: boolean }): Promise<number> {
  const repo = await connectToOrigin(await openRepository(process.cwd()), process.env);
  const facts = await readFacts(repo, process.env).catch((error: unknown) => {
    throw new InputError(
      describeRequestError(error, `to read ${repo.fullName}, whose default branch must have a commit`),
    );
  });
  const diagnoses = diagnose(facts);
  const ok = diagnoses.every(({ status }) => status === "ok");
  const { check, agents } = facts.mode;
  if (options.json) printJson({ ok, repository: repo.fullName, check, agents, findings: diagnoses });
  else print(renderDiagnoses(repo.fullName, diagnoses));
  return ok ? 0 : 1;
}
