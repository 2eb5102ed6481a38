import { openRepository } from "../git/repository.ts";
import { connect } from "../github/connect.ts";
import { environmentToken } from "../github/credentials.ts";
import { readMergedBranches } from "../github/merged-branches.ts";
import { Repo } from "../github/repo.ts";
import { projectAt } from "../project/from-github.ts";
import { renderSpend } from "../project/spend/render.ts";
import { readSpend } from "../project/spend/store.ts";
import { type SpendSummary, summariseSpend } from "../project/spend/summary.ts";
import { withAdvice } from "../pull-flow/inspect-pull.ts";
import { connectToOrigin } from "../setup/origin.ts";
import { InputError } from "../text/input-error.ts";
import { print, printJson } from "./output.ts";
import { parseRepository } from "./remote.ts";

export async function spendCommand(options: { repo?: string; json?: boolean }): Promise<void> {
  const apiUrl = process.env.GITHUB_API_URL;
  const fullName = options.repo === undefined ? undefined : parseRepository(options.repo);
  const repo =
    fullName === undefined
      ? await connectToOrigin(await openRepository(process.cwd()), process.env)
      : new Repo(connect(environmentToken(process.env), apiUrl), fullName);
  const summary = await readSummary(repo).catch((error: unknown) => {
    throw withAdvice(error, { subject: `repository ${repo.fullName}`, tokenName: "GITHUB_TOKEN", apiUrl });
  });
  if (options.json) printJson(summary);
  else print(renderSpend(summary));
}

async function readSummary(repo: Repo): Promise<SpendSummary> {
  const months = await readSpend(repo);
  // The cap that counts is the default branch's, whatever the working tree says.
  const { config } = await projectAt(repo, "HEAD");
  if (!config.ok) throw new InputError(config.problems);
  const [firstMonth] = months.keys();
  const merged = firstMonth === undefined ? [] : await readMergedBranches(repo, Date.parse(firstMonth));
  const cap = config.value.run.budget.monthly_cost_usd;
  return summariseSpend({ repository: repo.fullName, months, merged, cap, now: new Date() });
}
