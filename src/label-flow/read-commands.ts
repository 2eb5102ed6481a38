import type { Change } from "../change/change.ts";
import { isPerson } from "../config/accounts.ts";
import { configOrDefaults } from "../config/config.ts";
import { normalizeLabel } from "../config/labels.ts";
import { permissionOf } from "../github/access.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { LabelEvent, Thread } from "../github/thread.ts";
import { readThread } from "../github/thread.ts";
import type { Plan } from "../plan/plan.ts";
import { resolveRoles } from "../plan/routing/resolve-roles.ts";
import type { Login } from "../primitives.ts";
import { memoryOf, projectAt } from "../project/from-github.ts";
import { planFor } from "../project/plan-for.ts";
import type { Project } from "../project/project.ts";
import { forkRefusalReason } from "../run/agents/runners/index.ts";
import { commandEvents, commandKindOf, commandsOf, type IsWriter, type LabelCommand } from "./rules/commands.ts";
import { namedRecipe, notWriterReason, refusalReason } from "./rules/refusals.ts";

/** What the labels on an issue or a pull request ask for. */
export interface ThreadCommands {
  readonly thread: Thread;
  readonly project: Project;
  readonly isWriter: IsWriter;
  readonly commands: readonly LabelCommand[];
  readonly refusals: readonly Refusal[];
}

export interface Refusal {
  readonly event: LabelEvent;
  readonly why: string;
}

export async function readCommands(repo: Repo, number: number): Promise<ThreadCommands> {
  const thread = await readThread(repo, number);
  const project = await projectAt(repo, thread.defaultBranch.tip);
  const mayOrder = await writersAmong(
    repo,
    project,
    commandEvents(thread).filter(({ kind }) => kind === "labeled"),
  );
  const { wishes, refused } = commandsOf(thread, mayOrder, Date.now());
  const { config, roster } = project;
  const facts = { thread, config, roster, forkRefusalReason: forkRefusalReason(configOrDefaults(config).run) };
  const obstacles = wishes.map((wish) => ({ wish, why: refusalReason(wish, facts) }));
  return {
    thread,
    project,
    isWriter: mayOrder,
    commands: obstacles.flatMap(({ wish, why }) => (why === undefined ? wish : [])),
    refusals: [
      ...refused.map((event) => ({ event, why: notWriterReason(event) })),
      ...obstacles.flatMap(({ wish, why }) => (why === undefined ? [] : { event: wish.event, why })),
    ],
  };
}

/** Which of these acts' accounts are people with write access. */
export async function writersAmong(
  repo: Repo,
  project: Project,
  acts: readonly { by: Login | null }[],
): Promise<IsWriter> {
  const { gate } = configOrDefaults(project.config);
  const writers = new Set<Login | null>();
  for (const login of new Set(acts.map(({ by }) => by))) {
    if (isPerson(login, gate) && ["admin", "write"].includes((await permissionOf(repo, login)) ?? ""))
      writers.add(login);
  }
  return (login) => writers.has(login);
}

/** The thread's labels, without those start labels that nobody entitled has set. */
export function labelsFor({ thread, refusals }: ThreadCommands): string[] {
  const refused = refusals.map(({ event }) => event.label);
  return thread.labels.filter(
    (label) => commandKindOf(label, false) !== "start" || !refused.includes(normalizeLabel(label)),
  );
}

/** The plan for an issue's text. A label that names a recipe outright decides the team. */
export async function planIssue(
  repo: Repo,
  found: ThreadCommands,
  wish: LabelCommand,
  text: Pick<Change, "title" | "body">,
): Promise<Plan> {
  const { thread, project } = found;
  const change = { ...text, kind: "issue", labels: labelsFor(found), files: [], truncated: false } as const;
  const plan = await planFor(change, project, {
    memory: await memoryOf(repo, project, thread.outcomesTip),
    read: filesAt(repo, thread.defaultBranch.tip),
  });
  const recipe = project.roster.recipes.get(namedRecipe(wish) ?? "");
  // An issue's waves are the planner's to decide.
  return {
    ...plan,
    waves: [],
    roles: recipe
      ? resolveRoles(
          recipe,
          plan.risk.signals.map(({ id }) => id),
        )
      : plan.roles,
  };
}
