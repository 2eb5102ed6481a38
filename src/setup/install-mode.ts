/** Who posts the check: a workflow with GITHUB_TOKEN, a workflow with an App's key, or an App's server. */
export type CheckSource = "token" | "app" | "server";

/** One way to install Swarmgate. */
export interface InstallMode {
  readonly check: CheckSource;
  readonly agents: boolean;
  /** Whether the workflow for `swarm:verify` is installed. */
  readonly verify: boolean;
  /** `OWNER/REPO@REF`, or `COPIED_ACTION`. */
  readonly uses: string;
}

export const WORKFLOW_KINDS = ["signal", "gate", "sweep", "run", "answer", "verify"] as const;

export type WorkflowKind = (typeof WORKFLOW_KINDS)[number];

export const WORKFLOW_FOLDER = ".github/workflows";
export const ACTION_FOLDER = ".github/swarm/action";
export const COPIED_ACTION = `./${ACTION_FOLDER}`;
/**
 * Where in `ACTION_FOLDER` the bundle, personas and recipes lie. Linters, formatters and test runners skip a folder of
 * this name without being told.
 */
export const PACKAGE_FOLDER = "node_modules/swarmgate";
/** The bundle, within that. `.mjs` is a module whatever the repository's package.json says. */
export const BUNDLE = "bundle/action.mjs";
/** How the templates name the Action. */
export const PLACEHOLDER = `OWNER/swarmgate@${"0".repeat(40)}`;

/** The GitHub environment that holds the App's ID and key. */
export const ENVIRONMENT = "swarmgate";
/** The GitHub environment that holds the model's key. */
export const AGENTS_ENVIRONMENT = "swarm-agents";
export const APP_ID_VARIABLE = "SWARMGATE_APP_ID";
export const APP_KEY_SECRET = "SWARMGATE_PRIVATE_KEY";
/** Every workflow's GITHUB_TOKEN belongs to this one App. */
export const ACTIONS_APP_ID = 15368;

export function workflowPath(kind: WorkflowKind): string {
  return `${WORKFLOW_FOLDER}/swarm-${kind}.yml`;
}

export function workflowsOf({ check, agents, verify }: InstallMode): WorkflowKind[] {
  const kinds: WorkflowKind[] = [];
  if (check !== "server") kinds.push("gate", "sweep");
  if (agents) kinds.push("run");
  if (agents && check !== "server") kinds.push("answer");
  if (verify) kinds.push("verify");
  // The relay, swarm-signal.yml, only triggers other workflows, so it is useless alone.
  return kinds.length > 0 ? ["signal", ...kinds] : [];
}

/** Whether a workflow signs in with the App's key. */
export function holdsAppKey({ check, agents }: InstallMode): boolean {
  return check === "app" || (check === "server" && agents);
}
