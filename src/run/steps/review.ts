import { isChecking } from "../../plan/roster/roles.ts";
import { checkResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import {
  changeMaterial,
  documentsFor,
  findingsMaterial,
  outlineMaterial,
  requestMaterial,
  storyMaterial,
} from "../prompts/material.ts";
import { shortened } from "../prompts/prompt.ts";
import { READ_ONLY, type Scope } from "../rules/edits.ts";
import type { Stage } from "../rules/stages.ts";
import { cleanPath } from "../rules/task-contract.ts";
import { isTestFile } from "../rules/test-parts.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import { verifyCommands } from "./repair.ts";
import { openFindings, rework } from "./rework.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { verifyAll } from "./verify.ts";

const MAX_FINDINGS = 50;
const MAX_MESSAGE = 1000;

/** A stage on the built change: a checker's, or that of a later writer such as the designer. */
export async function review(run: Run, stage: Stage): Promise<void> {
  const { state } = run;
  while (!state.done.includes(stage.key)) {
    if (openFindings(state, stage.key).length > 0) await rework(run, stage);
    await runReview(run, stage);
  }
}

async function runReview(run: Run, stage: Stage): Promise<void> {
  const { state, repository } = run;
  const { key, agent, story } = stage;
  const checks = isChecking(agent.duty);
  // What a checker that only reads hands on is its report.
  const reports = checks && agent.policy === "read-only" ? agent.produces : [];
  const earlier = state.findings.filter(({ by, addressed }) => by === key && addressed);
  const failure = await runWithRetries(run, {
    key: `turn:${key}`,
    agent,
    title: story ? `${story.id} ${story.title}` : state.request.title,
    wave: null,
    scope: await scopeOf(run, stage),
    instruction: checks
      ? `${INSTRUCTIONS.check} ${reports.length > 0 ? INSTRUCTIONS.report : ""}`.trim()
      : `${INSTRUCTIONS.improve} Leave \`result.findings\` empty.`,
    material: [
      requestMaterial(state),
      ...documentsFor(agent, state),
      ...(story ? [storyMaterial(story), { heading: "Your part", text: `Story ${story.id} alone.` }] : []),
      outlineMaterial(
        state.tasks.filter((task) => task.kind !== "test" && (!story || task.story === story.id)),
        "What was planned",
      ),
      ...(await changeMaterial(run)),
      findingsMaterial(earlier, "Your earlier findings, which the implementer has since worked on"),
    ],
    commands: verifyCommands(run),
    result: checkResult,
    commit: { type: checks ? "refactor" : "feat", title: `Apply the ${agent.role}'s changes` },
    async judge({ result, work, isLastTry }) {
      if (work.commit === work.from) return { proved: false };
      const { failure } = await verifyAll(run, work.commit);
      if (!failure) return { proved: true };
      const blocks = checks && result.findings.some(({ blocking }) => blocking);
      // A failing test is the best evidence for a finding, and the implementer must then pass it.
      if (blocks && (await repository.paths(work)).every(isTestFile)) return { proved: false };
      if (!blocks && !isLastTry) return failure;
      addRemark(run, `The ${agent.role}'s own edits failed verification and were left out.`);
      return { proved: false, discard: true };
    },
    accept({ findings }, _changed, notes) {
      if (checks) state.checked = true;
      if (notes !== "") for (const name of reports) state.documents[story ? `${name} ${story.id}` : name] = notes;
      // Unfinished edits for its earlier findings, which a person has since overruled.
      delete state.drafts[`tests:${key}`];
      delete state.drafts[`code:${key}`];
      const ranked = checks ? findings.toSorted((a, b) => Number(b.blocking) - Number(a.blocking)) : [];
      state.findings = [
        ...state.findings.filter(({ by, blocking }) => by !== key || blocking),
        ...ranked.slice(0, MAX_FINDINGS).map(({ file, message, ...finding }) => ({
          ...finding,
          by: key,
          file: file.trim() === "" ? "" : cleanPath(file.slice(0, 500)),
          message: shortened(message, MAX_MESSAGE),
          addressed: false,
        })),
      ];
      if (state.purpose === "review" || openFindings(state, key).length === 0) state.done.push(key);
    },
  });
  if (failure) throw new Stop("failed", `The ${agent.role} could not finish. ${failure.error}`);
}

/** A checker's own files are those of the diff. A writer that builds or documents may need new ones. */
async function scopeOf({ state, repository }: Run, { agent }: Stage): Promise<Scope> {
  if (agent.policy === "read-only" || state.purpose === "review") return READ_ONLY;
  if (!isChecking(agent.duty) && agent.policy === "writer") return { files: "any", tests: "frozen" };
  const files = await repository.paths({ from: state.base, commit: state.head });
  return { files, tests: agent.policy === "writer" ? "add" : "frozen" };
}
