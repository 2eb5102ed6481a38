import { readCommit } from "../git/commits.ts";
import { entryAt, type Files } from "../git/trees.ts";
import { ACTIONS_APP, botLogin } from "../model/apps.ts";
import { moveBranch, resolveCommit, tipOf } from "../model/branches.ts";
import { type CheckResult, decidingResult, resultOf } from "../model/checks.ts";
import { isOpen, pullsOf } from "../model/pulls.ts";
import type { Permissions, Remote, RepoState, Role, WebhookEvent } from "../model/state.ts";
import { Actions } from "./actions.ts";
import { type CommitOptions, localCommit } from "./commit.ts";
import { forkOf } from "./create-repo.ts";
import { Issue } from "./issue.ts";
import { mergeQueued } from "./merging.ts";
import { CHECK_NAME, Pull } from "./pull.ts";
import { newThread, openPull, openThread } from "./threads.ts";

/** `from` is the branch or commit to build on: by default the branch's own tip, or its base if it is new. */
type PushOptions = CommitOptions & { branch?: string; from?: string };
export type PullOptions = PushOptions & {
  title?: string;
  body?: string;
  base?: string;
  draft?: boolean;
  fork?: boolean;
  pusher?: string;
};

/** What people do to a repository, and what a test may look up in it. */
export class Repo {
  readonly owner: string;
  readonly name: string;
  readonly fullName: string;
  readonly installationId: number;
  /** The bare repository, which git can clone. */
  readonly gitDir: string;
  readonly actions: Actions;
  readonly #state: RepoState;

  constructor(state: RepoState) {
    this.#state = state;
    this.owner = state.owner.login;
    this.name = state.name;
    this.fullName = state.fullName;
    this.installationId = state.org.installationId;
    this.gitDir = state.git.dir;
    this.actions = new Actions(state);
  }

  tip(branch = "main"): string {
    return tipOf(this.#state, branch);
  }

  /** Takes a workflow's `permissions`, spelt with hyphens or underscores. */
  actionsToken(granted: Permissions): string {
    const { world, org } = this.#state;
    const permissions = Object.fromEntries(
      Object.entries(granted).map(([name, level]) => [name.replaceAll("-", "_"), level]),
    );
    const account = world.accounts.named(botLogin(ACTIONS_APP));
    return world.issueToken({ account, app: ACTIONS_APP, org, repos: [this.#state], permissions });
  }

  userToken(login: string): string {
    const { world } = this.#state;
    return world.issueToken({ account: world.accounts.named(login) });
  }

  setPermission(login: string, role: Role): void {
    this.#state.roles.set(this.#state.world.act(login), role);
  }

  /** A recursive listing of a tree will hold at most this many entries, and say `truncated`. */
  truncateTrees(limit = 1): void {
    this.#state.treeLimit = limit;
  }

  /** No token may read `repository.mergeQueue`. */
  hideMergeQueue(): void {
    this.#state.queueHidden = true;
  }

  /** The queue merges its first `count` entries into `main`. */
  mergeQueued(count: number): void {
    this.#state.world.now++;
    mergeQueued(this.#state, "main", count);
  }

  /** With no files, the branch is put at `from`. */
  push(pusher: string, files: Files | null, { branch = "main", ...options }: PushOptions = {}): string {
    return this.#push(this.#state, branch, "main", pusher, files, options);
  }

  openIssue(author: string, { title = "An issue", body = "" } = {}): Issue {
    const issue = newThread(this.#state, this.#state.world.act(author), title, body);
    openThread(issue);
    return new Issue(issue);
  }

  openPull(author: string, files: Files | null, options: PullOptions = {}): Pull {
    const repo = this.#state;
    const { title = "Update files", body = "", base = "main", draft = false, pusher = author } = options;
    const { branch = `change-${repo.issues.size + 1}` } = options;
    const remote = options.fork ? forkOf(repo, repo.world.accounts.named(author)) : repo;
    if (pullsOf(repo).some((it) => isOpen(it) && it.remote === remote && it.branch === branch && it.base === base)) {
      throw new Error(`A pull request from ${branch} into ${base} is already open`);
    }
    if (files || options.from) this.#push(remote, branch, base, pusher, files, options);
    return new Pull(openPull(repo, repo.world.act(author), { remote, branch, base, draft, title, body }));
  }

  pulls(): Pull[] {
    return pullsOf(this.#state).map((pull) => new Pull(pull));
  }

  branches(): string[] {
    return [...this.#state.branches.keys()];
  }

  /** A file's text on a branch or in a commit. */
  file(path: string, at = "main"): string | undefined {
    const { git } = this.#state;
    const commit = resolveCommit(this.#state, this.#state, at);
    const entry = commit && entryAt(git, readCommit(git, commit).tree, path);
    return entry ? git.read(entry.oid).toString() : undefined;
  }

  /** Drains the events since the last call, and returns those that the App subscribes to, or `all`. */
  takeEvents({ all = false } = {}): WebhookEvent[] {
    const { events, world } = this.#state;
    return events.splice(0).filter(({ name }) => all || world.app.events.includes(name));
  }

  check(sha: string): CheckResult | undefined {
    return decidingResult(this.#state, sha, CHECK_NAME);
  }

  checkHistory(sha: string): CheckResult["state"][] {
    const writes = this.#state.checkWrites.filter((write) => write.sha === sha && write.name === CHECK_NAME);
    return writes.map((write) => resultOf(write).state);
  }

  #push(
    remote: Remote,
    branch: string,
    base: string,
    pusher: string,
    files: Files | null,
    options: PushOptions,
  ): string {
    const repo = this.#state;
    const by = repo.world.act(pusher);
    const from = options.from ?? remote.branches.get(branch) ?? base;
    const start = resolveCommit(repo, repo, from);
    if (!start) throw new Error(`${repo.fullName} has no branch or commit ${from}`);
    const to = files ? localCommit(repo, start, pusher, files, options) : start;
    moveBranch(repo, { remote, branch, to, by });
    return to;
  }
}
