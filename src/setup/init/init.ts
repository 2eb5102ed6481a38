import { configOrDefaults, parseConfig } from "../../config/config.ts";
import type { RunnerName } from "../../config/schema.ts";
import type { Repository } from "../../git/repository.ts";
import { catchInputError, InputError } from "../../text/input-error.ts";
import { type CheckSource, COPIED_ACTION, type InstallMode, workflowPath, workflowsOf } from "../install-mode.ts";
import { missingLabels } from "../labels.ts";
import { connectToOrigin, describeRequestError, type Variables } from "../origin.ts";
import { readLabels, readRepoInfo } from "../settings.ts";
import { actionCopy, shipped } from "../shipped.ts";
import { initWarnings, nextSteps } from "./advice.ts";
import { applyChanges, gitIgnoredPaths, readCheckout } from "./checkout.ts";
import { actionChange, chooseInstallMode, configChange, type FileStatus, workflowChanges } from "./file-changes.ts";
import { type LearnedSetting, learnedSettings } from "./learned-settings.ts";
import { createLabel, isRequired, requireCheck } from "./on-github.ts";
import { styledFile } from "./yaml-style.ts";

export interface InitOptions extends Partial<InstallMode> {
  readonly ruleset?: "admin-bypass" | "no-bypass";
  readonly force?: boolean;
  readonly runner?: RunnerName;
}

export interface InitResult {
  readonly check: CheckSource;
  readonly agents: boolean;
  readonly repository: string | null;
  readonly files: readonly { readonly path: string; readonly status: FileStatus }[];
  /** The labels that were created. */
  readonly labels: readonly string[];
  readonly ruleset: "created" | "unchanged" | null;
  /** What went into the files that were created, and where it came from. */
  readonly learned: readonly LearnedSetting[];
  /** What the project's CI does, and those files do not. */
  readonly not_carried: readonly string[];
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
  const local = await readCheckout(repository);
  const mode = chooseInstallMode(options, local);

  // The files are useful even if GitHub refuses a request, so such an error is reported and stops nothing else.
  const problems: string[] = [];
  const attempt = <T>(what: string, needs: string, work: () => Promise<T>): Promise<T | null> =>
    work().catch((error: unknown) => {
      problems.push(`${what}. ${describeRequestError(error, needs)}`);
      return null;
    });
  const connect = async () => {
    const repo = await connectToOrigin(repository, env);
    return { repo, about: await readRepoInfo(repo) };
  };
  const github = hasToken ? await attempt("Nothing was done on GitHub", "to see the repository", connect) : null;
  const checkout = { ...local, defaultBranch: github?.about.defaultBranch ?? local.defaultBranch };

  const configFile = configChange(checkout, options.runner);
  const copiesAction = mode.uses === COPIED_ACTION && workflowsOf(mode).length > 0;
  const changes = [
    configFile,
    ...workflowChanges(mode, checkout, shipped, force),
    ...(copiesAction
      ? [
          actionChange(
            actionCopy((manifest) => styledFile(manifest, checkout.style)),
            checkout.existing,
            force,
          ),
        ]
      : []),
  ];
  await applyChanges(repository, changes);
  const config = catchInputError(() =>
    parseConfig(
      new Map([...checkout.existing, ...configFile.writes.map(([path, text]) => [path, text ?? ""] as const)]),
    ),
  );

  const labels: string[] = [];
  const features = { ...mode, mutualReview: configOrDefaults(config).gate.mutual_review };
  const hasLabels =
    github &&
    (await attempt("Labels are missing", "to write issues", async () => {
      for (const label of missingLabels(await readLabels(github.repo), features)) {
        await createLabel(github.repo, label);
        labels.push(label.name);
      }
      return true;
    }));
  const ruleset =
    github && options.ruleset
      ? await attempt("No ruleset was created", "admin rights", () =>
          requireCheck(github.repo, github.about, { mode, adminBypass: options.ruleset === "admin-bypass", env }),
        )
      : null;
  const hasRuleset = ruleset !== null || (github !== null && (await isRequired(github.repo, github.about, mode)));

  const files = changes.map(({ path, status }) => ({ path, status }));
  const ignored = await gitIgnoredPaths(
    repository,
    files.map(({ path }) => path),
  );
  const isCreated = (path: string): boolean => files.some((file) => file.path === path && file.status === "created");
  const created = {
    config: isCreated(configFile.path),
    workflow: [workflowPath("run"), workflowPath("verify")].some(isCreated),
  };
  const summary = {
    ...{ mode, checkout, config, configPath: configFile.path, changes, ignored },
    ...{ hasLabels: hasLabels === true, hasRuleset },
  };
  return {
    check: mode.check,
    agents: mode.agents,
    repository: github?.repo.fullName ?? null,
    files,
    labels,
    ruleset,
    learned: learnedSettings(checkout.setup, created),
    not_carried: created.config || created.workflow ? checkout.setup.notCarried : [],
    warnings: initWarnings(summary),
    problems,
    next: nextSteps(summary),
  };
}
