import type { Change } from "../change/change.ts";
import { parseDiff } from "../change/parse-diff.ts";
import { normalizeLabel } from "../config/labels.ts";
import { SIZED_RECIPES } from "../config/sized-recipes.ts";
import { commitsBefore } from "../git/past-commits.ts";
import { currentRange, type Range, rangeBetween } from "../git/range.ts";
import { hasUncommittedWork, MAX_DIFF_BYTES, readChange, readFirstCommit } from "../git/read-change.ts";
import { openRepository, type Repository } from "../git/repository.ts";
import { planJson } from "../plan/plan.ts";
import { type CommentOptions, renderPlanComment } from "../plan/render/comment.ts";
import { renderPlanText } from "../plan/render/terminal.ts";
import { localMemory } from "../project/outcomes/memory.ts";
import { planFor, type Sources } from "../project/plan-for.ts";
import { loadProject, type Project } from "../project/project.ts";
import { originUrl } from "../setup/origin.ts";
import { MAX_FILE_BYTES, textOf } from "../text/files.ts";
import { describeProblem, InputError } from "../text/input-error.ts";
import { escapeInvisible } from "../text/terminal.ts";
import { enclosingRepository, filesOf } from "./local-project.ts";
import { print, printJson, warn } from "./output.ts";
import { readText, sourceName } from "./read-text.ts";
import { withRemoteChange } from "./remote.ts";

interface PlanOptions {
  readonly base?: string;
  readonly head?: string;
  readonly diff?: string;
  readonly pr?: string;
  readonly title?: string;
  readonly bodyFile?: string;
  readonly label?: readonly string[];
  readonly json?: boolean;
  readonly markdown?: boolean;
}

interface PlanInput {
  readonly change: Change;
  readonly project: Project;
  readonly sources: Sources;
  readonly comment?: CommentOptions;
}

const EMPTY_CHANGE: Change = { kind: "issue", title: "", body: "", labels: [], files: [], truncated: false };

export async function planCommand(options: PlanOptions): Promise<void> {
  checkUsage(options);
  const body = options.bodyFile === undefined ? undefined : await readBody(options.bodyFile);
  const render = async ({ change, project, sources, comment }: PlanInput): Promise<void> => {
    if (!project.config.ok) throw new InputError(project.config.problems);
    for (const problem of project.roster.problems) warn(`Skipped ${escapeInvisible(describeProblem(problem))}`);
    const described: Change = {
      ...change,
      title: options.title ?? change.title,
      body: body ?? change.body,
      labels: [...change.labels, ...(options.label ?? [])],
    };
    for (const name of unsizedRecipes(described, project)) {
      warn(`The label swarm:${name} would start the recipe ${name}. This is the plan without it.`);
    }
    const plan = await planFor(described, project, sources);
    if (options.json) printJson(planJson(plan));
    else print(options.markdown ? renderPlanComment(plan, comment) : renderPlanText(plan));
  };
  await (options.pr ? withRemoteChange(options.pr, render) : render(await readPlanInput(options)));
}

/** The recipes that an issue's labels name, and that risk never picks. */
function unsizedRecipes({ kind, labels }: Change, { roster }: Project): string[] {
  const named = kind === "issue" ? labels.map(normalizeLabel) : [];
  return [...roster.recipes.keys()].filter(
    (name) => named.includes(`swarm:${name}`) && !SIZED_RECIPES.some((sized) => sized === name),
  );
}

function checkUsage(options: PlanOptions): void {
  // An unset shell variable, as in `--base "$BASE"`, must not silently plan something else.
  const { base, head, diff, pr, bodyFile } = options;
  const [empty] =
    Object.entries({ base, head, diff, pr, "body-file": bodyFile }).find(([, value]) => value === "") ?? [];
  if (empty) throw new InputError(`--${empty} is empty. Give it a value, or leave it out.`);

  const sources = Object.entries({ base, diff, pr }).flatMap(([name, value]) => (value ? [`--${name}`] : []));
  if (sources.length > 1) throw new InputError(`${sources.join(" and ")} each name a change. Give only one.`);
  if (options.json && options.markdown)
    throw new InputError("--json and --markdown each choose a format. Give only one.");
  if (head && !base) throw new InputError("--head needs --base. Name the branch that it would merge into.");
  if (diff === "-" && bodyFile === "-") {
    throw new InputError("--diff and --body-file cannot both read standard input. Give one of them a file.");
  }
  if (sources.length === 0 && options.title?.trim() === "") throw new InputError("--title is empty. Say what to plan.");
}

async function readBody(path: string): Promise<string> {
  return textOf(sourceName(path), await readText(path, MAX_FILE_BYTES));
}

async function readPlanInput({ base, head, diff, title }: PlanOptions): Promise<PlanInput> {
  if (diff) return { change: await readDiff(diff), ...(await readProjectAndSources(await enclosingRepository())) };
  if (title && !base) return { change: EMPTY_CHANGE, ...(await readProjectAndSources(await enclosingRepository())) };
  return readCommits(base, head);
}

async function readProjectAndSources(
  repository: Repository | undefined,
  range?: Range,
): Promise<Omit<PlanInput, "change">> {
  const read = filesOf(repository);
  const project = await loadProject(read);
  const history = repository && { pastCommits: (paths: readonly string[]) => commitsBefore(repository, range, paths) };
  return { project, sources: { read, memory: await localMemory(project, repository), ...history } };
}

async function readDiff(path: string): Promise<Change> {
  const file = sourceName(path);
  const files = parseDiff(await readText(path, MAX_DIFF_BYTES), file);
  // An empty diff usually means that the command before the pipe failed.
  if (files.length === 0) throw new InputError({ file, message: "The diff is empty. Check the command that made it." });
  return { ...EMPTY_CHANGE, kind: "diff", files };
}

async function readCommits(base: string | undefined, head: string | undefined): Promise<PlanInput> {
  const repository = await openRepository(process.cwd()).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${error.message}\nRun this in a git repository, or give --diff, --pr or --title.`);
  });
  const range = await (base ? rangeBetween(repository, base, head ?? "HEAD") : currentRange(repository));
  const [change, { project, sources }, uncommitted, repositoryUrl] = await Promise.all([
    readChange(repository, range),
    readProjectAndSources(repository, range),
    head === undefined && hasUncommittedWork(repository),
    originUrl(repository, process.env),
  ]);
  if (!base && project.config.ok) warn(`Planning ${range.name}.`);
  if (uncommitted && project.config.ok) {
    warn("Uncommitted work is left out. To plan it: git diff HEAD | swarmgate plan --diff -");
  }
  const location = repositoryUrl ? { repositoryUrl, head: range.to, base: range.from ?? range.to } : undefined;
  const firstCommit = (): ReturnType<typeof readFirstCommit> => readFirstCommit(repository, range);
  return { change, project, sources: { ...sources, firstCommit }, comment: { location } };
}
