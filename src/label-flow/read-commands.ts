import type { Change } from "../change/change.ts";
import { isPerson } from "../config/accounts.ts";
import { configOrDefaults } from "../config/config.ts";
import { normalizeLabel, VERIFY_LABEL, VERIFY_RECIPE } from "../config/labels.ts";
import { readPermission } from "../github/access.ts";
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
import {
  commandEvents,
  commandKindOf,
  type HasWriteAccess,
  type LabelCommand,
  pendingCommands,
} from "./rules/commands.ts";
import { namedRecipe, notWriterReason, refusalReason } from "./rules/refusals.ts";

/** What the labels on an issue or a pull request ask for. */
export interface ThreadCommands {
  readonly thread: Thread;
  readonly project: Project;
  readonly hasWriteAccess: HasWriteAccess;
  readonly commands: readonly LabelCommand[];
  readonly refusals: readonly Refusal[];
}

export interface Refusal {
  readonly event: LabelEvent;
  readonly reason: string;
}

export async function readCommands(repo: Repo, number: number): Promise<ThreadCommands> {
  const thread = await readThread(repo, number);
  const project = await projectAt(repo, thread.defaultBranch.tip);
  const hasWriteAccess = await lookUpWriters(
    repo,
    project,
    commandEvents(thread).filter(({ kind }) => kind === "labeled"),
  );
  const { config, roster } = project;
  // Without a recipe of its name, `swarm:verify` is kept apart, so that it neither joins a run nor replaces one.
  const isStray = ({ label }: LabelEvent): boolean => label === VERIFY_LABEL && !roster.recipes.has(VERIFY_RECIPE);
  const pendingIn = (events: readonly LabelEvent[]): ReturnType<typeof pendingCommands> =>
    pendingCommands({ ...thread, events }, hasWriteAccess, Date.now());
  const { commands, refused } = pendingIn(thread.events.filter((event) => !isStray(event)));
  const stray = pendingIn(thread.events.filter(isStray));
  const facts = { thread, config, roster, forkRefusalReason: forkRefusalReason(configOrDefaults(config).run) };
  const checked = commands.map((command) => ({ command, reason: refusalReason(command, facts) }));
  return {
    thread,
    project,
    hasWriteAccess,
    commands: checked.flatMap(({ command, reason }) => (reason === undefined ? command : [])),
    refusals: [
      ...[...stray.refused, ...stray.commands.map(({ event }) => event)].map((event) => ({
        event,
        reason: "it is for pull requests, whose tests it runs.",
      })),
      ...refused.map((event) => ({ event, reason: notWriterReason(event) })),
      ...checked.flatMap(({ command, reason }) => (reason === undefined ? [] : { event: command.event, reason })),
    ],
  };
}

/** Looks up the accounts behind these events or comments. The result is true only for people with write access. */
export async function lookUpWriters(
  repo: Repo,
  project: Project,
  actions: readonly { by: Login | null }[],
): Promise<HasWriteAccess> {
  const { gate } = configOrDefaults(project.config);
  const writers = new Set<Login | null>();
  for (const login of new Set(actions.map(({ by }) => by))) {
    if (isPerson(login, gate) && ["admin", "write"].includes((await readPermission(repo, login)) ?? ""))
      writers.add(login);
  }
  return (login) => writers.has(login);
}

/** The thread's labels, without the start labels that were refused. */
export function acceptedLabels({ thread, refusals }: ThreadCommands): string[] {
  const refused = refusals.map(({ event }) => event.label);
  return thread.labels.filter(
    (label) => commandKindOf(label, false) !== "start" || !refused.includes(normalizeLabel(label)),
  );
}

/** The plan for an issue's text. A label that names a recipe, such as `swarm:epic`, decides the roles. */
export async function planIssue(
  repo: Repo,
  threadCommands: ThreadCommands,
  command: LabelCommand,
  text: Pick<Change, "title" | "body">,
): Promise<Plan> {
  const { thread, project } = threadCommands;
  const change = {
    ...text,
    kind: "issue",
    labels: acceptedLabels(threadCommands),
    files: [],
    truncated: false,
  } as const;
  const plan = await planFor(change, project, {
    memory: await memoryOf(repo, project, thread.outcomesTip),
    read: filesAt(repo, thread.defaultBranch.tip),
  });
  const recipe = project.roster.recipes.get(namedRecipe(command) ?? "");
  // An issue has no waves yet: the planner agent decides them during the run.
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
