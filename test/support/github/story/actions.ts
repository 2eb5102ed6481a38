import { ACTIONS_APP } from "../model/apps.ts";
import { addArtifact } from "../model/artifacts.ts";
import { tipOf } from "../model/branches.ts";
import type { Annotation, Artifact, RepoState } from "../model/state.ts";
import { forkOf } from "./create-repo.ts";

/** `fork` is the login of the fork's owner. */
type RunOptions = { event?: string; branch?: string; fork?: string };

/** A repository's Actions tab. */
export class Actions {
  readonly #repo: RepoState;

  constructor(repo: RepoState) {
    this.#repo = repo;
  }

  /** Records a run of a file in .github/workflows, and returns its id. Nothing is executed. */
  startRun(file: string, { event = "issues", branch = "main", fork }: RunOptions = {}): number {
    const repo = this.#repo;
    const { world } = repo;
    const remote = fork ? forkOf(repo, world.accounts.named(fork)) : repo;
    const sha = remote.branches.get(branch) ?? tipOf(repo, "main");
    const id = world.nextId();
    repo.runs.push({ id, path: `.github/workflows/${file}`, event, remote, branch, sha, at: ++world.now });
    return id;
  }

  /** Records a failed job on a commit. As on GitHub, each line of its log starts with the time. */
  failJob(
    sha: string,
    name: string,
    lines: string[],
    { annotations = [] as Annotation[], expired = false } = {},
  ): void {
    const { world, checkRuns } = this.#repo;
    const at = ++world.now;
    const stamp = new Date(at * 1000).toISOString().replace("Z", "0000Z");
    const log = { text: `\uFEFF${lines.map((line) => `${stamp} ${line}\n`).join("")}`, expired };
    const unset = { title: null, summary: null, text: null, externalId: null, detailsUrl: null };
    const result = { status: "completed", conclusion: "failure", startedAt: at, completedAt: at };
    checkRuns.push({ id: world.nextId(), sha, name, app: ACTIONS_APP, ...unset, ...result, annotations, log });
  }

  upload(runId: number, name: string, files: Artifact["files"]): number {
    return addArtifact(this.#repo, runId, name, files).id;
  }

  /** Oldest first. */
  artifacts(): Artifact[] {
    return [...this.#repo.artifacts];
  }

  expireArtifacts(): void {
    for (const artifact of this.#repo.artifacts) artifact.expired = true;
  }
}
