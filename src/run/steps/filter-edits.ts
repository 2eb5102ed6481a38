import { keptFiles } from "../answers.ts";
import { type RejectedEdit, rejectedEdits } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import { isMerging, ownStart } from "../rules/own-work.ts";
import { isScratchFile } from "../rules/scratch-files.ts";
import { cleanPath } from "../rules/task-contract.ts";
import { DECLARES_TEST } from "../rules/test-patterns.ts";
import type { Run } from "../run.ts";
import type { CommitRange } from "../workspace/run-repository.ts";
import { testLayout } from "./commands.ts";
import type { TurnResult } from "./run-turn.ts";
import type { TurnSpec } from "./turn-spec.ts";

export const SCRATCH = "looks like a scratch file";

export interface FilteredWork {
  readonly work: CommitRange;
  /** Edits that the agent may not make, and files that may be scratch. It is told of them, and gets another try. */
  readonly forbidden: readonly RejectedEdit[];
  /** Scratch files, and files that git could not take. They cost no try. */
  readonly dropped: readonly RejectedEdit[];
}

/** A turn's work without the files that must stay off the branch. The rest of the turn stands. */
export async function filterEdits<R>(
  run: Run,
  spec: TurnSpec<R>,
  { work, leftOut }: TurnResult,
  result: unknown,
): Promise<FilteredWork> {
  const { state, config, repository, executor } = run;
  const redacted = (edits: readonly RejectedEdit[]): RejectedEdit[] =>
    edits.map((edit) => ({ ...edit, path: executor.redact(edit.path) }));
  if (work.commit === work.from) return { work, forbidden: [], dropped: redacted(leftOut) };

  const { surely, maybe } = await scratchFiles(run, spec, work, result);
  const scratch = [...surely, ...maybe];
  const asScratch = (path: string): RejectedEdit => ({ path, reason: SCRATCH });
  const edits = (await repository.edits(work)).filter(({ path }) => !scratch.includes(path));
  const forbidden = rejectedEdits(edits, spec.scope, {
    ...(await testLayout(run, work.from)),
    protectedPaths: config.run.protected_paths,
    holdsSecret: (text) => executor.redact(text) !== text,
    // The suite is measured only once the conflicts of a merge are resolved.
    hasReport: state.purpose !== "review" && !isMerging(state) && (await run.startResults())?.tests !== undefined,
  });
  const out = new Set([...scratch, ...forbidden.map(({ path }) => path)]);
  const commit =
    out.size === 0 ? work.commit : await repository.apply(work, work.from, "Draft", (path) => !out.has(path));
  return {
    work: { from: work.from, commit },
    forbidden: redacted([...forbidden, ...maybe.map(asScratch)]),
    dropped: redacted([...leftOut, ...surely.map(asScratch)]),
  };
}

async function scratchFiles<R>(
  run: Run,
  spec: TurnSpec<R>,
  work: CommitRange,
  result: unknown,
): Promise<Record<"surely" | "maybe", string[]>> {
  const { state, repository } = run;
  const draft = ownValue(state.drafts, spec.key);
  const wanted = new Set([
    ...(keptFiles.safeParse(result).data?.keep_files.map(cleanPath) ?? []),
    ...(draft ? await repository.paths(draft) : []),
    ...state.tasks.flatMap(({ files }) => files),
  ]);
  const existing = (await repository.files(work.from)).map(({ path }) => path);
  const isTester = spec.agent.duty === "test";
  const known = new Set(existing);
  const added = (await repository.edits(work)).filter(
    ({ path, after }) =>
      !known.has(path) && !wanted.has(path) && !(isTester && (run.isTest(path) || DECLARES_TEST.test(after))),
  );
  if (added.length === 0) return { surely: [], maybe: [] };
  const surroundings = {
    rootFiles: existing.filter((path) => !path.includes("/")),
    request: [state.request.title, state.request.body, ...state.request.notes].join("\n"),
    changes: await repository.edits({ from: ownStart(state), commit: work.commit }),
    isTest: run.isTest,
  };
  const judged = (verdict: string): string[] =>
    added.filter((edit) => isScratchFile(edit, surroundings) === verdict).map(({ path }) => path);
  return { surely: judged("surely"), maybe: judged("maybe") };
}
