import { type Document, isMap, isScalar, isSeq, parseDocument, type YAMLMap, type YAMLSeq } from "yaml";
import {
  ACTION_FOLDER,
  APP_ID_VARIABLE,
  APP_KEY_SECRET,
  COPIED_ACTION,
  ENVIRONMENT,
  type InstallMode,
  PLACEHOLDER,
  type WorkflowKind,
} from "./install-mode.ts";
import type { Shipped } from "./shipped.ts";

const CHECKOUT = "actions/checkout@";

/** A workflow template, adapted to an install mode. */
export function workflowFor(kind: WorkflowKind, mode: InstallMode, shipped: Shipped, defaultBranch?: string): Document {
  const template = kind === "gate" && mode.check === "app" ? "gate-app" : kind;
  const document = parseDocument(shipped(`workflows/swarm-${template}.yml`));

  if (kind === "gate" && defaultBranch !== undefined) {
    // The job's condition already skips other pushes; this keeps them out of the list of runs.
    const pattern = defaultBranch.replace(/[+!]/g, "\\$&");
    document.setIn(["on", "push", "branches"], document.createNode([pattern], { flow: true }));
  }
  if (kind === "gate" && mode.check === "token" && mode.agents) {
    const write = document.createNode("write");
    write.comment = " to record outcomes on the branch swarmgate/outcomes";
    document.setIn(["jobs", "judge", "permissions", "contents"], write);
  }
  if (kind === "run" && mode.check !== "token") publishAsApp(document);

  for (const { value: job } of mapAt(document, "jobs").items) {
    if (!isMap(job)) continue;
    const step = stepsOf(job).items.find((it) => it.get("uses") === PLACEHOLDER);
    step?.set("uses", mode.uses);
    if (step && mode.uses === COPIED_ACTION) checkOutAction(document, job, shipped);
  }
  return document;
}

export function workflowText(document: Document): string {
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export function mapAt(document: Document, ...path: string[]): YAMLMap {
  const node = document.getIn(path);
  if (!isMap(node)) throw new Error(`The workflow has no ${path.join(".")}.`);
  return node;
}

export function stepsOf(job: YAMLMap): YAMLSeq<YAMLMap> {
  const steps = job.get("steps");
  if (!isSeq<YAMLMap>(steps)) throw new Error("The job has no steps.");
  return steps;
}

/** Sets a key of a job. A new one goes above the steps, where people look for it. */
export function setOnJob(document: Document, job: YAMLMap, key: string, value: unknown): void {
  const steps = job.items.findIndex((pair) => isScalar(pair.key) && pair.key.value === "steps");
  if (job.has(key)) job.set(key, document.createNode(value));
  else job.items.splice(steps, 0, document.createPair(key, value));
}

/** The gate trusts a swarm's pull request only if the gate's own account opened it, so the App has to publish. */
function publishAsApp(document: Document): void {
  const job = mapAt(document, "jobs", "publish");
  setOnJob(document, job, "permissions", {});
  setOnJob(document, job, "environment", { name: ENVIRONMENT, deployment: false });
  const step = stepsOf(job).items.find((it) => it.get("uses") === PLACEHOLDER);
  step?.setIn(["with", "app-id"], `\${{ vars.${APP_ID_VARIABLE} }}`);
  step?.setIn(["with", "private-key"], `\${{ secrets.${APP_KEY_SECRET} }}`);
}

function checkOutAction(document: Document, job: YAMLMap, shipped: Shipped): void {
  const isCheckout = (step: YAMLMap): boolean => String(step.get("uses")).startsWith(CHECKOUT);
  // The agents' job has the whole default branch already, and a sparse checkout would take that away.
  if (stepsOf(job).items.some(isCheckout)) return;

  const run = mapAt(parseDocument(shipped("workflows/swarm-run.yml")), "jobs", "run");
  const step = document.createNode({
    name: "Get the Action from the default branch",
    uses: stepsOf(run).items.find(isCheckout)?.get("uses", true),
    with: {
      ref: `\${{ github.event.repository.default_branch }}`,
      "sparse-checkout": ACTION_FOLDER,
      "persist-credentials": false,
    },
  });
  stepsOf(job).items.unshift(step);
  if (!job.has("permissions")) setOnJob(document, job, "permissions", {});
  if (!job.hasIn(["permissions", "contents"])) job.setIn(["permissions", "contents"], "read");
}
