import { type Change, pathsOf } from "../change/change.ts";
import { type Judged, sharedHeadVerdict } from "../gate/joint.ts";
import { judge } from "../gate/judge.ts";
import type { Verdict } from "../gate/verdict.ts";
import { settle } from "../github/answers.ts";
import { readChange } from "../github/diffs.ts";
import { lookupOn } from "../github/lookup.ts";
import { pullsWithHead } from "../github/open-pulls.ts";
import { readSnapshot, type Snapshot, type Subject } from "../github/snapshot.ts";
import type { Project } from "../project/project.ts";
import type { Context } from "./context.ts";
import { governingProject } from "./inherited.ts";

export interface JudgedPull extends Judged {
  readonly subject: Subject;
  readonly change: Change;
  readonly project: Project;
}

/** Reads what the gate asks for and judges one pull request. Writes nothing. */
export async function judgePull({ repo, voice }: Context, subject: Subject): Promise<JudgedPull> {
  const { pull, self } = subject;
  const [{ project, notes, barred, inheritedMachineUsers }, { change, mergeBase }] = await Promise.all([
    governingProject(repo, subject),
    readChange(repo, subject),
  ]);
  const lookup = lookupOn(repo, voice, { subject, project, change, mergeBase });
  const paths = change.files.flatMap(pathsOf);
  const { config } = project;
  const facts = { pull, self, paths, pathsHidden: change.truncated, config, inheritedMachineUsers, lookup };
  const verdict = await settle(() => barred ?? judge(facts));
  return {
    number: pull.number,
    verdict: { ...verdict, notes: [...verdict.notes, ...notes] },
    subject,
    change,
    project,
  };
}

/** The verdict on the head commit, which other open pull requests may share. */
export async function judgeHead(context: Context, { subject, openHeads }: Snapshot, own: Judged): Promise<Verdict> {
  const { head } = subject.pull;
  // Only a pass needs the whole list: no other pull request could turn any other verdict green.
  const known =
    own.verdict.state === "success" ? openHeads : { ...openHeads, pageInfo: { hasNextPage: false, endCursor: null } };
  const others: Judged[] = [];
  for (const number of await pullsWithHead(context.repo, head, known)) {
    if (number === own.number) continue;
    const other = (await readSnapshot(context.repo, context.voice, number)).subject;
    if (other.state === "OPEN" && other.pull.head === head) others.push(await judgePull(context, other));
  }
  return sharedHeadVerdict(own, others);
}
