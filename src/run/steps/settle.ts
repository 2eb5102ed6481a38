import { type Answer, readAs } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import { subjectOf } from "../rules/commit-subject.ts";
import { type Run, Stop } from "../run.ts";
import type { Work } from "../workspace/run-repository.ts";
import { badFormat, type Failure, type Job, MAX_NOTES } from "./job.ts";

/** Judges a finished attempt, and puts it on the branch. */
export async function settle<R>(
  run: Run,
  job: Job<R>,
  answer: Answer,
  work: Work,
  isLastTry: boolean,
): Promise<Failure | undefined> {
  const { state, repository } = run;
  const notes = shortened(answer.notes.trim(), MAX_NOTES);
  const spent = <T>(outcome: T): T => {
    if (work.commit === work.from) delete state.drafts[job.key];
    else state.drafts[job.key] = { from: work.from, commit: work.commit };
    return outcome;
  };
  const read = readAs(job.result, answer.result);
  const objection = "value" in read ? job.objection?.(read.value, notes) : undefined;
  if (objection) return spent(objection);
  if (answer.status === "blocked")
    throw spent(new Stop("blocked", `The ${job.worker.role} asks: ${notes || "(it gave no question)"}`));
  if (answer.status === "failed") return spent({ kind: "agent", error: `The agent gave up.\n${notes}` });
  if ("error" in read) return spent(badFormat(read.error));

  const subject = subjectOf(job.commit.title, job.commit.type, state.conventionalCommits);
  const onto = async (head: string): Promise<Work | Failure> => {
    const clashes = await repository.conflicts(work, head);
    if (clashes.length === 0) return { from: head, commit: await repository.apply(work, head, subject) };
    return {
      kind: "conflict",
      error: `Another task changed ${clashes.join(", ")} meanwhile. Make your edits there again.`,
    };
  };
  const candidate = await onto(state.head);
  if ("kind" in candidate) return spent(candidate);
  const ruling = await job.judge({ result: read.value, work: candidate, notes, isLastTry });
  if ("kind" in ruling) return spent(ruling);
  if (answer.status === "partial" && !ruling.proved)
    return spent({ kind: "agent", error: `The agent did only part of the job.\n${notes}` });

  return run.exclusively(async () => {
    const stays = { from: state.head, commit: state.head };
    const landed = ruling.discard ? stays : candidate.from === state.head ? candidate : await onto(state.head);
    if ("kind" in landed) return spent(landed);
    job.accept(read.value, await repository.paths(landed), notes);
    state.head = landed.commit;
    delete state.drafts[job.key];
    run.save();
    return undefined;
  });
}
