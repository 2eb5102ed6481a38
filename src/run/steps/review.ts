import { isChecking } from "../../plan/roster/roles.ts";
import { checkResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import {
  changeMaterial,
  findingsMaterial,
  outlineMaterial,
  proofMaterial,
  storyMaterial,
} from "../prompts/material.ts";
import { shortened } from "../prompts/prompt.ts";
import { READ_ONLY, type Scope } from "../rules/edits.ts";
import type { Stage } from "../rules/stages.ts";
import { cleanPath } from "../rules/task-contract.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import type { WorkKind } from "../state.ts";
import { descriptionFrom } from "./description.ts";
import { openFindings, rework, reworkPlan } from "./rework.ts";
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

/** A checker that the builder waits for. It reads the plan, and a blocking finding goes back to the planner. */
export async function reviewPlan(run: Run, stage: Stage): Promise<void> {
  if (openFindings(run.state, stage.key).length > 0) await reworkPlan(run, stage);
  else await runReview(run, stage, true);
}

async function runReview(run: Run, stage: Stage, isOfPlan = false): Promise<void> {
  const { state, repository } = run;
  const { key, agent, story } = stage;
  const checks = isChecking(agent.duty);
  const confirmsKind = checks && state.purpose === "build" && state.kind !== undefined;
  const describes = checks && state.purpose === "build" && !isOfPlan && !story;
  const reports = checks && agent.policy === "read-only" && agent.produces.length > 0;
  const earlier = state.findings.filter(({ by, addressed }) => by === key && addressed);
  const instructions = [
    checks
      ? INSTRUCTIONS[isOfPlan ? "checkPlan" : "check"]
      : `${INSTRUCTIONS.improve} Leave \`result.findings\` empty.`,
    reports && !isOfPlan && INSTRUCTIONS.report,
    confirmsKind && INSTRUCTIONS.confirmKind,
    describes && INSTRUCTIONS.describe,
  ];
  const failure = await runWithRetries(run, {
    key: `turn:${key}`,
    agent,
    title: story ? `${story.id} ${story.title}` : state.request.title,
    wave: null,
    scope: isOfPlan ? READ_ONLY : await scopeOf(run, stage),
    instruction: instructions.filter(Boolean).join("\n\n"),
    material: [
      ...(story ? [storyMaterial(story), { heading: "Your part", text: `Story ${story.id} alone.` }] : []),
      outlineMaterial(
        state.tasks.filter((task) => (isOfPlan || task.kind !== "test") && (!story || task.story === story.id)),
        "What was planned",
      ),
      ...proofMaterial(state),
      ...(await changeMaterial(run)),
      findingsMaterial(earlier, "Your earlier findings, which have since been worked on"),
    ],
    result: checkResult,
    commit: { type: checks ? "refactor" : "feat", title: `Apply the ${agent.role}'s changes` },
    async validate({ result, work, isLastTry }) {
      if (work.commit === work.from) return undefined;
      const { failure } = await verifyAll(run, work.commit);
      if (!failure) return undefined;
      const blocks = checks && result.findings.some(({ blocking }) => blocking);
      // A failing test is the best evidence for a finding, and the implementer must then pass it.
      if (blocks && (await repository.paths(work)).every(run.isTest)) return undefined;
      if (!blocks && !isLastTry) return failure;
      addRemark(run, `The ${agent.role}'s own edits failed verification and were left out.`);
      return "discard";
    },
    accept({ findings, task_kind, description }, _changed, notes) {
      if (describes) state.description = descriptionFrom(description) ?? state.description;
      if (checks && !isOfPlan) state.checked = true;
      if (confirmsKind) recordKindOpinion(run, agent.role, task_kind);
      // What such a role hands on to those that consume its work is its notes. Only a report is also worth a reader's time.
      const isConsumed = (name: string): boolean =>
        !checks && run.recipe.roles.some(({ consumes }) => consumes.includes(name));
      for (const name of notes === "" ? [] : agent.produces.filter((one) => reports || isConsumed(one))) {
        state.documents[story ? `${name} ${story.id}` : name] = notes;
      }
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

/** A checker may raise the proof that is asked for, and never lower it. */
function recordKindOpinion(run: Run, role: string, opinion: WorkKind | null): void {
  const { state } = run;
  if (opinion === null || opinion === state.kind) return;
  const text = `The ${role} finds this to be \`${opinion}\`, not \`${state.kind}\`.`;
  if (opinion === "behaviour") state.kindDispute = text;
  else addRemark(run, text);
}

/** A checker's own files are those of the diff. A writer that builds or documents may need new ones. */
async function scopeOf({ state, repository }: Run, { agent }: Stage): Promise<Scope> {
  if (agent.policy === "read-only" || state.purpose === "review") return READ_ONLY;
  if (!isChecking(agent.duty) && agent.policy === "writer") return { files: "any", tests: "frozen" };
  const files = await repository.paths({ from: state.base, commit: state.head });
  return { files, tests: agent.policy === "writer" ? "add" : "frozen" };
}
