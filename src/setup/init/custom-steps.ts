import { type Document, isMap, isSeq, parseDocument, visit, type YAMLMap } from "yaml";
import { InputError } from "../../text/input-error.ts";
import { AGENTS_ENVIRONMENT } from "../install-mode.ts";
import { mapAt, setOnJob, stepsOf } from "../workflows.ts";
import { oneLine } from "./config-text.ts";
import type { ProjectSetup } from "./learn.ts";

const TOOLCHAIN_MARKER = "YOUR TOOLCHAIN";
/** What a project sets on the agents' job to make its tests run. */
const CUSTOM_JOB_KEYS = ["runs-on", "container", "services", "env", "environment", "defaults", "cache-mode"];

/** Gives the job `run` of swarm-run.yml or swarm-verify.yml the project's services, and its steps in the marked place. */
export function addToolchain(workflow: Document, { steps, services }: ProjectSetup): void {
  const nodes = steps.map(({ step, version, source }, at) => {
    // `false` reads better than `"false"`, and an action sees the same.
    const node = workflow.createNode(step, (_key: unknown, value: unknown) =>
      value === "false" ? false : value,
    ) as YAMLMap;
    const uses = node.get("uses", true);
    if (uses && version) uses.comment = ` ${version}`;
    if (source !== steps[at - 1]?.source) node.commentBefore = ` From ${oneLine(source)}.`;
    return node;
  });
  insert(workflow, markedStep(workflow), nodes);
  if (Object.keys(services.value).length > 0)
    setOnJob(workflow, mapAt(workflow, "jobs", "run"), "services", services.value);
}

/** Carries over what the project added to the job `run` in an earlier version of the workflow at `path`. */
export function keepCustomSteps(workflow: Document, earlierText: string, path: string): void {
  const earlier = parseDocument(earlierText.replace(/\r\n?/g, "\n"));
  // Expand aliases, since their anchors may be in a part of the file that is replaced.
  visit(earlier, { Alias: (_key, alias) => earlier.createNode(alias.resolve(earlier)?.toJS(earlier)) });
  const earlierJob = earlier.getIn(["jobs", "run"]);
  if (!isMap(earlierJob) || !isSeq(earlierJob.get("steps"))) {
    const message = "It has no job `run` with steps, so yours cannot be carried over. Fix it, or delete it.";
    throw new InputError({ file: path, message });
  }
  const job = mapAt(workflow, "jobs", "run");
  // The template names the same environment, in the form that leaves no deployment record.
  if (earlierJob.get("environment") === AGENTS_ENVIRONMENT) earlierJob.delete("environment");
  for (const key of CUSTOM_JOB_KEYS) if (earlierJob.has(key)) setOnJob(workflow, job, key, earlierJob.get(key, true));
  keepPermissions(job, earlierJob);

  const markerLines = new Set(markedStep(workflow).commentBefore?.split("\n"));
  const unmatched = [...stepsOf(job).items];
  let customSteps: YAMLMap[] = [];
  for (const step of stepsOf(earlierJob).items) {
    const index = unmatched.findIndex((it) => identityOf(it) === identityOf(step));
    const [templateStep] = index < 0 ? [] : unmatched.splice(index, 1);
    if (templateStep) {
      insert(workflow, templateStep, customSteps);
      customSteps = [];
      keepCustomSettings(templateStep, step);
    } else {
      const comment = step.commentBefore?.split("\n").filter((line) => line !== "" && !markerLines.has(line));
      step.commentBefore = comment?.join("\n") || undefined;
      customSteps.push(step);
    }
  }
  stepsOf(job).items.push(...customSteps);
}

/**
 * Keeps the permissions that the project added, such as `id-token: write` to sign in to a cloud. No other right to write
 * is kept, since the job that runs untrusted code must not change anything on GitHub.
 */
function keepPermissions(job: YAMLMap, earlierJob: YAMLMap): void {
  const earlier = earlierJob.get("permissions");
  for (const [name, level] of Object.entries(isMap(earlier) ? earlier.toJSON() : {})) {
    const isHarmless = level === "read" || (name === "id-token" && level === "write");
    if (isHarmless && !job.hasIn(["permissions", name])) job.setIn(["permissions", name], level);
  }
}

/** Identifies a template step across Swarmgate's versions, whichever commit its action is pinned to. */
function identityOf(step: YAMLMap): string {
  const action = `${String(step.get("uses")).split("@")[0]} ${step.getIn(["with", "path"])}`;
  return String(step.get("id") ?? step.get("name") ?? (step.has("uses") ? action : step.get("run")));
}

/** Keeps what the user added to a template step, such as a cloud's credentials, or `submodules` on the checkout. */
function keepCustomSettings(templateStep: YAMLMap, earlier: YAMLMap): void {
  for (const key of ["env", "with"]) {
    const [now, before] = [templateStep.get(key), earlier.get(key)];
    if (!isMap(before)) continue;
    if (!isMap(now)) templateStep.set(key, before);
    // The model's key may be stored under another name.
    else
      for (const pair of before.items) if (!now.has(pair.key) || /secrets\./.test(`${pair.value}`)) now.add(pair, true);
  }
  if (earlier.getIn(["with", "job"]) === "verify-run" && earlier.hasIn(["with", "minutes"]))
    templateStep.setIn(["with", "minutes"], earlier.getIn(["with", "minutes"]));
}

function markedStep(workflow: Document): YAMLMap {
  const step = stepsOf(mapAt(workflow, "jobs", "run")).items.find((it) => it.commentBefore?.includes(TOOLCHAIN_MARKER));
  if (!step) throw new Error(`The template has no place marked ${TOOLCHAIN_MARKER}.`);
  return step;
}

function insert(workflow: Document, next: YAMLMap, steps: readonly YAMLMap[]): void {
  const [first] = steps;
  if (!first) return;
  if (next.commentBefore?.includes(TOOLCHAIN_MARKER)) {
    // The marker comment's last line closes the toolchain section, so the steps go above that line.
    const lines = next.commentBefore.trimEnd().split("\n");
    next.commentBefore = `${lines.pop()}\n`;
    next.spaceBefore = false;
    first.commentBefore = [...lines, first.commentBefore ?? []].flat().join("\n");
    first.spaceBefore = true;
  }
  const { items } = stepsOf(mapAt(workflow, "jobs", "run"));
  items.splice(items.indexOf(next), 0, ...steps);
}
