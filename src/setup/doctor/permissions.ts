import { workflowOf } from "../installed.ts";
import { type Diagnosis, ok, orOk, unknown, wrong } from "./diagnosis.ts";
import type { Permissions, SetupFacts } from "./facts.ts";

const LEVELS = ["read", "write", "admin"];
/** The App's manifest asks for write access to these only to publish the agents' work. */
const WITHOUT_AGENTS: Permissions = { contents: "read", issues: "read" };

/** `granted` may be a workflow's `read-all` or `write-all`. */
function missingPermissions(granted: Permissions | string, wanted: Permissions): string[] {
  const level = (name: string): string =>
    typeof granted === "string" ? granted.replace("-all", "") : (granted[name] ?? "");
  return Object.entries(wanted)
    .filter(([name, needed]) => LEVELS.indexOf(level(name)) < LEVELS.indexOf(needed))
    .map(([name, needed]) => `\`${name}: ${needed}\``);
}

export function diagnoseJobPermissions({ installed, expected }: SetupFacts): Diagnosis[] {
  const jobs = expected.installed.workflows.flatMap(({ kind, jobs }) => {
    const workflow = workflowOf(installed, kind);
    if (!workflow) return [];
    return Object.entries(jobs).flatMap(([name, { permissions }]) =>
      typeof permissions === "object" ? [{ workflow, name, wanted: permissions }] : [],
    );
  });
  const problems = jobs.flatMap(({ workflow, name, wanted }) => {
    const job = workflow.jobs[name];
    if (!job) {
      return wrong("permissions", `${workflow.path} has no job \`${name}\`.`, "Run `swarmgate init --force`.");
    }
    const missing = missingPermissions(job.permissions ?? workflow.permissions ?? {}, wanted).join(", ");
    if (missing === "") return [];
    return wrong(
      "permissions",
      `The job \`${name}\` lacks ${missing}.`,
      `Add that to its permissions in ${workflow.path}.`,
    );
  });
  return jobs.length === 0 ? [] : orOk(problems, "permissions", "Each job has the permissions that it needs.");
}

export function diagnoseApp({ mode, appId, installation, expected: { app } }: SetupFacts): Diagnosis[] {
  if (mode.check === "token") return [];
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
  const events = mode.check === "server" ? app.default_events.filter((it) => mode.agents || it !== "issues") : [];
  const missing = [
    ...missingPermissions(installation.permissions, {
      ...app.default_permissions,
      ...(mode.agents ? {} : WITHOUT_AGENTS),
    }),
    ...events.filter((event) => !installation.events.includes(event)).map((event) => `the event \`${event}\``),
  ];
  if (missing.length === 0) return [ok("app", `The App ${appId} is installed, with the permissions that it needs.`)];
  const fix = "Add that in the App's settings, then accept it on the installation's page.";
  return [wrong("app", `The App lacks ${missing.join(", ")}.`, fix)];
}
