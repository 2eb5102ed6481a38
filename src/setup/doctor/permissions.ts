import { workflowOf } from "../installed.ts";
import type { Permissions, SetupFacts } from "./facts.ts";
import { type Diagnosis, ok, orOk, unknown, wrong } from "./finding.ts";

const LEVELS = ["read", "write", "admin"];
/** The manifest asks to write these only for the agents' sake. */
const WITHOUT_AGENTS: Permissions = { contents: "read", issues: "read" };

/** `held` may be a workflow's `read-all` or `write-all`. */
function lacking(held: Permissions | string, wanted: Permissions): string[] {
  const level = (name: string): string => (typeof held === "string" ? held.replace("-all", "") : (held[name] ?? ""));
  return Object.entries(wanted)
    .filter(([name, needed]) => LEVELS.indexOf(level(name)) < LEVELS.indexOf(needed))
    .map(([name, needed]) => `\`${name}: ${needed}\``);
}

export function jobPermissionFindings({ installed, expected }: SetupFacts): Diagnosis[] {
  const jobs = expected.installed.workflows.flatMap(({ kind, jobs }) => {
    const workflow = workflowOf(installed, kind);
    if (!workflow) return [];
    return Object.entries(jobs).flatMap(([name, { permissions }]) =>
      typeof permissions === "object" ? [{ workflow, name, wanted: permissions }] : [],
    );
  });
  const faults = jobs.flatMap(({ workflow, name, wanted }) => {
    const job = workflow.jobs[name];
    if (!job) {
      return wrong("permissions", `${workflow.path} has no job \`${name}\`.`, "Run `swarmgate init --force`.");
    }
    const missing = lacking(job.permissions ?? workflow.permissions ?? {}, wanted).join(", ");
    if (missing === "") return [];
    return wrong(
      "permissions",
      `The job \`${name}\` lacks ${missing}.`,
      `Add that to its permissions in ${workflow.path}.`,
    );
  });
  return jobs.length === 0 ? [] : orOk(faults, "permissions", "Each job has the permissions that it needs.");
}

export function appFindings({ mode: form, appId, installation, expected: { app } }: SetupFacts): Diagnosis[] {
  if (form.check === "token") return [];
  if (installation === "no-key") {
    const fix = `Run this again with ${appId === undefined ? "APP_ID and " : ""}PRIVATE_KEY="$(cat KEY.pem)".`;
    return [unknown("app", "Only the App's key shows whether it is installed, and with which permissions.", fix)];
  }
  if (installation === "refused") {
    return [
      wrong("app", `PRIVATE_KEY is not a key of the App ${appId}.`, "Compare both with the App's settings page."),
    ];
  }
  if (installation === "absent" || installation.suspended) {
    const message = `The App ${appId} is ${installation === "absent" ? "not installed" : "suspended"} here.`;
    return [wrong("app", message, "Open Install App on its settings page.")];
  }
  const events = form.check === "server" ? app.default_events.filter((it) => form.agents || it !== "issues") : [];
  const missing = [
    ...lacking(installation.permissions, { ...app.default_permissions, ...(form.agents ? {} : WITHOUT_AGENTS) }),
    ...events.filter((event) => !installation.events.includes(event)).map((event) => `the event \`${event}\``),
  ];
  if (missing.length === 0) return [ok("app", `The App ${appId} is installed, with the permissions that it needs.`)];
  const fix = "Add that in the App's settings, then accept it on the installation's page.";
  return [wrong("app", `The App lacks ${missing.join(", ")}.`, fix)];
}
