import picomatch from "picomatch";
import { describeProblem } from "../../text/input-error.ts";
import {
  ACTION_FOLDER,
  COPIED_ACTION,
  PLACEHOLDER,
  type WorkflowKind,
  workflowPath,
  workflowsOf,
} from "../install-mode.ts";
import { signsInAsApp, type Workflow, workflowOf } from "../installed.ts";
import { Unreadable } from "../settings.ts";
import { type Diagnosis, ok, orOk, unreadable, wrong } from "./diagnosis.ts";
import type { SetupFacts } from "./facts.ts";

const ID = "workflows";
const REINSTALL_HINT = "Run `swarmgate init --force`, and merge the result.";

export function diagnoseWorkflows(facts: SetupFacts): Diagnosis[] {
  const { mode, installed, labels, defaultBranch, disabledWorkflows } = facts;
  // Without swarm-answer.yml, comments are still answered, only later.
  const kinds = workflowsOf(mode).filter((kind) => kind !== "answer" || workflowOf(installed, kind));
  const problems = [
    ...kinds.flatMap((kind) => missingWorkflowProblems(facts, kind)),
    ...installed.workflows.flatMap((workflow) => workflowProblems(facts, workflow)),
  ];
  if (!mode.agents && !(labels instanceof Unreadable) && labels.some((name) => name.toLowerCase() === "swarm")) {
    const message = `The label \`swarm\` starts nothing, as ${workflowPath("run")} is not on ${defaultBranch}.`;
    problems.push(wrong(ID, message, "Run `swarmgate init --agents` and merge the result, or delete the label."));
  }
  if (!mode.verify && facts.config.ok && facts.config.value.verify_pulls) {
    const message = `\`verify_pulls\` is on, but ${workflowPath("verify")} is not on ${defaultBranch}, so nothing is verified.`;
    problems.push(wrong(ID, message, "Run `swarmgate init --verify`, and merge the result."));
  }
  if (installed.workflows.length > 0 && disabledWorkflows instanceof Unreadable) {
    problems.push(unreadable(ID, "whether the workflows are enabled", disabledWorkflows));
  }
  const found = kinds.length > 0 ? `${kinds.join(", ")} are on ${defaultBranch}` : "none is needed with a server";
  return orOk(problems, ID, `Workflows: ${found}. Agents are ${mode.agents ? "on" : "off"}.`);
}

function missingWorkflowProblems({ installed, defaultBranch }: SetupFacts, kind: WorkflowKind): Diagnosis[] {
  const problems = installed.broken.filter((it) => it.kind === kind).flatMap((it) => it.problems);
  if (problems.length > 0) return problems.map((problem) => wrong(ID, describeProblem(problem), "Fix the file."));
  const paths = installed.workflows.filter((it) => it.kind === kind).map(({ path }) => path);
  if (paths.length > 1) return [wrong(ID, `${paths.join(" and ")} both run.`, "Delete one of them.")];
  if (paths.length === 1) return [];
  const orServer = kind === "gate" ? " If an App's server posts the check, run doctor with APP_ID set." : "";
  const fix = `Run \`swarmgate init\`, and merge the result.${orServer}`;
  return [wrong(ID, `${workflowPath(kind)} is not on ${defaultBranch}.`, fix)];
}

function workflowProblems(facts: SetupFacts, { path, kind, on, jobs }: Workflow): Diagnosis[] {
  const { mode, installed, defaultBranch, disabledWorkflows, hasActionCopy } = facts;
  const actions = Object.values(jobs).flatMap(({ steps }) => steps.map(({ uses }) => uses));
  const [signal, sweep] = [workflowOf(installed, "signal"), workflowOf(installed, "sweep")];
  const branches = on.push?.branches;
  const problems = [
    !(disabledWorkflows instanceof Unreadable) &&
      disabledWorkflows.includes(path) &&
      wrong(ID, `${path} is disabled.`, "Enable it in the Actions tab."),
    actions.includes(PLACEHOLDER) && wrong(ID, `${path} still names the Action OWNER/swarmgate.`, REINSTALL_HINT),
    actions.includes(COPIED_ACTION) &&
      !hasActionCopy &&
      wrong(ID, `${path} uses ${ACTION_FOLDER}, which is incomplete on ${defaultBranch}.`, REINSTALL_HINT),
    (kind === "gate" || kind === "run" || kind === "verify") &&
      signal !== undefined &&
      !on.workflow_run?.workflows?.includes(signal.name ?? signal.path) &&
      wrong(
        ID,
        `${path} does not listen to ${signal.path} by its name, so pull requests never trigger it.`,
        REINSTALL_HINT,
      ),
    kind === "gate" &&
      sweep !== undefined &&
      !on.workflow_run?.workflows?.includes(sweep.name ?? sweep.path) &&
      wrong(
        ID,
        `${path} does not listen to ${sweep.path} by its name, so nothing repairs a lost event.`,
        REINSTALL_HINT,
      ),
    kind === "gate" &&
      branches !== undefined &&
      !branches.some((pattern) => pattern !== "" && picomatch.isMatch(defaultBranch, pattern)) &&
      wrong(ID, `${path} ignores pushes to ${defaultBranch}, so it misses changes to the config.`, REINSTALL_HINT),
    kind === "run" &&
      signsInAsApp(jobs.publish) !== (mode.check !== "token") &&
      wrong(
        ID,
        "The agents' work is not published by the gate's own account, so it needs one more approval.",
        REINSTALL_HINT,
      ),
  ];
  return problems.filter((problem) => problem !== false);
}

export function diagnoseActionsSettings({ mode, actions, mayOpenPulls }: SetupFacts): Diagnosis[] {
  if (workflowsOf(mode).length === 0) return [];
  const where = "In Settings > Actions > General,";
  const mayRun = (): Diagnosis => {
    if (actions instanceof Unreadable) return unreadable("actions", "whether Actions may run", actions);
    if (!actions.enabled) return wrong("actions", "Actions is turned off.", `${where} allow actions.`);
    // The copied Action is fetched with actions/checkout, and the agents' jobs use other actions of GitHub's.
    if (actions.allowed_actions === "local_only" && (mode.agents || mode.verify || mode.uses === COPIED_ACTION)) {
      return wrong("actions", "Only the owner's own actions may run.", `${where} allow actions created by GitHub.`);
    }
    return ok("actions", "Actions is turned on.");
  };
  const mayOpen = (): Diagnosis => {
    const id = "actions-pull-requests";
    if (mayOpenPulls instanceof Unreadable)
      return unreadable(id, "whether Actions may create pull requests", mayOpenPulls);
    if (mayOpenPulls) return ok(id, "Actions may create pull requests.");
    const fix = `${where} turn on "Allow GitHub Actions to create and approve pull requests".`;
    return wrong(id, "Actions may not create pull requests, so the agents' work cannot arrive.", fix);
  };
  return mode.agents && mode.check === "token" ? [mayRun(), mayOpen()] : [mayRun()];
}
