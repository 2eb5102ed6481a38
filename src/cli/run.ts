import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { createInterface } from "node:readline/promises";
import { configuredAuthor, recentSubjects } from "../git/authorship.ts";
import { resolveCommit } from "../git/range.ts";
import { hasUncommittedWork } from "../git/read-change.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { withDocuments } from "../project/plan-for.ts";
import type { ExecuteOptions } from "../run/create-run.ts";
import { execute } from "../run/execute.ts";
import { newState, resumed } from "../run/lifecycle.ts";
import { liveProgress, plainProgress } from "../run/progress.ts";
import { runJson } from "../run/run-json.ts";
import type { RunState } from "../run/state.ts";
import { RunStore } from "../run/store.ts";
import { summaryBlocks } from "../run/summary/markdown.ts";
import { summaryText } from "../run/summary/text.ts";
import { asDiskFull } from "../run/workspace/disk.ts";
import { RunRepository } from "../run/workspace/run-repository.ts";
import { copyOut, unverifiedRef } from "../run/workspace/transfer.ts";
import { MAX_FILE_BYTES, textOf } from "../text/files.ts";
import { describeProblem, InputError } from "../text/input-error.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { filesOf, projectOf } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";
import { readText, sourceName } from "./read-text.ts";

const MAX_TITLE = 256;
const DEFAULT_AUTHOR = { name: "Swarmgate", email: "swarmgate@localhost" };

interface RunFlags {
  readonly title?: string;
  readonly bodyFile?: string;
  readonly recipe?: string;
  readonly base?: string;
  readonly resume?: string;
  readonly yes?: boolean;
  readonly json?: boolean;
}

/** Returns the exit code: 0 only for a run that is complete, found nothing to change, or waits for its plan's approval. */
export async function runCommand(options: RunFlags): Promise<number> {
  checkUsage(options);
  const { bodyFile, resume, yes = false } = options;
  const body =
    bodyFile === undefined ? "" : textOf(sourceName(bodyFile), await readText(bodyFile, MAX_FILE_BYTES)).trim();
  const repository = await openRepository(process.cwd());
  const { config, roster } = await projectOf(repository);
  if (!config.ok) throw new InputError(config.problems);
  for (const problem of roster.problems) warn(`Skipped ${escapeInvisible(describeProblem(problem))}`);

  const project = { config: config.value, roster };
  let state =
    resume === undefined
      ? await createState(repository, project, options, body)
      : (await RunStore.of(repository, resume)).load();
  if (resume !== undefined) state = resumed(state, { notes: body ? [body] : [], approve: yes });
  const store = await RunStore.of(repository, state.id);

  const cancel = new AbortController();
  const onSignal = (): void => cancel.abort();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, onSignal);
  const isLive = process.stderr.isTTY && !process.env.CI;
  const progress = isLive ? liveProgress(process.stderr) : plainProgress(process.stderr);
  const canPrompt = isLive && process.stdin.isTTY && !options.json;
  const summary = join(store.folder, "summary.md");
  try {
    while (state.status === "running") {
      await execute(state, {
        ...project,
        checkout: repository.root,
        store,
        env: process.env,
        progress,
        signal: cancel.signal,
      });
      const answer = canPrompt ? await askAboutPlan(state, cancel.signal) : undefined;
      if (answer) state = resumed(state, answer);
    }

    await copyOut(repository.root, new RunRepository(store.gitDir, state.author), state);
    store.save(state);
    writeFileSync(summary, `${summaryBlocks(state).join("\n\n")}\n`);
  } catch (error) {
    const diskFull = asDiskFull(error, store.folder);
    if (!diskFull) throw error;
    // The run cannot be saved as failed. Its last saved state, if it has one, can be resumed.
    warn(diskFull.message);
    if (options.json) printJson(runJson({ ...state, status: "failed", reason: diskFull.message, head: state.start }));
    return 1;
  }
  const next = nextSteps(state, relative(process.cwd(), summary));
  if (options.json) printJson(runJson(state));
  // The prompt has already shown the plan.
  else if (canPrompt && state.status === "awaiting_plan_approval") print(next);
  else print(`${summaryText(state)}\n\n${next}`);
  return ["completed", "no_change", "awaiting_plan_approval"].includes(state.status) ? 0 : 1;
}

function checkUsage({ title, recipe, base, resume, bodyFile }: RunFlags): void {
  const given = Object.entries({ title, recipe, base, resume, "body-file": bodyFile }).filter(
    ([, value]) => value !== undefined,
  );
  const [empty] = given.find(([, value]) => value?.trim() === "") ?? [];
  if (empty) throw new InputError(`--${empty} is empty. Give it a value, or leave it out.`);
  if (resume === undefined && title === undefined)
    throw new InputError("Say what to do with --title, or go on with --resume ID.");
  const [unchangeable] =
    given.find(([name]) => resume !== undefined && ["title", "recipe", "base"].includes(name)) ?? [];
  if (unchangeable)
    throw new InputError(
      `A run keeps its ${unchangeable}, so --resume takes no --${unchangeable}. Give corrections with --body-file.`,
    );
  if ((title?.length ?? 0) > MAX_TITLE)
    throw new InputError(`--title is past ${MAX_TITLE} characters. Put the details in --body-file.`);
}

async function createState(
  repository: Repository,
  { config, roster }: Pick<ExecuteOptions, "config" | "roster">,
  options: RunFlags,
  body: string,
): Promise<RunState> {
  const start = await resolveCommit(repository, options.base ?? "HEAD");
  if (options.base === undefined && (await hasUncommittedWork(repository))) {
    warn("The run starts from HEAD. Your uncommitted work is left out, and left alone.");
  }
  const newRunOptions = {
    purpose: "build",
    request: { title: options.title?.trim() ?? "", body, labels: [], notes: [] },
    recipe: options.recipe,
    base: start,
    start,
    author: (await configuredAuthor(repository)) ?? DEFAULT_AUTHOR,
    subjects: await recentSubjects(repository, start),
    planApproved: options.yes ?? false,
  } satisfies Parameters<typeof newState>[0];
  return withDocuments(filesOf(repository), (documents) =>
    newState({ ...newRunOptions, documents }, config, roster, new Date()),
  );
}

/** Asks the user to approve or correct the plan. Undefined means no answer, and leaves the run waiting. */
async function askAboutPlan(
  state: RunState,
  cancelled: AbortSignal,
): Promise<Parameters<typeof resumed>[1] | undefined> {
  if (state.status !== "awaiting_plan_approval") return undefined;
  warn(`\n${summaryText(state)}\n`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the interface without settling `question`, so the close has to abort it.
  const closed = new AbortController();
  terminal.once("close", () => closed.abort());
  const question = terminal.question("Build this plan? Type y, a correction, or nothing to decide later: ", {
    signal: AbortSignal.any([closed.signal, cancelled]),
  });
  const answer = (await question.catch(() => "")).trim();
  terminal.close();
  if (/^(?:no?)?$/i.test(answer)) return undefined;
  return /^y(?:es)?$/i.test(answer) ? { notes: [], approve: true } : { notes: [answer], approve: false };
}

function nextSteps(state: RunState, summary: string): string {
  const resume = `swarmgate run --resume ${state.id}`;
  return [
    state.head !== state.start && `Branch: ${state.branch}`,
    Object.values(state.drafts).some(({ from, commit }) => from !== commit) &&
      `Unverified edits: ${unverifiedRef(state)}`,
    `${state.head === state.start ? "Summary" : "Summary for a pull request"}: ${summary}`,
    state.status === "awaiting_plan_approval" &&
      `To build it: ${resume} --yes\nTo correct it: ${resume} --body-file FILE`,
    state.status === "blocked" && `To answer: ${resume} --body-file FILE`,
    state.status === "no_change" && `If something does need to change, say what: ${resume} --body-file FILE`,
    !["completed", "no_change", "awaiting_plan_approval"].includes(state.status) && `To go on: ${resume}`,
  ]
    .filter(Boolean)
    .join("\n");
}
