import { type Change, pathsOf } from "../change/change.ts";
import { type Judged, sharedHeadVerdict } from "../gate/joint.ts";
import { judge } from "../gate/judge.ts";
import type { Verdict } from "../gate/verdict.ts";
import { readPullChange } from "../github/diffs.ts";
import { runWithLookups } from "../github/lazy-lookups.ts";
import { pullsWithHead } from "../github/open-pulls.ts";
import { type PullState, readSnapshot, type Snapshot } from "../github/snapshot.ts";
import type { Project } from "../project/project.ts";
import type { HandlerContext } from "./context.ts";
import { lookupOn } from "./gate-lookup.ts";
import { governingProject } from "./organisation-config.ts";

export interface JudgedPull extends Judged {
  readonly subject: PullState;
  readonly change: Change;
  readonly project: Project;
}

/** Reads what the gate asks for and judges one pull request. Writes nothing. */
export async function judgePull({ repo, checkMode: voice }: HandlerContext, subject: PullState): Promise<JudgedPull> {
  const { pull, self } = subject;
  const [{ project, notes, barred, inheritedMachineUsers }, { change, mergeBase }] = await Promise.all([
    governingProject(repo, subject),
    readPullChange(repo, subject),
  ]);
  const lookup = lookupOn(repo, voice, { subject, project, change, mergeBase });
  const paths = change.files.flatMap(pathsOf);
  const { config } = project;
  const facts = { pull, self, paths, pathsHidden: change.truncated, config, inheritedMachineUsers, lookup };
  const verdict = await runWithLookups(() => barred ?? judge(facts));
  return {
    number: pull.number,
    verdict: { ...verdict, notes: [...verdict.notes, ...notes] },
    subject,
    change,
    project,
  };
}

/** The verdict on the head commit, which other open pull requests may share. */
export async function judgeHead(
  context: HandlerContext,
  { pullState: subject, openHeads }: Snapshot,
  own: Judged,
): Promise<Verdict> {
  const { head } = subject.pull;
  // Only a pass needs the whole list: no other pull request could turn any other verdict green.
  const known =
    own.verdict.state === "success" ? openHeads : { ...openHeads, pageInfo: { hasNextPage: false, endCursor: null } };
  const others: Judged[] = [];
  for (const number of await pullsWithHead(context.repo, head, known)) {
    if (number === own.number) continue;
    const other = (await readSnapshot(context.repo, context.checkMode, number)).pullState;
    if (other.state === "OPEN" && other.pull.head === head) others.push(await judgePull(context, other));
  }
  return sharedHeadVerdict(own, others);
}
