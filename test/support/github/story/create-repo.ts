import { join } from "node:path";
import { GitStore } from "../git/git-store.ts";
import type { Files } from "../git/trees.ts";
import type { Account } from "../model/accounts.ts";
import { moveBranch } from "../model/branches.ts";
import { settingsOf } from "../model/settings.ts";
import type { Org, Permissions, Remote, RepoState, Role } from "../model/state.ts";
import type { World } from "../model/world.ts";
import { localCommit } from "./commit.ts";

export type RepoOptions = {
  files?: Files;
  collaborators?: Record<string, Role>;
  teams?: Record<string, string[]>;
  /** The slugs of each team's child teams, by the team's slug. */
  childTeams?: Record<string, string[]>;
  /** All that the installation was granted, in place of what app.yml asks for. */
  appPermissions?: Permissions;
  /** Another repository's owner, to share its organisation and installation. */
  owner?: string;
  name?: string;
  /** Private by default, since anyone may read a public one and a missing permission would go unnoticed. */
  isPublic?: boolean;
  /** Off, as in a new repository. */
  actionsMayOpenPulls?: boolean;
};

export function createRepo(world: World, options: RepoOptions): RepoState {
  const { files = { "README.md": "# Widgets\n" }, collaborators = {}, name = "widgets", isPublic = false } = options;
  const org = setUpOrg(world, options);
  const remote = newRemote(world, org.account, name);
  const repo: RepoState = {
    ...remote,
    world,
    org,
    git: new GitStore(join(world.dir, `${remote.id}.git`)),
    isPublic,
    forks: [],
    roles: new Map(Object.entries(collaborators).map(([login, role]) => [world.accounts.named(login), role])),
    issues: new Map(),
    webCommits: new Set(),
    statuses: [],
    checkRuns: [],
    checkWrites: [],
    queues: new Map(),
    events: [],
    treeLimit: 100_000,
    runs: [],
    artifacts: [],
  };
  settingsOf(repo).mayOpenPulls = options.actionsMayOpenPulls ?? false;
  const by = world.act("founder");
  const to = localCommit(repo, undefined, by.login, files, { message: `Start ${repo.fullName}` });
  moveBranch(repo, { remote: repo, branch: "main", to, by });
  repo.events = [];
  world.repos.push(repo);
  return repo;
}

export function forkOf(repo: RepoState, owner: Account): Remote {
  const known = repo.forks.find((fork) => fork.owner === owner);
  if (known) return known;
  // The same people fork in every test, and one owner cannot have two repositories of one name.
  const fork = newRemote(repo.world, owner, `${repo.name}-${repo.id}`);
  repo.forks.push(fork);
  return fork;
}

function newRemote(world: World, owner: Account, name: string): Remote {
  const fullName = `${owner.login}/${name}`;
  return { id: world.nextId(), owner, name, fullName, branches: new Map(), activity: [], activityHidden: false };
}

function setUpOrg(world: World, options: RepoOptions): Org {
  const { owner = `acme-${world.orgs.size + 1}`, teams = {}, childTeams = {}, appPermissions } = options;
  const org = world.orgs.get(owner.toLowerCase()) ?? {
    account: world.accounts.named(owner, "Organization"),
    installationId: world.nextId(),
    appPermissions: world.app.permissions,
    teams: new Map(),
  };
  if (appPermissions) org.appPermissions = appPermissions;
  for (const [slug, logins] of Object.entries(teams)) {
    const members = logins.map((login) => world.accounts.named(login));
    org.teams.set(slug, { members, children: childTeams[slug] ?? [] });
  }
  world.orgs.set(owner.toLowerCase(), org);
  return org;
}
