import { isChecking } from "../../plan/roster/roles.ts";
import { withoutSecrets } from "../../text/secrets.ts";
import { type Answer, explained, readAs } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import { commitMessage } from "../rules/commit-message.ts";
import { changedTests } from "../rules/edits.ts";
import { ownStart } from "../rules/own-work.ts";
import { type Run, Stop } from "../run.ts";
import type { RunState } from "../state.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { testLayout } from "./commands.ts";
import { keptText } from "./description.ts";
import { recordReplies } from "./thread-replies.ts";
import { badFormat, type Failure, MAX_NOTES, type TurnSpec } from "./turn-spec.ts";

/** Checks a finished turn's answer and work, and puts the work on the branch. Work that fails stays as a draft. */
export async function validateAndCommit<R>(
  run: Run,
  spec: TurnSpec<R>,
  answer: Answer,
  work: CommitRange,
  isLastTry: boolean,
): Promise<Failure | undefined> {
  const { state, repository } = run;
  const notes = notesOf(answer);
  // Without its answer, the draft goes to the next agent instead of being verified again.
  const keepAsDraft = <T>(outcome: T): T => {
    if (work.commit === work.from) delete state.drafts[spec.key];
    else state.drafts[spec.key] = { from: work.from, commit: work.commit };
    return outcome;
  };

  const read = readAs(spec.result, answer.result);
  const objection = "value" in read ? spec.objection?.(read.value, notes) : undefined;
  if (answer.status === "blocked" && !objection) {
    throw keepAsDraft(new Stop("blocked", `The ${spec.agent.role} asks: ${notes || "(it gave no question)"}`));
  }
  recordNote(state, spec, answer);
  if (objection) return keepAsDraft(objection);
  if (answer.status === "failed") return keepAsDraft({ kind: "agent", error: `The agent gave up.\n${notes}` });
  if ("error" in read) return keepAsDraft(badFormat(read.error));

  const validation = await spec.validate({ result: read.value, work, notes, isLastTry });
  if (typeof validation === "object") return keepAsDraft(validation);

  return run.exclusively(async () => {
    const kept = validation === "discard" ? { from: state.head, commit: state.head } : work;
    // An older `command` program explains itself only in its notes.
    const explanation = keptText(explained.safeParse(answer.result).data?.explanation || notes);
    const message = commitMessage(
      { ...spec.commit, role: spec.agent.role, explanation },
      state,
      run.config.run.sign_off,
    );
    const isOfTests = spec.agent.duty === "test" || spec.wave === "T";
    const onto = await headFor(run, spec, kept);
    const conflicts = await repository.conflicts(kept, onto);
    if (conflicts.length > 0) {
      const error = `Another task changed ${conflicts.join(", ")} meanwhile. Make your edits there again.`;
      return keepAsDraft<Failure>({ kind: "conflict", error });
    }
    const [head, changed] = [await repository.apply(kept, onto, message), await repository.paths(kept)];
    if (head !== state.head) {
      // Kept up with each commit, since the run may stop after any, and its summary must list them.
      const edits = await repository.edits({ from: ownStart(state), commit: head });
      const resolvedTests = state.merge?.testConflicts ?? [];
      const layout = await testLayout(run, ownStart(state));
      state.changedTests = [...new Set([...resolvedTests, ...changedTests(edits, layout)])];
      if (explanation !== "") state.explanations = [...(state.explanations ?? []), { isOfTests, text: explanation }];
      if (!isChecking(spec.agent.duty)) state.description = undefined;
    }
    spec.accept(read.value, changed, notes);
    recordReplies(state, spec.agent.role, read.value);
    if (answer.status === "partial") recordNote(state, spec, answer, true);
    if (isOfTests) state.testerFiles = [...new Set([...state.testerFiles, ...changed])];
    else if (changed.length > 0) state.complaints = [];
    state.head = head;
    delete state.drafts[spec.key];
    run.save();
    return undefined;
  });
}

/**
 * The commit that the work goes on top of. When a tester has edited a file of the implementer's draft, as with tests
 * inside a Rust file, the two edits cannot be taken apart, so the draft is committed first.
 */
async function headFor<R>(
  { state, config, repository }: Run,
  { onTopOf }: TurnSpec<R>,
  work: CommitRange,
): Promise<string> {
  if (!onTopOf) return state.head;
  const [changed, conflicts] = [await repository.paths(work), await repository.conflicts(onTopOf, state.head)];
  if (!(await repository.paths(onTopOf)).some((path) => changed.includes(path))) return state.head;
  const parts = { title: state.request.title, type: "feat", role: "implementer", explanation: "" } as const;
  return repository.apply(
    onTopOf,
    state.head,
    commitMessage(parts, state, config.run.sign_off),
    (path) => !conflicts.includes(path),
  );
}

function notesOf({ notes }: Answer): string {
  return withoutSecrets(shortened(notes.trim(), MAX_NOTES));
}

/** @param partial the agent did only part of its job, and that work is on the branch. */
export function recordNote<R>(state: RunState, { agent, title }: TurnSpec<R>, answer: Answer, partial = false): void {
  const note = { role: agent.role, title, text: notesOf(answer), partial };
  if (note.text === "" && !note.partial) return;
  const isSame = ({ role, title, text, partial }: typeof note): boolean =>
    role === note.role && title === note.title && text === note.text && (!partial || note.partial);
  state.notes = [...state.notes.filter((other) => !isSame(other)), note];
}
