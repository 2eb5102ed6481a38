import type * as z from "zod";
import { documentResult, planResult, storiesResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { findingsMaterial, outlineMaterial, storyMaterial } from "../prompts/material.ts";
import { shortened } from "../prompts/prompt.ts";
import { READ_ONLY } from "../rules/edits.ts";
import { ownValue } from "../rules/own-value.ts";
import type { Stage } from "../rules/stages.ts";
import { planRefusal, storiesRefusal, toRunTask, wholeTasks } from "../rules/task-contract.ts";
import { kindKey } from "../rules/work-kind.ts";
import { type Run, Stop } from "../run.ts";
import type { RunTask } from "../state.ts";
import { runWithRetries } from "./run-with-retries.ts";

// The read-only stages before anything is built: documents, stories and the task contract.

const MAX_DOCUMENT = 30_000;

interface DocumentSpec<R> {
  readonly instruction: string;
  readonly result: z.ZodType<R>;
  whyRefused(result: R): string | undefined;
  keep(result: R): void;
}

export function prepare(run: Run, stage: Stage): Promise<void> {
  const { state, config } = run;
  const { agent, story } = stage;
  if (agent.duty === "plan") {
    return write(run, stage, {
      instruction: INSTRUCTIONS.plan,
      result: planResult,
      whyRefused: ({ tasks, cannot_split, task_kind }) =>
        cannot_split || (task_kind === "none" && tasks.length === 0)
          ? undefined
          : planRefusal(tasks, config.run.protected_paths, run.isTest),
      keep: (plan) => {
        // A plan that has tasks changes something, whatever it says.
        const kind = plan.task_kind === "none" && plan.tasks.length > 0 ? "behaviour" : plan.task_kind;
        if (kind) state.declaredKinds[kindKey(story?.id)] = kind;
        else delete state.declaredKinds[kindKey(story?.id)];
        state.tasks = [...state.tasks.filter((task) => story && task.story !== story.id), ...tasksOf(run, stage, plan)];
        // Planners finish in any order, and the waves must not depend on which.
        const place = (task: RunTask): number => state.stories.findIndex(({ id }) => id === task.story);
        state.tasks.sort((a, b) => place(a) - place(b));
      },
    });
  }
  if (agent.produces.includes("stories")) {
    return write(run, stage, {
      instruction: INSTRUCTIONS.stories,
      result: storiesResult,
      whyRefused: ({ stories }) => storiesRefusal(stories),
      keep: ({ stories }) => {
        state.stories = stories;
        state.documents.stories = stories
          .map(storyMaterial)
          .map(({ heading, text }) => `${heading}: ${text}`)
          .join("\n\n");
      },
    });
  }
  return write(run, stage, {
    instruction: `${INSTRUCTIONS.document} It is known as: ${agent.produces.join(", ") || "notes"}.`,
    result: documentResult,
    whyRefused: ({ document }) => (document.trim() === "" ? "The document is empty." : undefined),
    keep: ({ document }) => {
      const text = shortened(document, MAX_DOCUMENT);
      for (const name of agent.produces)
        state.documents[name] = story ? `${ownValue(state.documents, name) ?? ""}\n\n${text}` : text;
    },
  });
}

function tasksOf(
  { state }: Run,
  { story }: Stage,
  { tasks, cannot_split, task_kind }: z.output<typeof planResult>,
): RunTask[] {
  const title = story?.title ?? state.request.title;
  if (cannot_split && !(task_kind === "none" && tasks.length === 0)) {
    state.fallbackReason = `The planner found that the work cannot be split: ${shortened(cannot_split, 500)}`;
    const acceptance = [...(story?.acceptance ?? []), ...tasks.slice(0, 30).flatMap((task) => task.acceptance)];
    return wholeTasks(title, [...new Set(acceptance)], story?.id);
  }
  return tasks.map((task) => toRunTask(task, false, story?.id));
}

async function write<R>(run: Run, { key, agent, story }: Stage, document: DocumentSpec<R>): Promise<void> {
  const { state } = run;
  const earlier = agent.duty === "plan" ? state.tasks.filter((task) => task.story === story?.id) : [];
  const failure = await runWithRetries(run, {
    key: `turn:${key}`,
    agent,
    title: story ? `${story.id} ${story.title}` : state.request.title,
    wave: null,
    scope: READ_ONLY,
    instruction: document.instruction,
    material: [
      ...(story ? [storyMaterial(story), { heading: "Your part", text: `Story ${story.id} alone.` }] : []),
      outlineMaterial(earlier, "The plan so far, which yours replaces"),
      findingsMaterial(
        state.findings.filter(({ blocking }) => blocking),
        "Findings to resolve",
      ),
    ],
    result: document.result,
    commit: { type: "docs", title: key },
    async validate({ result }) {
      const refusal = document.whyRefused(result);
      return refusal ? { kind: "rejected", error: `The answer was refused.\n${refusal}` } : undefined;
    },
    accept(result) {
      document.keep(result);
      state.done.push(key);
    },
  });
  if (failure) throw new Stop("failed", `The ${agent.role} gave nothing usable. ${failure.error}`);
}
