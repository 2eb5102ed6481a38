import { configOrDefaults, parseConfig } from "../../config/config.ts";
import type { Repository } from "../../git/repository.ts";
import { catchInputError, InputError } from "../../text/input-error.ts";
import { type CheckSource, COPIED_ACTION, type InstallMode, workflowsOf } from "../install-mode.ts";
import { missingLabels } from "../labels.ts";
import { adviceOn, originOf, type Variables } from "../origin.ts";
import { readLabels, readRepoInfo } from "../settings.ts";
import { actionCopy, shipped } from "../shipped.ts";
import { stepsAfter, warningsAbout } from "./advice.ts";
import { actionChange, type Outcome } from "./changes.ts";
import { applyChanges, ignoredAmong } from "./checkout.ts";
import { chooseForm, configChange, workflowChanges } from "./file-plan.ts";
import { createLabel, isRequired, requireCheck } from "./on-github.ts";
import { surveyOf } from "./survey.ts";

export interface InitOptions extends Partial<InstallMode> {
  readonly ruleset?: "admin-bypass" | "no-bypass";
  readonly force?: boolean;
}

export interface InitResult {
  readonly check: CheckSource;
  readonly agents: boolean;
  readonly repository: string | null;
  readonly files: readonly { readonly path: string; readonly status: Outcome }[];
  /** Those that were created. */
  readonly labels: readonly string[];
  readonly ruleset: "created" | "unchanged" | null;
  readonly warnings: readonly string[];
  /** What could not be done on GitHub. */
  readonly problems: readonly string[];
  readonly next: readonly string[];
}

export async function init(repository: Repository, options: InitOptions, env: Variables): Promise<InitResult> {
  const { force = false } = options;
  const hasToken = Boolean(env.GITHUB_TOKEN?.trim());
  if (repository.bare) throw new InputError("There is no working tree here. Run init in a checkout.");
  if (options.ruleset && !hasToken) {
    throw new InputError("--ruleset needs an admin's token in GITHUB_TOKEN. Try GITHUB_TOKEN=$(gh auth token).");
  }
  const found = await surveyOf(repository);
  const form = chooseForm(options, found);

  // The files are of use whatever GitHub says, so its refusals are reported and stop nothing else.
  const problems: string[] = [];
  const attempt = <T>(what: string, needs: string, work: () => Promise<T>): Promise<T | null> =>
    work().catch((error: unknown) => {
      problems.push(`${what}. ${adviceOn(error, needs)}`);
      return null;
    });
  const reach = async () => {
    const repo = await originOf(repository, env);
    return { repo, about: await readRepoInfo(repo) };
  };
  const github = hasToken ? await attempt("Nothing was done on GitHub", "to see the repository", reach) : null;
  const survey = { ...found, defaultBranch: github?.about.defaultBranch ?? found.defaultBranch };

  const ownConfig = configChange(survey);
  const copies = form.uses === COPIED_ACTION && workflowsOf(form).length > 0;
  const changes = [
    ownConfig,
    ...workflowChanges(form, survey, shipped, force),
    ...(copies ? [actionChange(actionCopy(), survey.existing, force)] : []),
  ];
  await applyChanges(repository, changes);
  const config = catchInputError(() =>
    parseConfig(new Map([...survey.existing, ...ownConfig.writes.map(([path, text]) => [path, text ?? ""] as const)])),
  );

  const labels: string[] = [];
  const use = { agents: form.agents, mutualReview: configOrDefaults(config).gate.mutual_review };
  const hasLabels =
    github &&
    (await attempt("Labels are missing", "to write issues", async () => {
      for (const label of missingLabels(await readLabels(github.repo), use)) {
        await createLabel(github.repo, label);
        labels.push(label.name);
      }
      return true;
    }));
  const ruleset =
    github && options.ruleset
      ? await attempt("No ruleset was created", "admin rights, and a private repository needs a paid plan", () =>
          requireCheck(github.repo, github.about, { form, adminBypass: options.ruleset === "admin-bypass", env }),
        )
      : null;
  const hasRuleset = ruleset !== null || (github !== null && (await isRequired(github.repo, github.about, form)));

  const files = changes.map(({ path, status }) => ({ path, status }));
  const ignored = await ignoredAmong(
    repository,
    files.map(({ path }) => path),
  );
  const done = {
    ...{ form, survey, config, configPath: ownConfig.path, changes, ignored },
    ...{ hasLabels: hasLabels === true, hasRuleset },
  };
  return {
    check: form.check,
    agents: form.agents,
    repository: github?.repo.fullName ?? null,
    files,
    labels,
    ruleset,
    warnings: warningsAbout(done),
    problems,
    next: stepsAfter(done),
  };
}
