import { configOrDefaults } from "../../config/config.ts";
import { describeProblem } from "../../text/input-error.ts";
import { missingLabels } from "../labels.ts";
import { Unreadable } from "../settings.ts";
import { diagnoseBranchRules } from "./branch-rules.ts";
import { type Diagnosis, ok, unreadable, wrong } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";
import { diagnoseGreenPulls } from "./green-pulls.ts";
import { diagnoseModelProxy } from "./model-proxy.ts";
import { diagnoseNetwork } from "./network.ts";
import { diagnoseApp, diagnoseJobPermissions } from "./permissions.ts";
import { diagnoseRecordBranches } from "./record-branches.ts";
import { diagnoseAppKey, diagnoseModelKeys } from "./secrets.ts";
import { diagnoseActionsSettings, diagnoseWorkflows } from "./workflows.ts";

const DIAGNOSTICS = [
  diagnoseArchived,
  diagnoseBranchRules,
  diagnoseGreenPulls,
  diagnoseRecordBranches,
  diagnoseWorkflows,
  diagnoseJobPermissions,
  diagnoseConfig,
  diagnoseNetwork,
  diagnoseLabels,
  diagnoseModelKeys,
  diagnoseModelProxy,
  diagnoseAppKey,
  diagnoseApp,
  diagnoseActionsSettings,
];

export function diagnose(facts: SetupFacts): Diagnosis[] {
  return DIAGNOSTICS.flatMap((diagnostic) => diagnostic(facts));
}

function diagnoseArchived({ archived }: SetupFacts): Diagnosis[] {
  const message = "The repository is archived, so no workflow runs and nothing can be posted.";
  return archived ? [wrong("archived", message, "Unarchive it in Settings > General.")] : [];
}

function diagnoseConfig({ config, mode, defaultBranch }: SetupFacts): Diagnosis[] {
  if (!config.ok) {
    const fix = "Fix it, check it with `swarmgate validate`, and merge it.";
    return config.problems.map((problem) => wrong("config", describeProblem(problem), fix));
  }
  if (mode.agents && config.value.run.verify.test === undefined) {
    const fix = "Write the command that runs your tests there in .github/swarm.yml, and merge it.";
    return [
      wrong(
        "config",
        `\`run.verify.test\` is not set on ${defaultBranch}, so runs must guess how to test their work.`,
        fix,
      ),
    ];
  }
  return [ok("config", "The config is valid.")];
}

function diagnoseLabels({ labels, mode, config }: SetupFacts): Diagnosis[] {
  if (labels instanceof Unreadable) return [unreadable("labels", "the labels", labels)];
  const features = { ...mode, mutualReview: configOrDefaults(config).gate.mutual_review };
  const missing = missingLabels(labels, features).map(({ name }) => name);
  if (missing.length === 0) return [ok("labels", "The labels exist.")];
  return [wrong("labels", `Labels are missing: ${missing.join(", ")}.`, "Run `swarmgate init` with GITHUB_TOKEN set.")];
}
