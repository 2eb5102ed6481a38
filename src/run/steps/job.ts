import { type Answer, readAnswer, readAs } from "../answers.ts";
import type { Fault } from "../crew/crew.ts";
import { shortened } from "../prompts/prompt.ts";
import { type CommitType, subjectOf } from "../rules/commit-subject.ts";
import { isWithin, whyRejected } from "../rules/edits.ts";
import { withScripts } from "../rules/test-parts.ts";
import { type Run, remark, Stop } from "../run.ts";
import type { Work } from "../workspace/run-repository.ts";
import { type Assignment, type Attempted, attempt } from "./attempt.ts";

const TRIES = 3;
const MAX_NOTES = 2000;

/** Why an attempt was not accepted. `error` is for the next agent, and its first line for people. */
export interface Failure {
  readonly kind:
    | "agent"
    | "format"
    | "overflow"
    | "rejected"
    | "claim"
    | "verification"
    | "not-red"
    | "conflict"
    | "faulty-test";
  readonly error: string;
}

export interface Delivery<R> {
  readonly result: R;
  /** From the head as it now is, to that head with the agent's edits. */
  readonly work: Work;
  readonly notes: string;
  readonly isLastTry: boolean;
}

/** `proved`: verification ran and passed. `discard`: the answer stands, without the edits. */
export type Ruling = Failure | { readonly proved: boolean; readonly discard?: boolean };

export interface Job<R> extends Assignment<R> {
  /** Names its draft, across resumes. */
  readonly key: string;
  readonly commit: { readonly type: CommitType; readonly title: string };
  readonly tries?: number;
  /** What went wrong before this job began. */
  readonly error?: string;
  /** Lets an answer end the job early, before its status is looked at. */
  readonly objection?: (result: R, notes: string) => Failure | undefined;
  judge(delivery: Delivery<R>): Promise<Ruling>;
  /** Records the result. It is saved together with the new head, so a kill cannot part the two. */
  accept(result: R, changed: string[]): void;
}

const STOPPING_FAULTS: Partial<Record<Fault, readonly [Stop["status"], string]>> = {
  credentials: ["failed", "The model provider refused the credentials or the model. Correct them, then resume."],
  limit: ["budget_exhausted", "The model provider's usage limit is reached. Resume once it lifts."],
  budget: ["budget_exhausted", "An agent reached what was left of the budget."],
};

/** Tries a job until its work is on the branch. Returns the last failure if it never gets there. @throws Stop */
export async function carryOut<R>(run: Run, job: Job<R>): Promise<Failure | undefined> {
  const tries = job.tries ?? TRIES;
  const failures: Failure[] = [];
  const count = (kind: Failure["kind"]): number => failures.filter((failure) => failure.kind === kind).length;
  for (let number = 1; ; number++) {
    const end = run.progress.begin(
      `${job.wave ? `${job.wave} ` : ""}${job.worker.role}: ${job.title}${number > 1 ? ` (try ${number})` : ""}`,
    );
    const setting = { number, error: failures.at(-1)?.error ?? job.error, lean: count("overflow") > 0 };
    const failure = await tryOnce(run, job, setting, { isLastTry: number >= tries, warned: count("claim") > 0 }).catch(
      (error: unknown) => {
        if (error instanceof Stop) run.stopping ??= error;
        end("stopped");
        throw error;
      },
    );
    end(
      failure
        ? failure.error
            .split("\n")
            .slice(0, failure.kind === "rejected" ? 2 : 1)
            .join(" ")
        : "done",
    );
    if (!failure) return undefined;
    failures.push(failure);
    // Bad JSON gets one reminder, no more and no less.
    const again = failure.kind === "format" ? count("format") === 1 && number < TRIES : number < tries;
    if (!again || failure.kind === "faulty-test") return failure;
  }
}

async function tryOnce<R>(
  run: Run,
  job: Job<R>,
  setting: { number: number; error: string | undefined; lean: boolean },
  { isLastTry, warned }: { isLastTry: boolean; warned: boolean },
): Promise<Failure | undefined> {
  const { drafts } = run.state;
  const draft = drafts[job.key];
  // The process died while this was being verified.
  const finished = readAnswer(draft?.answer);
  if (draft && "value" in finished) return settle(run, job, finished.value, draft, isLastTry);

  const attempted = await attempt(run, job, { ...setting, draft });
  const { work } = attempted;
  const rejection = await rejectionOf(run, job, work);
  if (!rejection && work.commit !== work.from) drafts[job.key] = work;
  else if (!rejection) delete drafts[job.key];

  const answer = answerOf(run, attempted);
  if ("kind" in answer) return answer;
  if (rejection) return { kind: "rejected", error: `The edits were rejected and undone.\n${rejection}` };
  const changed = await run.repository.paths(work);
  const untrue = answer.files_changed.filter(
    (path) => !changed.some((file) => isWithin(file, [attempted.relative(path)])),
  );
  if (untrue.length > 0 && answer.status !== "blocked") {
    const claim = `claimed to have changed ${untrue.slice(0, 5).join(", ")}, which git does not show`;
    // Git is the record either way, so an agent that only keeps bad lists is not failed twice for it.
    if (!warned && !isLastTry) return { kind: "claim", error: `The agent ${claim}.` };
    remark(run, `The ${job.worker.role} ${claim}.`);
  }
  drafts[job.key] = { ...work, answer };
  run.save();
  return settle(run, job, answer, work, isLastTry);
}

function answerOf(run: Run, { reply }: Attempted): Answer | Failure {
  if ("answer" in reply) {
    const answer = readAnswer(reply.answer);
    return "value" in answer ? answer.value : badFormat(answer.error);
  }
  run.signal.throwIfAborted();
  const message = shortened(reply.message.trim(), MAX_NOTES);
  const stop = STOPPING_FAULTS[reply.fault];
  if (stop) throw new Stop(stop[0], `${stop[1]}\n${message}`);
  if (reply.fault === "format") return badFormat(message);
  if (reply.fault === "overflow") return { kind: "overflow", error: "The agent ran out of context." };
  return {
    kind: "agent",
    error: reply.fault === "killed" ? "The agent ran out of time and was killed." : `The agent crashed.\n${message}`,
  };
}

function badFormat(detail: string): Failure {
  return { kind: "format", error: `The answer was not the JSON object that the schema describes.\n${detail}` };
}

async function rejectionOf<R>(
  { state, config, repository, crew }: Run,
  job: Job<R>,
  work: Work,
): Promise<string | undefined> {
  if (work.commit === work.from) return undefined;
  const [manifest = ""] = await repository.read([`${work.from}:package.json`]);
  const rejection = whyRejected(await repository.edits(work), job.scope, {
    protectedPaths: config.run.protected_paths,
    tests: state.tasks.flatMap(({ tests }) => tests),
    commands: withScripts(Object.values(config.run.verify).filter(Boolean), manifest),
    holdsSecret: (text) => crew.redact(text) !== text,
  });
  return rejection && crew.redact(rejection);
}

/** Judges a finished attempt, and puts it on the branch. */
async function settle<R>(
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
    job.accept(read.value, await repository.paths(landed));
    state.head = landed.commit;
    delete state.drafts[job.key];
    run.save();
    return undefined;
  });
}
