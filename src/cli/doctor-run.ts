import { git, openRepository } from "../git/repository.ts";
import { diagnoseByRunning, renderCommandDiagnoses } from "../setup/doctor/run-commands.ts";
import { InputError } from "../text/input-error.ts";
import { cancellable } from "./cancellable.ts";
import { projectOf } from "./local-project.ts";
import { print, printJson } from "./output.ts";

/** Returns the exit code: 0 only if nothing is wrong or unknown. */
export async function doctorRunCommand(options: { json?: boolean }): Promise<number> {
  const repository = await openRepository(process.cwd());
  if (repository.bare) throw new InputError("`doctor --run` needs a working tree. Run it in a clone that has one.");
  const head = (await git(repository.root, ["rev-parse", "--quiet", "--verify", "HEAD"])).trim();
  if (head === "") throw new InputError("This repository has no commit yet. Make one, and run this again.");
  const { config } = await projectOf(repository);
  return cancellable(async (progress, signal) => {
    const context = { checkout: repository.root, env: process.env, progress, signal };
    const findings = await diagnoseByRunning(context, config, head);
    const ok = findings.every(({ status }) => status === "ok");
    if (options.json) printJson({ ok, repository: null, check: null, agents: null, findings });
    else print(renderCommandDiagnoses(findings));
    return ok ? 0 : 1;
  });
}
