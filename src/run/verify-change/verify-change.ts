import { fileKind } from "../../change/file-kind.ts";
import { InputError } from "../../text/input-error.ts";
import { createWorkspace } from "../create-workspace.ts";
import {
  type ChangeProof,
  type HunkResults,
  NO_FINDINGS,
  type SuiteFindings,
  verdictOf,
} from "../rules/change-proof.ts";
import { isNewRefusal, type Refusal } from "../rules/network.ts";
import { compareCode } from "../rules/same-code.ts";
import { withScripts } from "../rules/test-parts.ts";
import { sourceEdits } from "../rules/work-kind.ts";
import { quoted } from "../steps/commands.ts";
import { refusalWords } from "../summary/refusals.ts";
import {
  type CommandOptions,
  createCommandExecutor,
  type TemporaryRepository,
  withTemporaryRepository,
} from "../temporary-repository.ts";
import { copyIn } from "../workspace/transfer.ts";
import type { ChangeUnderTest } from "./change-under-test.ts";
import { compareSuites } from "./compare-suites.ts";
import { undoHunks } from "./undo-hunks.ts";

export const DEFAULT_TIME_LIMIT_MINUTES = 10;

const GITHUB_SETTINGS = /^\.github\/.*\.ya?ml$/;
const NO_HUNKS: HunkResults = { untested: [], undecided: [], tested: 0 };

export interface VerifyOptions extends CommandOptions {
  /** The commit that the change starts from, which for a pull request is the merge base. */
  readonly base: string;
  readonly head: string;
  readonly timeLimitMinutes: number;
}

/**
 * Finds out what a change's tests show. It needs no model, works in a copy of the repository, and leaves nothing behind.
 * @throws InputError if the tests cannot be run at all.
 */
export function verifyChange(options: VerifyOptions): Promise<ChangeProof> {
  return withTemporaryRepository((temporary) => verifyIn(temporary, options));
}

async function verifyIn(temporary: TemporaryRepository, options: VerifyOptions): Promise<ChangeProof> {
  const { repository, scratch } = temporary;
  const { checkout, config, progress, base, head } = options;
  const deadline = performance.now() + options.timeLimitMinutes * 60_000;
  const { missingSubmodules } = await copyIn(checkout, repository, { base, start: head, head: base });
  const edits = await repository.edits({ from: base, commit: head });
  const proofOf = (found: SuiteFindings, changesSource: boolean, hunks = NO_HUNKS): ChangeProof => {
    const { breakage: _breakage, turnsGreen: _turnsGreen, obstacle: _obstacle, notes, ...lists } = found;
    return { version: 1, ...verdictOf(found, changesSource), base, head, ...lists, ...hunks, notes };
  };
  if (edits.every(({ path }) => fileKind(path) === "docs" || GITHUB_SETTINGS.test(path)))
    return proofOf(NO_FINDINGS, false);

  const refusals: Refusal[] = [];
  const executor = await createCommandExecutor(options, temporary, (refusal) => {
    if (!isNewRefusal(refusals, refusal)) return;
    refusals.push(refusal);
    for (const text of refusalWords([refusal])) progress.note(text);
  });
  const workspace = await createWorkspace({ ...options, repository, executor, scratch, start: head, deadline });
  const commands = config.run.verify.test
    ? config.run.verify
    : { ...(await workspace.detectCommands(base)).verify, build: config.run.verify.build };
  const [manifest = ""] = await repository.read([`${head}:package.json`]);
  const layout = {
    isTest: workspace.isTest,
    commands: withScripts(
      Object.values(commands).filter((one) => one !== undefined),
      manifest,
    ),
  };
  const source = sourceEdits(edits, layout);
  const changesSource = source.some(({ isExcerpt }) => isExcerpt) || compareCode(source) !== "same";
  if (commands.test === undefined) {
    if (!changesSource) return proofOf(NO_FINDINGS, false);
    throw new InputError("No test command was found. Set `run.verify.test` in .github/swarm.yml.");
  }

  const change: ChangeUnderTest = {
    repository,
    verifier: workspace.verifier,
    progress,
    config,
    commands,
    layout,
    base,
    head,
    edits,
    deadline,
  };
  const began = performance.now();
  const { findings, atHead } = await compareSuites(change, commands.test, changesSource);
  const notes = [
    ...findings.notes,
    ...refusalWords(refusals),
    ...(config.run.verify.test
      ? []
      : [`\`run.verify.test\` is not set, so the tests ran with ${quoted(commands.test)}.`]),
    ...(missingSubmodules.length > 0 ? [`The checkout lacks these submodules: ${missingSubmodules.join(", ")}.`] : []),
  ];
  // While tests fail, or none has run, undoing a hunk shows nothing.
  const canUndo = changesSource && atHead && !findings.obstacle && verdictOf(findings, true).verdict !== "broken";
  const undoOptions = {
    atHead: atHead?.tests,
    flaky: findings.flaky,
    suiteMs: (performance.now() - began) / 2,
    nearestOnly: false,
  };
  return proofOf({ ...findings, notes }, changesSource, canUndo ? await undoHunks(change, undoOptions) : NO_HUNKS);
}
