import { configSchema } from "../../../src/config/schema.ts";
import type { Push } from "../../../src/gate/facts.ts";
import { creditsOf, type Edit, edited, type Files, Git } from "./git.ts";
import { admin, alice, bob, carol, dave, erin, machine, reader, swarm } from "./people.ts";
import { type OpenOptions, PullRequest } from "./pull-request.ts";
import { Thread } from "./thread.ts";

export const HOUR = 3_600_000;

/** A repository on GitHub, in memory. */
export class World {
  readonly git = new Git(() => this.now);
  /** Each branch's pushes, oldest first. */
  readonly logs = new Map<string, Push[]>();
  readonly threads = new Map<number, Thread>();
  readonly writers = new Set([admin, alice, bob, carol, dave, erin, machine]);
  readonly admins = new Set([admin]);
  readonly teams: Record<string, string[]> = {};
  /** What the token cannot see. */
  readonly hidden = {
    headLog: false,
    baseLog: false,
    firstReport: false,
    trees: false,
    paths: false,
    writers: false,
    commits: 0,
  };
  config;
  organisationGate = null;
  codeowners: string | undefined;
  pageSize = 100;
  now = Date.UTC(2026, 0, 1);
  step = 0;
  /** Seconds between one step and the next. */
  secondsPerStep = () => 60;

  constructor(gate = {}, files: Files = { "README.md": "Hello\n" }) {
    this.config = { ok: true, value: configSchema.parse({ gate: { machine_users: [machine], ...gate } }) };
    this.move(admin, "main", this.git.commit([], files, creditsOf(admin)));
  }

  tick() {
    this.step++;
    this.wait(this.secondsPerStep() * 1000);
    return this.now;
  }

  wait(milliseconds) {
    this.now += milliseconds;
  }

  /** Runs the steps in the same second as the previous step, so that timestamps cannot order them. */
  inSameSecond(steps) {
    const { secondsPerStep } = this;
    this.secondsPerStep = () => 0;
    steps();
    this.secondsPerStep = secondsPerStep;
  }

  tip(branch): string {
    return this.logs.get(branch)?.at(-1)?.after as string;
  }

  move(by, branch, after: string | null) {
    const before = this.tip(branch) ?? null;
    const forced = before !== null && after !== null && !this.git.at(after).history.has(before);
    const push = { by, at: this.tick(), before, after, forced };
    this.logs.set(branch, [...(this.logs.get(branch) ?? []), push]);
    return push;
  }

  /** An edit that nobody has made before. */
  uniqueEdit(path = "src/app.ts"): Edit {
    return { [path]: `Version ${this.step}\n` };
  }

  /** Commits to a base branch, which starts from main if it is new. */
  land(by, branch = "main", edit = this.uniqueEdit(`${branch}.txt`), credits = {}) {
    const parent = this.tip(branch) ?? this.tip("main");
    this.move(by, branch, this.git.commit([parent], edited(this.git.at(parent).files, edit), creditsOf(by, credits)));
  }

  /** Amends the last commit of a base branch. */
  rewrite(by, branch, edit = this.uniqueEdit(`${branch}.txt`)) {
    const { parents, files } = this.git.at(this.tip(branch));
    this.move(by, branch, this.git.commit(parents, edited(files, edit), creditsOf(by)));
  }

  merge(by, branch, { squash = false } = {}) {
    const [main, tip] = [this.tip("main"), this.tip(branch)];
    const { files } = this.git.apply(this.git.mergeBase(main, tip), tip, main);
    this.move(by, "main", this.git.commit(squash ? [main] : [main, tip], files, creditsOf(by)));
  }

  issue(author = reader, text = "") {
    const issue = new Thread(this, this.threads.size + 1);
    issue.descriptions.push({ by: author, at: text ? this.tick() : this.now, text });
    return issue;
  }

  get pulls() {
    return [...this.threads.values()].filter((thread) => thread instanceof PullRequest);
  }

  open(author, opening: OpenOptions = {}) {
    return new PullRequest(this, author, opening);
  }

  openBySwarm(issue: Thread, opening: OpenOptions = {}) {
    return this.open(swarm, { branch: `swarm/issue-${issue.number}`, issue, ...opening });
  }

  /** Another vendor's agent opens a pull request and links it to the issue. */
  openByAgent(agent, issue: Thread, opening: OpenOptions = {}) {
    const pr = this.open(agent, { issue, ...opening });
    issue.reference(agent, pr);
    return pr;
  }
}
