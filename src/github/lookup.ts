import { type Change, pathsOf } from "../change/change.ts";
import { ownershipOf } from "../config/codeowners.ts";
import { configOrDefaults, parseConfig } from "../config/config.ts";
import { CONFIG_PATHS } from "../config/paths.ts";
import type { LogPage, Lookup, Oid, Push, View } from "../gate/facts.ts";
import { reapply } from "../gate/reapply.ts";
import { checked } from "../input/input-error.ts";
import type { Project } from "../project/project.ts";
import { assessRisk } from "../risk/assess.ts";
import { membersOf, permissionOf } from "./access.ts";
import { readActivity } from "./activity.ts";
import { remembered } from "./answers.ts";
import { firstReportedAt, type Voice } from "./check.ts";
import { compare, mergeBaseOf } from "./diffs.ts";
import { filesAt } from "./files.ts";
import { readBlob, readTree } from "./objects.ts";
import type { Page, Repo } from "./repo.ts";
import type { Subject } from "./snapshot.ts";
import { readSuggestions, readTimeline } from "./timeline.ts";

interface Known {
  readonly subject: Subject;
  readonly project: Project;
  readonly change: Change;
  readonly mergeBase?: Oid;
}

/** The gate's lookups, answered by GitHub. Use them inside `settle`. */
export function lookupOn(repo: Repo, voice: Voice, { subject, project, change, mergeBase }: Known): Lookup {
  const { pull, headRepository } = subject;
  const config = configOrDefaults(project.config);
  const permission = remembered((login: string) => permissionOf(repo, login));
  const tree = remembered((commit: Oid) => readTree(repo, commit));
  const blob = remembered((oid: Oid) => readBlob(repo, oid));

  const activity = remembered(
    (fullName: string, branch: string, page: number): Promise<Page<Push[]> | null> =>
      readActivity(repo.other(fullName), branch, page === 0 ? undefined : activity(fullName, branch, page - 1)?.next),
  );
  const log = (fullName: string | null, branch: string, page: number): LogPage | null => {
    const found = fullName === null ? null : activity(fullName, branch, page);
    return found && { pushes: found.items, last: found.next === undefined };
  };

  return {
    // A review comes with GitHub's word that its author can push. A "no" may only mean that the token cannot see why.
    canWrite: (login) => subject.writers.includes(login) || ["admin", "write"].includes(permission(login) ?? ""),
    isAdmin: (login) => permission(login) === "admin",
    teamMembers: remembered((team: string) => membersOf(repo, team)),
    ownership: remembered(() => ownershipOf(project.files, change.files.flatMap(pathsOf))),
    recipe: remembered((labels: readonly string[]) => assessRisk({ ...change, labels }, config).recipe),
    proposedConfigProblems: remembered(async () => {
      const files = await filesAt(repo, pull.head)(CONFIG_PATHS);
      const proposed = checked(() => parseConfig(files));
      return proposed.ok ? [] : proposed.problems;
    }),
    headLog: (page) => log(headRepository, pull.branch, page),
    baseLog: (branch, page) => log(repo.fullName, branch, page),
    firstReportedAt: remembered(() => firstReportedAt(repo, voice, subject.self, pull.head)),
    mergeBase: remembered((base: Oid, head: Oid) =>
      mergeBase !== undefined && base === pull.baseTip && head === pull.head
        ? mergeBase
        : mergeBaseOf(repo, base, head),
    ),
    changedPaths: remembered(
      async (base: Oid, head: Oid) => (await compare(repo, base, head))?.files.flatMap(pathsOf) ?? null,
    ),
    drift: remembered((from: View, to: View) => {
      const [oldBase, oldHead, newBase, newHead] = [from.mergeBase, from.head, to.mergeBase, to.head].map((oid) =>
        tree(oid),
      );
      if (!oldBase || !oldHead || !newBase || !newHead) return null;
      const trees = { oldBase: oldBase.tree, oldHead: oldHead.tree, newBase: newBase.tree, newHead: newHead.tree };
      return reapply(trees, (oid) =>
        [oldBase, oldHead, newBase].some(({ large }) => large.has(oid)) ? null : blob(oid),
      );
    }),
    suggestions: remembered(() => readSuggestions(repo, pull.number)),
    timeline: remembered((number: number) => readTimeline(repo, number)),
  };
}
