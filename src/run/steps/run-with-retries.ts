import type { TurnErrorKind } from "../agents/executor.ts";
import { type Answer, readAnswer } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import type { RejectedEdit } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import { cleanPath } from "../rules/task-contract.ts";
import { declaredKind } from "../rules/work-kind.ts";
import { addRemark, type Run, Stop, withProgress } from "../run.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { complaintAbout } from "./complaints.ts";
import { type FilteredWork, filterEdits, SCRATCH } from "./filter-edits.ts";
import { type Attempt, runTurn, type TurnResult } from "./run-turn.ts";
import { badFormat, type Failure, headlineOf, MAX_NOTES, type TurnSpec } from "./turn-spec.ts";
import { recordNote, validateAndCommit } from "./validate-and-commit.ts";

const TRIES = 3;
const MAX_NAMED = 10;
const MAX_LEFT_OUT = 200;

const STOPPING_ERRORS: Partial<Record<TurnErrorKind, readonly [Stop["status"], string]>> = {
  credentials: ["failed", "The model provider refused the credentials or the model. Correct them, then resume."],
  limit: ["budget_exhausted", "The model provider's usage limit is reached. Resume once it lifts."],
  credit: ["budget_exhausted", "The account at the model provider has no credit left. Add some, then resume."],
  budget: ["budget_exhausted", "An agent reached what was left of the budget."],
};

/** Repeats a turn until its work is on the branch. Returns the last failure if it never gets there. @throws Stop */
export async function runWithRetries<R>(run: Run, spec: TurnSpec<R>): Promise<Failure | undefined> {
  const tries = spec.tries ?? TRIES;
  const failures: Failure[] = [];
  const unfinished = new Map<string, string>();
  const count = (kind: Failure["kind"]): number => failures.filter((failure) => failure.kind === kind).length;
  for (let number = 1; ; number++) {
    const activity = `${spec.wave ? `${spec.wave} ` : ""}${spec.agent.role}: ${spec.title}`;
    const attempt = { number, error: failures.at(-1)?.error ?? spec.error, lean: count("overflow") > 0 };
    const isLastTry = number >= tries;
    // A wrong claim or a forbidden edit earns one more try. If it comes again, the rest of the work is judged without it.
    const mayRetry = (kind: Failure["kind"]): boolean => !isLastTry && count(kind) === 0;
    const failure = await withProgress(
      run,
      number > 1 ? `${activity} (try ${number})` : activity,
      () => tryOnce(run, spec, attempt, { isLastTry, mayRetry, unfinished }),
      headlineOf,
    ).catch((error: unknown) => {
      if (error instanceof Stop) run.stopping ??= error;
      // Agents that wait for their provider would otherwise learn of the stop only when their pause is over.
      for (const throttle of run.throttles.values()) throttle.wakeAll();
      throw error;
    });
    if (!failure) return undefined;
    failures.push(failure);
    // Bad JSON gets one reminder, no more and no less.
    const again = failure.kind === "format" ? count("format") === 1 && number < TRIES : number < tries;
    if (!again || failure.kind === "complaint") return failure;
  }
}

interface RetryState {
  readonly isLastTry: boolean;
  readonly mayRetry: (kind: Failure["kind"]) => boolean;
  /** The notes of earlier tries that answered `partial`, by the tree that they left. */
  readonly unfinished: Map<string, string>;
}

async function tryOnce<R>(
  run: Run,
  spec: TurnSpec<R>,
  attempt: Attempt,
  { isLastTry, mayRetry, unfinished }: RetryState,
): Promise<Failure | undefined> {
  const { drafts } = run.state;
  const draft = ownValue(drafts, spec.key);
  // A draft with an answer was being verified when the run stopped. It is verified again, without a new turn.
  const finished = readAnswer(draft?.answer);
  if (draft && "value" in finished) return validateAndCommit(run, spec, finished.value, draft, isLastTry);

  const turn = await runTurn(run, spec, attempt);
  const filtered = await filterEdits(run, spec, turn, resultIn(turn));
  const { work, forbidden, dropped } = filtered;
  recordLeftOut(run, spec.agent.role, [...forbidden, ...dropped]);
  if (work.commit === work.from) delete drafts[spec.key];
  else drafts[spec.key] = work;

  if (turn.stop) throw turn.stop;
  const said = answerOf(run, turn);
  if ("kind" in said) return said;
  const answer = await keepingPartial(run, said, work, unfinished);
  if (answer.status !== "blocked") recordNote(run.state, spec, answer);
  const isAsking = answer.status === "blocked" || namesFaultyTest(answer);
  if (forbidden.length > 0 && mayRetry("rejected") && !isAsking)
    return { kind: "rejected", error: leftOutMessage(filtered) };

  const touched = [...(await run.repository.paths(turn.work)), ...turn.leftOut.map(({ path }) => path)];
  const changed = new Set(touched.flatMap(withFolders));
  const untrue = answer.files_changed.filter((path) => !changed.has(cleanPath(path)));
  if (untrue.length > 0 && !isAsking) {
    const claim = `claimed to have changed ${untrue.slice(0, 5).join(", ")}, which git does not show`;
    if (mayRetry("claim")) return { kind: "claim", error: `The agent ${claim}.` };
    addRemark(run, `The ${spec.agent.role} ${claim}.`);
  }

  // The request may be about the tests' own place or settings, as in a move or a new `test` script.
  const forTester =
    spec.objection && !isAsking ? forbidden.filter(({ isForTester }) => isForTester).map(({ path }) => path) : [];
  const complaint = complaintAbout(
    run,
    forTester,
    `The ${spec.agent.role} tried to change this, and may not.\n${answer.notes}`,
  );
  const kind = declaredKind(run.state);
  if (complaint && (kind === "chore" || kind === "refactor")) return complaint;

  drafts[spec.key] = { ...work, answer };
  run.save();
  const failure = await validateAndCommit(run, spec, answer, work, isLastTry);
  if (complaint && failure?.kind === "verification")
    return { ...complaint, error: `${complaint.error}\n${failure.error}` };
  const isExplained = forbidden.length + dropped.length > 0 && failure !== undefined && failure.kind !== "complaint";
  return isExplained ? { ...failure, error: `${failure.error}\n\n${leftOutMessage(filtered)}` } : failure;
}

/** Work that was called partial stays so until its files change, whatever a later try answers. */
async function keepingPartial(
  run: Run,
  answer: Answer,
  work: CommitRange,
  unfinished: RetryState["unfinished"],
): Promise<Answer> {
  if (work.commit === work.from) return answer;
  const tree = await run.repository.treeOf(work.commit);
  if (answer.status === "partial") unfinished.set(tree, answer.notes);
  const earlier = unfinished.get(tree);
  if (earlier === undefined || answer.status !== "success") return answer;
  return { ...answer, status: "partial", notes: `${earlier}\n${answer.notes}` };
}

function resultIn({ reply }: TurnResult): unknown {
  const answer = "answer" in reply ? readAnswer(reply.answer) : undefined;
  return answer && "value" in answer ? answer.value.result : undefined;
}

function namesFaultyTest({ result }: Answer): boolean {
  return typeof result === "object" && result !== null && "faulty_test" in result && Boolean(result.faulty_test);
}

function leftOutMessage({ forbidden, dropped }: FilteredWork): string {
  const all = [...forbidden, ...dropped];
  return [
    "These edits were left out, and the others were kept.",
    ...all.slice(0, MAX_NAMED).map(({ path, reason }) => `${path} ${reason}.`),
    all.length > MAX_NAMED && `So were ${all.length - MAX_NAMED} more.`,
    all.some(({ reason }) => reason === SCRATCH) &&
      "To keep a file that looks like scratch, name it in `result.keep_files`.",
    forbidden.some(({ isForTester }) => isForTester) &&
      "If a test, a snapshot or a runner's setting has to change, name it in `result.faulty_test`, and the tester will change it.",
  ]
    .filter(Boolean)
    .join("\n");
}

function recordLeftOut({ state }: Run, role: string, edits: readonly RejectedEdit[]): void {
  const paths = new Set(edits.map(({ path }) => path));
  const added = edits.map(({ path, reason }) => ({ role, path, reason }));
  state.leftOut = [...state.leftOut.filter(({ path }) => !paths.has(path)), ...added].slice(0, MAX_LEFT_OUT);
}

function withFolders(path: string): string[] {
  return path.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"));
}

function answerOf(run: Run, { reply }: TurnResult): Answer | Failure {
  if ("answer" in reply) {
    const answer = readAnswer(reply.answer);
    return "value" in answer ? answer.value : badFormat(answer.error);
  }
  run.signal.throwIfAborted();
  const message = shortened(reply.message.trim(), MAX_NOTES);
  const stop = STOPPING_ERRORS[reply.fault];
  if (stop) throw new Stop(stop[0], `${stop[1]}\n${message}`);
  if (reply.fault === "format") return badFormat(message);
  if (reply.fault === "overflow") return { kind: "overflow", error: "The agent ran out of context." };
  return {
    kind: "agent",
    error: reply.fault === "killed" ? "The agent ran out of time and was killed." : `The agent crashed.\n${message}`,
  };
}
