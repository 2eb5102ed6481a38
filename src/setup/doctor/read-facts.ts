import * as z from "zod";
import { connectAsApp } from "../../github/app-token.ts";
import { appCredentials } from "../../github/credentials.ts";
import { filesAt } from "../../github/files.ts";
import { readReply } from "../../github/replies.ts";
import type { Repo } from "../../github/repo.ts";
import { GitHubError } from "../../github/retry.ts";
import { loadProject } from "../../project/project.ts";
import { parseYaml } from "../../text/yaml.ts";
import {
  ACTION_FOLDER,
  BUNDLE,
  COPIED_ACTION,
  type InstallMode,
  PACKAGE_FOLDER,
  WORKFLOW_FOLDER,
  workflowPath,
  workflowsOf,
} from "../install-mode.ts";
import { installedIn, installModeOf, workflowOf } from "../installed.ts";
import type { Variables } from "../origin.ts";
import { readBranch } from "../protection.ts";
import * as settings from "../settings.ts";
import { shipped } from "../shipped.ts";
import { workflowFor, workflowText } from "../workflows.ts";
import type { Installation, SetupFacts } from "./facts.ts";
import { readGreenPulls } from "./green-pulls.ts";
import { readRecordBranches } from "./record-branches.ts";

const ACTION_MANIFEST = `${ACTION_FOLDER}/action.yml`;
/** Version 0.1.0 put the bundle directly into the Action's folder. */
const BUNDLE_PATHS = [`${ACTION_FOLDER}/${PACKAGE_FOLDER}/${BUNDLE}`, `${ACTION_FOLDER}/${BUNDLE}`];
const permissions = z.record(z.string(), z.string());

export async function readFacts(repo: Repo, env: Variables): Promise<SetupFacts> {
  const { orUnreadable } = settings;
  const info = await settings.readRepoInfo(repo);
  const branch = await readBranch(repo, info.defaultBranch);
  const read = filesAt(repo, branch.tip);
  const [files, project, environment, disabledWorkflows, labels, actions, mayOpenPulls] = await Promise.all([
    read([WORKFLOW_FOLDER, ACTION_MANIFEST, ...BUNDLE_PATHS]),
    loadProject(read),
    orUnreadable(settings.readEnvironment(repo)),
    orUnreadable(settings.readDisabledWorkflows(repo)),
    orUnreadable(settings.readLabels(repo)),
    orUnreadable(settings.readActionsPolicy(repo)),
    orUnreadable(settings.readMayOpenPulls(repo)),
  ]);
  const installed = installedIn(files);
  // An App that runs on a server has no workflow file, so only APP_ID shows that there is one.
  const {
    check = env.APP_ID?.trim() ? "server" : "token",
    agents = false,
    verify = false,
    uses = COPIED_ACTION,
  } = installModeOf(installed);
  const mode = { check, agents, verify, uses };

  const scopes = settings.scopesToSearch(info, environment);
  const secretsIn = (scope: settings.Scope) => (scopes.includes(scope) ? settings.readSecretNames(repo, scope) : []);
  const agentsEnvironment = workflowOf(installed, "run")?.jobs.run?.environment;
  const [forAgents, inEnvironment, repository, organisation, appIdVariable] = await Promise.all([
    agentsEnvironment === undefined ? [] : settings.readSecretNamesIn(repo, agentsEnvironment),
    secretsIn("environment"),
    secretsIn("repository"),
    secretsIn("organisation"),
    check === "token" ? null : settings.readAppIdVariable(repo, scopes),
  ]);
  const appId = settings.firstValidAppId(appIdVariable, env.APP_ID);
  const roles = [...project.roster.recipes.values()].flatMap((recipe) => recipe.roles);
  return {
    ...{ defaultBranch: info.defaultBranch, branch, mode, config: project.config, installed, disabledWorkflows },
    ...{ labels, environment, appIdVariable, appId, actions, mayOpenPulls },
    archived: info.archived,
    recordBranches: agents ? await orUnreadable(readRecordBranches(repo)) : [],
    greenPulls: await orUnreadable(readGreenPulls(repo, info.defaultBranch, check)),
    profiles: [...new Set(roles.map((role) => role.model_profile))],
    hasActionCopy: files.has(ACTION_MANIFEST) && BUNDLE_PATHS.some((path) => files.has(path)),
    secrets: { agents: forAgents, environment: inEnvironment, repository, organisation },
    installation: check === "token" ? "no-key" : await readInstallation(repo, appId, env),
    expected: expectedSetup(mode),
  };
}

/** The workflows that `init` would write in this install mode, and the permissions and events that app.yml asks for. */
function expectedSetup(mode: InstallMode): SetupFacts["expected"] {
  const texts = workflowsOf(mode).map(
    (kind) => [workflowPath(kind), workflowText(workflowFor(kind, mode, shipped))] as const,
  );
  const manifest = z.object({ default_permissions: permissions, default_events: z.array(z.string()) });
  return { installed: installedIn(new Map(texts)), app: parseYaml("app.yml", shipped("app.yml"), manifest) };
}

/** GitHub tells only the App itself what it was granted in a repository. */
async function readInstallation(repo: Repo, appId: number | undefined, env: Variables): Promise<Installation> {
  if (appId === undefined || !env.PRIVATE_KEY?.trim()) return "no-key";
  const credentials = appCredentials(["APP_ID", String(appId)], ["PRIVATE_KEY", env.PRIVATE_KEY]);
  const schema = z
    .object({ permissions, events: z.array(z.string()), suspended_at: z.string().nullish() })
    .transform(({ suspended_at, ...granted }) => ({ ...granted, suspended: Boolean(suspended_at) }));
  const octokit = await connectAsApp(credentials, env.GITHUB_API_URL);
  try {
    return await readReply(octokit.rest.apps.getRepoInstallation, repo.params, schema);
  } catch (error) {
    if (error instanceof GitHubError && error.status === 401) return "refused";
    if (error instanceof GitHubError && error.status === 404) return "absent";
    throw error;
  }
}
