import type { Fault } from "../agents/executor.ts";
import { type Answer, readAnswer } from "../answers.ts";
import { shortened } from "../prompts/prompt.ts";
import { whyRejected } from "../rules/edits.ts";
import { cleanPath } from "../rules/task-contract.ts";
import { withScripts } from "../rules/test-parts.ts";
import { addRemark, type Run, Stop, withProgress } from "../run.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { runTurn, type TurnResult } from "./run-turn.ts";
import { badFormat, type Failure, headlineOf, MAX_NOTES, type TurnSpec } from "./turn-spec.ts";
import { validateAndCommit } from "./validate-and-commit.ts";

const TRIES = 3;

const STOPPING_FAULTS: Partial<Record<Fault, readonly [Stop["status"], string]>> = {
  credentials: ["failed", "The model provider refused the credentials or the model. Correct them, then resume."],
  limit: ["budget_exhausted", "The model provider's usage limit is reached. Resume once it lifts."],
  budget: ["budget_exhausted", "An agent reached what was left of the budget."],
};

/** Repeats a turn until its work is on the branch. Returns the last failure if it never gets there. @throws Stop */
export async function runWithRetries<R>(run: Run, spec: TurnSpec<R>): Promise<Failure | undefined> {
  const tries = spec.tries ?? TRIES;
  const failures: Failure[] = [];
  const count = (kind: Failure["kind"]): number => failures.filter((failure) => failure.kind === kind).length;
  for (let number = 1; ; number++) {
    const activity = `${spec.wave ? `${spec.wave} ` : ""}${spec.agent.role}: ${spec.title}`;
    const setting = { number, error: failures.at(-1)?.error ?? spec.error, lean: count("overflow") > 0 };
    const failure = await withProgress(
      run,
      number > 1 ? `${activity} (try ${number})` : activity,
      () => tryOnce(run, spec, setting, { isLastTry: number >= tries, warned: count("claim") > 0 }),
      headlineOf,
    ).catch((error: unknown) => {
      if (error instanceof Stop) run.stopping ??= error;
      throw error;
    });
    if (!failure) return undefined;
    failures.push(failure);
    // Bad JSON gets one reminder, no more and no less.
    const again = failure.kind === "format" ? count("format") === 1 && number < TRIES : number < tries;
    if (!again || failure.kind === "faulty-test") return failure;
  }
}

async function tryOnce<R>(
  run: Run,
  spec: TurnSpec<R>,
  setting: { number: number; error: string | undefined; lean: boolean },
  { isLastTry, warned }: { isLastTry: boolean; warned: boolean },
): Promise<Failure | undefined> {
  const { drafts } = run.state;
  const draft = drafts[spec.key];
  // The process died while this was being verified.
  const finished = readAnswer(draft?.answer);
  if (draft && "value" in finished) return validateAndCommit(run, spec, finished.value, draft, isLastTry);

  const turn = await runTurn(run, spec, { ...setting, draft });
  const { work } = turn;
  const rejection = await rejectionOf(run, spec, work);
  if (!rejection && work.commit !== work.from) drafts[spec.key] = work;
  else if (!rejection) delete drafts[spec.key];

  const answer = answerOf(run, turn);
  if ("kind" in answer) return answer;
  if (rejection) return { kind: "rejected", error: `The edits were rejected and undone.\n${rejection}` };
  const changed = new Set((await run.repository.paths(work)).flatMap(withFolders));
  const untrue = answer.files_changed.filter((path) => !changed.has(cleanPath(path)));
  if (untrue.length > 0 && answer.status !== "blocked") {
    const claim = `claimed to have changed ${untrue.slice(0, 5).join(", ")}, which git does not show`;
    // Git is the record either way, so an agent that only keeps bad lists is not failed twice for it.
    if (!warned && !isLastTry) return { kind: "claim", error: `The agent ${claim}.` };
    addRemark(run, `The ${spec.agent.role} ${claim}.`);
  }
  drafts[spec.key] = { ...work, answer };
  run.save();
  return validateAndCommit(run, spec, answer, work, isLastTry);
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
  const stop = STOPPING_FAULTS[reply.fault];
  if (stop) throw new Stop(stop[0], `${stop[1]}\n${message}`);
  if (reply.fault === "format") return badFormat(message);
  if (reply.fault === "overflow") return { kind: "overflow", error: "The agent ran out of context." };
  return {
    kind: "agent",
    error: reply.fault === "killed" ? "The agent ran out of time and was killed." : `The agent crashed.\n${message}`,
  };
}

async function rejectionOf<R>(
  { state, config, repository, executor }: Run,
  spec: TurnSpec<R>,
  work: CommitRange,
): Promise<string | undefined> {
  if (work.commit === work.from) return undefined;
  const [manifest = ""] = await repository.read([`${work.from}:package.json`]);
  const rejection = whyRejected(await repository.edits(work), spec.scope, {
    protectedPaths: config.run.protected_paths,
    tests: state.tasks.flatMap(({ tests }) => tests),
    commands: withScripts(Object.values(config.run.verify).filter(Boolean), manifest),
    holdsSecret: (text) => executor.redact(text) !== text,
  });
  return rejection && executor.redact(rejection);
}
