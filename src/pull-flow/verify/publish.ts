import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { deleteComment, editComment, upsertComment } from "../../github/comments.ts";
import { compare, readMergeBase, readPullChange } from "../../github/diffs.ts";
import type { Repo } from "../../github/repo.ts";
import { type PullState, readSnapshot, type Snapshot } from "../../github/snapshot.ts";
import { parseVerifyResult, shortText, type VerifyRecord, type VerifyRequest } from "./record.ts";
import { type CurrentChange, findRecord, OWN_TOPIC, renderRecord, renderSection, withSection } from "./section.ts";

const MAX_COMMENT_LENGTH = 65_536;
const MAX_WRITES = 3;

interface PublishOptions {
  /** The second job's outputs, or the first job's refusal as `problem`. */
  readonly result: string;
  readonly problem: string;
  readonly workflowRun: number;
  /** How long a gate that read the comment before this job wrote it may take to write it back. */
  readonly settleMs: number;
}

/** Job 3 of 3. Puts the result, or why there is none, into the plan comment. Returns it as Markdown. */
export async function publishVerify(repo: Repo, request: VerifyRequest, options: PublishOptions): Promise<string> {
  const read = (): Promise<Snapshot> => readSnapshot(repo, { kind: "status" }, request.number);
  const news = await checkedRecord(repo, request, options, read);
  let earlier: VerifyRecord | undefined;
  for (let writes = 0; ; writes++) {
    const { pull, repositoryUrl } = (await read()).pullState;
    const mergeBase = (await readMergeBase(repo, pull.baseTip, pull.head)) ?? undefined;
    // Read last, so that the plan which is written back is as new as can be.
    const snapshot = await read();
    const { head } = snapshot.pullState.pull;
    const current = { repositoryUrl, head, mergeBase: head === pull.head ? mergeBase : undefined };
    const { record } = findRecord(snapshot, snapshot.botComments);
    // Runs can end out of order, and one for an earlier commit must not replace the result for the latest.
    const isOvertaken = request.head !== head && record?.result?.proof.head === head;
    // GitHub has no conditional edit. If the record is again what it was, a gate has written over this job's.
    const isNeeded = writes === 0 || isDeepStrictEqual(record, earlier);
    const merged = news.result || !record?.result ? news : { ...news, result: record.result };
    if (isOvertaken || !isNeeded || isDeepStrictEqual(record, merged) || writes === MAX_WRITES)
      return renderRecord(news, current);
    earlier = record;
    await writeRecord(repo, snapshot, merged, current);
    await sleep(options.settleMs);
  }
}

/** Accepts of the second job's output only what can be about the commits that the first job authorised. */
async function checkedRecord(
  repo: Repo,
  { head, base }: VerifyRequest,
  { result: output, problem, workflowRun }: PublishOptions,
  read: () => Promise<{ pullState: PullState }>,
): Promise<VerifyRecord> {
  const none = (text: string): VerifyRecord => ({ version: 1, problem: { head, text: shortText(text), workflowRun } });
  if (output === "" || base === null)
    return none(problem || "The job that runs the tests ended early. A step failed, or it was cancelled or timed out.");
  const result = parseVerifyResult(output);
  if (!result) return none("The job that runs the tests gave a result that is malformed or too large.");
  const { proof } = result;
  if (proof.head !== head || proof.base !== base)
    return none("The job that runs the tests gave a result for other commits than it was asked to verify.");

  const { files } = (await compare(repo, base, head)) ?? (await readPullChange(repo, (await read()).pullState)).change;
  const statuses = new Map(files.map(({ path, status }) => [path, status]));
  for (const { previousPath } of files)
    if (previousPath !== undefined && !statuses.has(previousPath)) statuses.set(previousPath, "removed");
  const inChange = <T extends { file: string }>(hunks: readonly T[]): (T & { removed?: true })[] =>
    hunks
      .filter(({ file }) => statuses.has(file))
      .map((hunk) => (statuses.get(hunk.file) === "removed" ? { ...hunk, removed: true } : hunk));
  const hunks = { untested: inChange(proof.untested), undecided: inChange(proof.undecided) };
  return { version: 1, result: { ...result, proof: { ...proof, ...hunks }, workflowRun } };
}

/** Without a plan comment that this job can edit, it writes a comment of its own, which the gate later takes in. */
async function writeRecord(
  repo: Repo,
  snapshot: Snapshot,
  record: VerifyRecord,
  current: CurrentChange,
): Promise<void> {
  const section = renderSection(record, current);
  const { plan, own } = findRecord(snapshot, snapshot.botComments);
  const body = withSection(plan?.body ?? "", section);
  if (plan && body.length <= MAX_COMMENT_LENGTH && (await editComment(repo, plan.id, body))) {
    if (own) await deleteComment(repo, own.id);
    return;
  }
  const comment = { topic: OWN_TOPIC, body: `\n${section}`, wanted: true };
  await upsertComment(repo, snapshot.pullState.pull.number, snapshot.comments, comment);
}
