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
import type { SetupFacts } from "./facts.ts";
import { type Diagnosis, hidden, ok, orOk, wrong } from "./finding.ts";

const ID = "workflows";
const RENEW = "Run `swarmgate init --force`, and merge the result.";

export function workflowFindings(facts: SetupFacts): Diagnosis[] {
  const { mode: form, installed, labels, defaultBranch, disabledWorkflows } = facts;
  const kinds = workflowsOf(form);
  const faults = [
    ...kinds.flatMap((kind) => presence(facts, kind)),
    ...installed.workflows.flatMap((workflow) => wiring(facts, workflow)),
  ];
  if (!form.agents && !(labels instanceof Unreadable) && labels.some((name) => name.toLowerCase() === "swarm")) {
    const message = `The label \`swarm\` starts nothing, as ${workflowPath("run")} is not on ${defaultBranch}.`;
    faults.push(wrong(ID, message, "Run `swarmgate init --agents` and merge the result, or delete the label."));
  }
  if (installed.workflows.length > 0 && disabledWorkflows instanceof Unreadable) {
    faults.push(hidden(ID, "whether the workflows are enabled", disabledWorkflows));
  }
  const found = kinds.length > 0 ? `${kinds.join(", ")} are on ${defaultBranch}` : "none is needed with a server";
  return orOk(faults, ID, `Workflows: ${found}. Agents are ${form.agents ? "on" : "off"}.`);
}

function presence({ installed, defaultBranch }: SetupFacts, kind: WorkflowKind): Diagnosis[] {
  const problems = installed.broken.filter((it) => it.kind === kind).flatMap((it) => it.problems);
  if (problems.length > 0) return problems.map((problem) => wrong(ID, describeProblem(problem), "Mend the file."));
  const paths = installed.workflows.filter((it) => it.kind === kind).map(({ path }) => path);
  if (paths.length > 1) return [wrong(ID, `${paths.join(" and ")} both run.`, "Delete one of them.")];
  if (paths.length === 1) return [];
  const orServer = kind === "gate" ? " If an App's server posts the check, run doctor with APP_ID set." : "";
  const fix = `Run \`swarmgate init\`, and merge the result.${orServer}`;
  return [wrong(ID, `${workflowPath(kind)} is not on ${defaultBranch}.`, fix)];
}

function wiring(facts: SetupFacts, { path, kind, on, jobs }: Workflow): Diagnosis[] {
  const { mode: form, installed, defaultBranch, disabledWorkflows, hasActionCopy } = facts;
  const actions = Object.values(jobs).flatMap(({ steps }) => steps.map(({ uses }) => uses));
  const [signal, sweep] = [workflowOf(installed, "signal"), workflowOf(installed, "sweep")];
  const branches = on.push?.branches;
  const faults = [
    !(disabledWorkflows instanceof Unreadable) &&
      disabledWorkflows.includes(path) &&
      wrong(ID, `${path} is disabled.`, "Enable it in the Actions tab."),
    actions.includes(PLACEHOLDER) && wrong(ID, `${path} still names the Action OWNER/swarmgate.`, RENEW),
    actions.includes(COPIED_ACTION) &&
      !hasActionCopy &&
      wrong(ID, `${path} uses ${ACTION_FOLDER}, which is not whole on ${defaultBranch}.`, RENEW),
    (kind === "gate" || kind === "run") &&
      signal !== undefined &&
      !on.workflow_run?.workflows?.includes(signal.name ?? signal.path) &&
      wrong(ID, `${path} does not listen to ${signal.path} by its name, so pull requests never wake it.`, RENEW),
    kind === "gate" &&
      sweep !== undefined &&
      !on.workflow_run?.workflows?.includes(sweep.name ?? sweep.path) &&
      wrong(ID, `${path} does not listen to ${sweep.path} by its name, so nothing repairs a lost event.`, RENEW),
    kind === "gate" &&
      branches !== undefined &&
      !branches.some((pattern) => pattern !== "" && picomatch.isMatch(defaultBranch, pattern)) &&
      wrong(ID, `${path} ignores pushes to ${defaultBranch}, so it misses changes to the config.`, RENEW),
    kind === "run" &&
      signsInAsApp(jobs.publish) !== (form.check !== "token") &&
      wrong(ID, "The agents' work is not published by the gate's own account, so it needs one more approval.", RENEW),
  ];
  return faults.filter((fault) => fault !== false);
}

export function settingFindings({ mode: form, actions, mayOpenPulls }: SetupFacts): Diagnosis[] {
  if (workflowsOf(form).length === 0) return [];
  const where = "In Settings > Actions > General,";
  const mayRun = (): Diagnosis => {
    if (actions instanceof Unreadable) return hidden("actions", "whether Actions may run", actions);
    if (!actions.enabled) return wrong("actions", "Actions is turned off.", `${where} allow actions.`);
    // The copied Action comes by actions/checkout, and the agents' jobs use more of GitHub's own.
    if (actions.allowed_actions === "local_only" && (form.agents || form.uses === COPIED_ACTION)) {
      return wrong("actions", "Only the owner's own actions may run.", `${where} allow actions created by GitHub.`);
    }
    return ok("actions", "Actions is turned on.");
  };
  const mayOpen = (): Diagnosis => {
    const id = "actions-pull-requests";
    if (mayOpenPulls instanceof Unreadable) return hidden(id, "whether Actions may create pull requests", mayOpenPulls);
    if (mayOpenPulls) return ok(id, "Actions may create pull requests.");
    const fix = `${where} turn on "Allow GitHub Actions to create and approve pull requests".`;
    return wrong(id, "Actions may not create pull requests, so the agents' work cannot arrive.", fix);
  };
  return form.agents && form.check === "token" ? [mayRun(), mayOpen()] : [mayRun()];
}
