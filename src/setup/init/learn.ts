import { Folder } from "../../config/commands/folder.ts";
import { commandText } from "../../config/commands/shell.ts";
import type { Files } from "../../text/files.ts";
import { bestJobsFirst, isEverydayJob } from "./ci/choose-jobs.ts";
import { type CiCommand, commandsOf, precedes } from "./ci/commands.ts";
import { type CiJob, readCiJobs, type Variables } from "./ci/jobs.ts";
import { notCarriedOver } from "./ci/not-carried.ts";
import { type Service, servicesLeftOut, servicesOf } from "./ci/services.ts";
import { copiedVariables, sharedVariables } from "./ci/variables.ts";
import { joinLines, type Learned, sourcesOf } from "./join-commands.ts";
import { COMMAND_KEYS, type CommandKey, type ProjectCommands, projectCommands } from "./project-commands.ts";
import { findProjects, isWithin, type Project } from "./projects.ts";
import { installerFor, stepsFromFiles, type ToolchainStep } from "./toolchain.ts";

/** What a repository's CI and manifests say about installing and checking it. */
export interface ProjectSetup {
  readonly commands: Readonly<Partial<Record<CommandKey, Learned<string>>>>;
  readonly variables: Learned<Variables>;
  readonly services: Learned<Readonly<Record<string, Service>>>;
  readonly ports: Learned<readonly number[]>;
  readonly steps: readonly ToolchainStep[];
  /** Variables that the package manager's settings read, such as `NPM_TOKEN`. Only the user can supply them. */
  readonly installSecrets: Learned<readonly string[]>;
  /** Sentences. */
  readonly notCarried: readonly string[];
}

export const PACKAGE_SETTINGS = [".npmrc", ".yarnrc.yml"];
export const OTHER_CI = [".circleci/config.yml", ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "Jenkinsfile"];

/** The tool whose version matters to each ecosystem, as `ToolchainStep` names it. */
const MAIN_TOOLS: Readonly<Record<string, string>> = { jvm: "java", rust: "Rust" };

export function learnSetup(files: Files): ProjectSetup {
  const root = new Folder(files);
  const { jobs, unread } = readCiJobs(files);
  const ci = jobs.filter(isEverydayJob).flatMap((job) => commandsOf(job, root));
  const { projects, leftOut } = findProjects(files, ci);

  const tests = projects.flatMap(({ ciTests }) => ciTests);
  const variables = sharedVariables(tests);
  const learned = projects.map((project) => ({ ...project, ...projectCommands(project, ci, variables) }));
  const used = learned.flatMap((project) => project.used);
  const machineSetup = ci.filter(
    (it) => it.purpose === "machine" && !it.obstacle && used.some((later) => precedes(it, later)),
  );
  // A migration needs its database, even if it comes from a job that runs no tests.
  const serviceJobs = jobsOf([...tests, ...used.filter(({ purpose }) => purpose === "prepare")]);
  const { services, ports, source, notCarried } = servicesOf(serviceJobs, machineSetup);

  const folders = [...projects.flatMap(({ folder }) => folder.upwards()), root];
  const mainTools = projects.map(({ ecosystem }) => MAIN_TOOLS[ecosystem.name] ?? ecosystem.name);
  // Best first: the jobs that gave commands, then the version files, then any job that sets up a project's language.
  const steps = [
    ...jobsOf([...tests, ...bestJobsFirst(used)]).flatMap((job) => stepsFromJob(job, root, machineSetup)),
    ...stepsFromFiles(folders),
    ...jobs.flatMap((job) => stepsFromJob(job, root, [])).filter(({ tool }) => mainTools.includes(tool)),
  ];

  return {
    commands: joinCommands(learned),
    variables: {
      value: variables,
      source: sourcesOf(jobsOf(tests.filter((it) => Object.keys(sharedVariables([it])).length > 0))),
    },
    services: { value: services, source },
    ports: { value: ports, source },
    steps: inOrder(steps),
    installSecrets: installSecrets(folders),
    notCarried: [
      ...unread,
      ...OTHER_CI.filter((path) => files.has(path)).map((path) => `${path}: init reads only GitHub's workflows.`),
      ...leftOut.map(({ folder }) => `The project in ${folder.path}: init takes the first ${projects.length}.`),
      ...notCarried,
      ...(projects.some(({ ciTests }) => ciTests.length === 0) ? servicesLeftOut(jobs, services) : []),
      ...notCarriedOver(jobs, ci, [...used, ...machineSetup]),
    ],
  };
}

const jobsOf = (commands: readonly CiCommand[]): CiJob[] => [...new Set(commands.map(({ job }) => job))];

/** For each key of the config, one command that visits every project. */
function joinCommands(projects: readonly (Project & ProjectCommands)[]): ProjectSetup["commands"] {
  const entries = COMMAND_KEYS.flatMap((key) => {
    const lines = key === "test_files" ? unambiguousTestFiles(projects) : projects.flatMap(({ lines }) => lines[key]);
    const command = joinLines(key, lines);
    return command ? [[key, command] as const] : [];
  });
  return Object.fromEntries(entries);
}

/** `{files}` goes by folder, so each folder's test files must all belong to the one runner that would get them. */
function unambiguousTestFiles(
  projects: readonly (Project & ProjectCommands)[],
): ProjectCommands["lines"]["test_files"] {
  const getsFilesOf = (one: Project, other: Project & ProjectCommands): boolean =>
    one !== other &&
    isWithin(other.folder.path, one.folder.path) &&
    (other.folder.path === one.folder.path || other.lines.test_files.length === 0);
  const isAmbiguous = projects.some(
    (one) => one.lines.test_files.length > 0 && projects.some((other) => getsFilesOf(one, other)),
  );
  return isAmbiguous ? [] : projects.flatMap(({ lines }) => lines.test_files);
}

/** A job's setup actions, and those of its steps that hold a command of `machineSetup`. */
function stepsFromJob(job: CiJob, root: Folder, machineSetup: readonly CiCommand[]): ToolchainStep[] {
  return job.steps.flatMap((step): ToolchainStep[] => {
    const installer = installerFor(step, root);
    const own = machineSetup.filter((command) => command.step === step);
    const [first] = own;
    if (!first) return installer ? [{ ...installer, source: job.source }] : [];
    const run = own.map(commandText).join("\n");
    // A database client takes its address from variables.
    const env = /\b(psql|create(db|user)|mysql|docker)\b|\$/.test(run) ? copiedVariables(first) : {};
    const where = first.folder.path === "." ? {} : { "working-directory": first.folder.path };
    const copy = { run, ...where, ...(Object.keys(env).length > 0 ? { env } : {}) };
    return [{ tool: toolInstalledBy(run) ?? run, step: copy, source: job.source }];
  });
}

function toolInstalledBy(run: string): string | undefined {
  const name = /^(?:npm \S+ (?:-\S+ )*|pipx install )(pnpm|uv|poetry)\S*(?: -\S+)*$/.exec(run)?.[1];
  return name === "poetry" ? "Poetry" : name;
}

/** One step for each tool. Languages come first, since the other steps install into them. */
function inOrder(steps: readonly ToolchainStep[]): ToolchainStep[] {
  const usesCorepack = steps.some(({ step, tool }) => tool !== "Yarn" && step.run?.includes("corepack enable"));
  return steps
    .filter(({ tool }, at) => steps.findIndex((other) => other.tool === tool) === at)
    .filter(({ tool }) => !usesCorepack || (tool !== "pnpm" && tool !== "Yarn"))
    .sort((a, b) => Number(a.step.uses === undefined) - Number(b.step.uses === undefined));
}

function installSecrets(folders: readonly Folder[]): Learned<string[]> {
  const found = folders.flatMap((folder) =>
    PACKAGE_SETTINGS.flatMap((file) =>
      [...folder.text(file).matchAll(/^[^#;\n]{0,500}\$\{(\w+)(?!\w)[^}\n]{0,500}\}/gm)].map(([, name = ""]) => ({
        name,
        source: folder.pathOf(file),
      })),
    ),
  );
  return {
    value: [...new Set(found.map(({ name }) => name))].filter((name) => name !== "HOME"),
    source: sourcesOf(found),
  };
}
