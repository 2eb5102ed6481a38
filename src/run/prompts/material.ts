import { fileKind } from "../../change/file-kind.ts";
import type { ActiveRole } from "../rules/stages.ts";
import type { Run } from "../run.ts";
import type { Finding, RunState, RunTask, Story } from "../state.ts";
import { type Material, shortened } from "./prompt.ts";

const MAX_PASTED_LINES = 30;
const MAX_PASTED_CHARACTERS = 3000;
const MAX_DIFF_CHARACTERS = 60_000;

const bullets = (lines: readonly string[]): string => lines.map((line) => `- ${line}`).join("\n");

export function requestMaterial({ request }: RunState): Material {
  return { heading: "The request", text: `${request.title}\n\n${request.body}` };
}

export function storyMaterial({ id, title, acceptance }: Story): Material {
  return { heading: `Story ${id}`, text: `${title}\n\n${bullets(acceptance)}` };
}

export function documentsFor({ consumes }: ActiveRole, { documents }: RunState): Material[] {
  return Object.entries(documents).flatMap(([heading, text]) => (consumes.includes(heading) ? { heading, text } : []));
}

export function findingsMaterial(findings: readonly Finding[], heading = "Findings"): Material {
  return {
    heading,
    text: bullets(findings.map(({ file, line, message }) => `${file}${line ? `:${line}` : ""}: ${message}`)),
  };
}

export function outlineMaterial(tasks: readonly RunTask[], heading: string): Material {
  const outline = ({ title, files, interfaces, acceptance }: RunTask): string =>
    [`${title} (${files.join(", ")})`, interfaces, bullets(acceptance)].filter(Boolean).join("\n");
  return {
    heading,
    text: tasks
      .filter(({ whole }) => !whole)
      .map(outline)
      .join("\n\n"),
  };
}

/** One task and nothing of the others, but for the tests that it must pass. */
export async function taskMaterial(run: Run, task: RunTask): Promise<Material[]> {
  const { state } = run;
  const story = state.stories.find(({ id }) => id === task.story);
  const tests = state.tasks
    .filter(({ id }) => task.depends_on.includes(id))
    .flatMap(({ kind, changed }) => (kind === "test" ? changed : []));
  return [
    task.whole && !story
      ? requestMaterial(state)
      : { heading: `The task${story ? `, of story ${story.id}` : ""}`, text: task.title },
    { heading: "Acceptance criteria", text: bullets(task.acceptance) },
    { heading: "Interfaces to meet", text: task.interfaces },
    { heading: "Pattern to follow", text: task.pattern },
    ...(await filesMaterial(run, "Tests and stubs written for this task", tests)),
    ...(
      await filesMaterial(
        run,
        "Your files as they are",
        task.files.filter((path) => !tests.includes(path)),
      )
    ).filter(({ spare }) => spare),
  ];
}

/** Names the files, and pastes the short ones. */
async function filesMaterial(
  { repository, state }: Run,
  heading: string,
  paths: readonly string[],
): Promise<Material[]> {
  const texts = await repository.read(paths.map((path) => `${state.head}:${path}`));
  const pasted = texts.flatMap((text, at) => {
    const isShort = text.length <= MAX_PASTED_CHARACTERS && text.split("\n").length <= MAX_PASTED_LINES;
    return isShort && text !== "" && !text.includes("\0") ? [`${paths[at]}:\n${text}`] : [];
  });
  return [
    { heading, text: paths.join("\n") },
    { heading: `${heading}: the short ones`, text: pasted.slice(0, 10).join("\n"), spare: true },
  ];
}

/** A lockfile's thousands of lines would crowd out the code. */
function withoutGeneratedFiles(patch: string): string {
  const isByProduct = (part: string): boolean =>
    ["lockfile", "generated"].includes(fileKind(/^diff --git a\/(\S+) b\/\1\n/.exec(part)?.[1] ?? ""));
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .map((part) => (isByProduct(part) ? `${part.slice(0, part.indexOf("\n"))}\n[left out]\n` : part))
    .join("");
}

export async function changeMaterial({ repository, state }: Run): Promise<Material[]> {
  const work = { from: state.base, commit: state.head };
  return [
    {
      heading: `Changed files (git diff ${state.base} HEAD)`,
      text: shortened((await repository.paths(work)).join("\n"), 10_000),
    },
    {
      heading: "The diff",
      text: shortened(withoutGeneratedFiles(await repository.patch(work)), MAX_DIFF_CHARACTERS),
      spare: true,
    },
  ];
}
