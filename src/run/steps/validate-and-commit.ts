import { type Answer, readAs } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import { subjectOf } from "../rules/commit-subject.ts";
import { type Run, Stop } from "../run.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { badFormat, type Failure, MAX_NOTES, type TurnSpec } from "./turn-spec.ts";

/** Judges a finished attempt, and puts it on the branch. */
export async function validateAndCommit<R>(
  run: Run,
  spec: TurnSpec<R>,
  answer: Answer,
  work: CommitRange,
  isLastTry: boolean,
): Promise<Failure | undefined> {
  const { state, repository } = run;
  const notes = shortened(answer.notes.trim(), MAX_NOTES);
  const spent = <T>(outcome: T): T => {
    if (work.commit === work.from) delete state.drafts[spec.key];
    else state.drafts[spec.key] = { from: work.from, commit: work.commit };
    return outcome;
  };
  const read = readAs(spec.result, answer.result);
  const objection = "value" in read ? spec.objection?.(read.value, notes) : undefined;
  if (objection) return spent(objection);
  if (answer.status === "blocked")
    throw spent(new Stop("blocked", `The ${spec.agent.role} asks: ${notes || "(it gave no question)"}`));
  if (answer.status === "failed") return spent({ kind: "agent", error: `The agent gave up.\n${notes}` });
  if ("error" in read) return spent(badFormat(read.error));

  const validation = await spec.judge({ result: read.value, work, notes, isLastTry });
  if ("kind" in validation) return spent(validation);
  if (answer.status === "partial" && !validation.proved)
    return spent({ kind: "agent", error: `The agent did only part of the job.\n${notes}` });

  return run.exclusively(async () => {
    const kept = validation.discard ? { from: state.head, commit: state.head } : work;
    const clashes = await repository.conflicts(kept, state.head);
    if (clashes.length > 0) {
      const error = `Another task changed ${clashes.join(", ")} meanwhile. Make your edits there again.`;
      return spent<Failure>({ kind: "conflict", error });
    }
    const subject = subjectOf(spec.commit.title, spec.commit.type, state.conventionalCommits);
    const head = await repository.apply(kept, state.head, subject);
    spec.accept(read.value, await repository.paths(kept), notes);
    state.head = head;
    delete state.drafts[spec.key];
    run.save();
    return undefined;
  });
}
