import { configOrDefaults } from "../../config/config.ts";
import { describeProblem } from "../../text/input-error.ts";
import { missingLabels } from "../labels.ts";
import { Unreadable } from "../settings.ts";
import type { SetupFacts } from "./facts.ts";
import { type Diagnosis, hidden, ok, wrong } from "./finding.ts";
import { appFindings, jobPermissionFindings } from "./permissions.ts";
import { ruleFindings } from "./rules.ts";
import { appKeyFindings, modelKeyFindings } from "./secrets.ts";
import { settingFindings, workflowFindings } from "./workflows.ts";

const EXAMINATIONS = [
  ruleFindings,
  workflowFindings,
  jobPermissionFindings,
  configFindings,
  labelFindings,
  modelKeyFindings,
  appKeyFindings,
  appFindings,
  settingFindings,
];

export function diagnose(facts: SetupFacts): Diagnosis[] {
  return EXAMINATIONS.flatMap((examine) => examine(facts));
}

function configFindings({ config, mode: form, defaultBranch }: SetupFacts): Diagnosis[] {
  if (!config.ok) {
    const fix = "Mend it, check it with `swarmgate validate`, and merge it.";
    return config.problems.map((problem) => wrong("config", describeProblem(problem), fix));
  }
  if (form.agents && config.value.run.verify.test === undefined) {
    const fix = "Write the command that runs your tests there in .github/swarm.yml, and merge it.";
    return [wrong("config", `\`run.verify.test\` is not set on ${defaultBranch}, so no run can start.`, fix)];
  }
  return [ok("config", "The config is valid.")];
}

function labelFindings({ labels, mode: form, config }: SetupFacts): Diagnosis[] {
  if (labels instanceof Unreadable) return [hidden("labels", "the labels", labels)];
  const use = { agents: form.agents, mutualReview: configOrDefaults(config).gate.mutual_review };
  const missing = missingLabels(labels, use).map(({ name }) => name);
  if (missing.length === 0) return [ok("labels", "The labels exist.")];
  return [wrong("labels", `Labels are missing: ${missing.join(", ")}.`, "Run `swarmgate init` with GITHUB_TOKEN set.")];
}
