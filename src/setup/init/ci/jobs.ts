import { posix } from "node:path";
import { parseDocument } from "yaml";
import * as z from "zod";
import type { Files } from "../../../text/files.ts";
import { catchInputError, describeProblem } from "../../../text/input-error.ts";
import { parseYaml } from "../../../text/yaml.ts";
import { WORKFLOW_FOLDER, WORKFLOW_KINDS, workflowPath } from "../../install-mode.ts";
import { type Contexts, interpolate, interpolateAll, mayHold } from "./expressions.ts";
import { usualCombination } from "./matrix.ts";

export type Variables = Readonly<Record<string, string>>;

/** A step as it runs for a pull request, with the expressions filled in that can be. */
export interface CiStep {
  readonly name: string | undefined;
  readonly uses: string | undefined;
  readonly with: Variables;
  readonly run: string | undefined;
  readonly shell: string | undefined;
  /** From the repository's root. */
  readonly folder: string;
  /** The workflow's, the job's and its own. */
  readonly variables: Variables;
  readonly mayFail: boolean;
}

export interface CiService {
  readonly image: string;
  readonly env: Variables;
  readonly ports: readonly string[];
  readonly options: string | undefined;
  readonly needsLogin: boolean;
}

export interface CiJob {
  /** For people: `ci.yml, job test`. */
  readonly source: string;
  /** Its ID and name, and its file's name. */
  readonly names: readonly [id: string, name: string, file: string];
  readonly isOnLinux: boolean;
  readonly hasEnvironment: boolean;
  readonly isInContainer: boolean;
  /** Those that its workflow sets for every job. */
  readonly workflowVariables: Variables;
  readonly services: Readonly<Record<string, CiService>>;
  readonly steps: readonly CiStep[];
}

const MAX_VARIABLES = 200;

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const variables = z
  .record(z.string(), scalar.default(""))
  .catch({})
  .transform((all) => Object.fromEntries(Object.entries(all).slice(0, MAX_VARIABLES)));
const defaults = z
  .object({ run: z.object({ shell: scalar, "working-directory": scalar }).partial().optional() })
  .optional();
const inputs = z.record(z.string(), z.object({ default: z.unknown().optional() }).optional()).catch({});

const stepSchema = z.object({
  ...{ name: scalar.optional(), if: scalar.optional(), uses: scalar.optional(), with: variables },
  ...{ run: scalar.optional(), shell: scalar.optional(), "working-directory": scalar.optional(), env: variables },
  "continue-on-error": scalar.optional(),
});
/** The steps of a `parallel` group are read in the order in which they are written. */
const jobSteps = z
  .array(stepSchema.extend({ parallel: z.array(stepSchema).optional() }))
  .transform((steps) => steps.flatMap((step): z.output<typeof stepSchema>[] => step.parallel ?? [step]));
const serviceSchema = z.object({
  ...{ image: scalar.default(""), env: variables, ports: z.array(scalar).catch([]) },
  ...{ options: scalar.optional(), credentials: z.unknown().optional() },
});
const jobSchema = z.object({
  ...{ name: scalar.optional(), if: scalar.optional(), "runs-on": z.unknown().optional(), env: variables, defaults },
  ...{ environment: z.unknown().optional(), container: z.unknown().optional() },
  ...{ uses: scalar.optional(), with: z.record(z.string(), z.unknown()).catch({}) },
  strategy: z.object({ matrix: z.unknown().optional() }).optional().catch(undefined),
  services: z.record(z.string(), serviceSchema).catch({}),
  steps: jobSteps.default([]),
});
const workflowSchema = z.object({
  on: z.unknown().optional(),
  env: variables,
  defaults,
  jobs: z.record(z.string(), jobSchema),
});
const calledSchema = z.object({ workflow_call: z.object({ inputs }) });
const actionSchema = z.object({ inputs, runs: z.object({ steps: z.array(stepSchema).optional() }) });

const MAX_NESTING = 3;
const MAX_NAME_LENGTH = 300;
const MAX_JOBS = 200;
/** In all jobs together, with those of composite actions. */
const MAX_STEPS = 3000;

export interface CiReading {
  readonly jobs: readonly CiJob[];
  /** What could not be read, as sentences. */
  readonly unread: readonly string[];
}

/** The jobs that the project's own GitHub workflows run for a pull request or, lacking that, for a push to a branch. */
export function readCiJobs(files: Files): CiReading {
  const reader = new WorkflowReader(files);
  const own = WORKFLOW_KINDS.map(workflowPath);
  for (const path of [...files.keys()].sort()) {
    if (posix.dirname(path) === WORKFLOW_FOLDER && /\.ya?ml$/.test(path) && !own.includes(path)) reader.read(path);
  }
  return { jobs: reader.jobs, unread: [...reader.unread] };
}

class WorkflowReader {
  readonly jobs: CiJob[] = [];
  readonly unread = new Set<string>();
  readonly #files: Files;
  readonly #started = new Set<string>();
  readonly #actions = new Map<string, z.output<typeof actionSchema> | undefined>();
  #stepsLeft = MAX_STEPS;

  constructor(files: Files) {
    this.#files = files;
  }

  /** @param caller is set for a reusable workflow, which is read once, for its first caller. */
  read(path: string, caller?: { event: string; inputs: Contexts }): void {
    const workflow = this.#started.has(path) ? undefined : this.#parse(path, workflowSchema);
    const event = caller?.event ?? (workflow && everydayEvent(String(this.#files.get(path))));
    if (!workflow || event === undefined) return;
    this.#started.add(path);
    const file = posix.basename(path);
    const declared = calledSchema.safeParse(workflow.on).data?.workflow_call.inputs ?? {};
    const shared = {
      github: { event_name: event, sha: "HEAD", ...(event === "push" ? {} : { ref: "refs/pull/1/merge" }) },
      runner: { os: "Linux", arch: "X64" },
      inputs: { ...defaultsOf(declared), ...caller?.inputs },
    };

    for (const [id, job] of Object.entries(workflow.jobs).slice(0, Math.max(MAX_JOBS - this.jobs.length, 0))) {
      const source = `${file}, job ${id}`;
      const outer = { ...shared, matrix: usualCombination(job.strategy?.matrix) };
      if (!mayHold(job.if, outer)) continue;
      if (job.uses?.startsWith("./")) {
        const given = Object.entries(job.with).map(([name, it]) => [
          name,
          typeof it === "string" ? interpolate(it, outer) : it,
        ]);
        this.read(posix.normalize(job.uses), { event, inputs: Object.fromEntries(given) });
      } else if (job.uses) {
        this.unread.add(`${source} calls a workflow of another repository, which init cannot read.`);
      }
      if (job.uses) continue;

      const workflowEnv = interpolateAll(workflow.env, outer);
      const env = { ...workflowEnv, ...interpolateAll(job.env, { ...outer, env: workflowEnv }) };
      const contexts = { ...outer, env };
      const runDefaults = { ...workflow.defaults?.run, ...job.defaults?.run };
      const steps = job.steps.map((step) => ({ ...step, ...runDefaults, ...definedIn(step) }));
      this.jobs.push({
        source,
        names: [id, job.name?.slice(0, MAX_NAME_LENGTH) ?? "", file.replace(/\.ya?ml$/, "")],
        isOnLinux: !/windows|macos/i.test(interpolate(JSON.stringify(job["runs-on"] ?? ""), contexts)),
        hasEnvironment: job.environment !== undefined,
        isInContainer: job.container !== undefined,
        workflowVariables: workflowEnv,
        services: Object.fromEntries(Object.entries(job.services).map(([name, it]) => [name, serviceOf(it, contexts)])),
        steps: fromCheckoutRoot(this.#steps(steps, contexts, 0)),
      });
    }
  }

  /** The steps that run, with those of the repository's own composite actions in place. */
  #steps(steps: readonly z.output<typeof stepSchema>[], outer: Contexts & { env: Variables }, depth: number): CiStep[] {
    const found: CiStep[] = [];
    for (const step of steps) {
      if (this.#stepsLeft-- <= 0) {
        this.unread.add(`Not read: the workflows' steps after the first ${MAX_STEPS}.`);
        break;
      }
      const own = Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, withServicePorts(text)]));
      const env = { ...outer.env, ...interpolateAll(own, outer) };
      const contexts = { ...outer, env };
      if (!mayHold(step.if, contexts)) continue;
      const given = interpolateAll(step.with, contexts);
      const action = depth < MAX_NESTING ? this.#localAction(step.uses) : undefined;
      if (action?.runs.steps) {
        const inputs = { ...defaultsOf(action.inputs), ...given };
        found.push(...this.#steps(action.runs.steps, { ...contexts, inputs }, depth + 1));
        continue;
      }
      const fill = (text: string | undefined): string | undefined =>
        text && interpolate(withServicePorts(text), contexts);
      found.push({
        ...{ name: fill(step.name), uses: step.uses, with: given, run: fill(step.run), shell: step.shell },
        folder: fill(step["working-directory"]) || ".",
        variables: env,
        mayFail: fill(step["continue-on-error"]) === "true",
      });
    }
    return found;
  }

  #localAction(uses: string | undefined): z.output<typeof actionSchema> | undefined {
    const paths = uses?.startsWith("./") ? ["action.yml", "action.yaml"].map((name) => posix.join(uses, name)) : [];
    const path = paths.find((it) => this.#files.has(it));
    if (path === undefined) return undefined;
    if (!this.#actions.has(path)) this.#actions.set(path, this.#parse(path, actionSchema));
    return this.#actions.get(path);
  }

  #parse<T>(path: string, schema: z.ZodType<T>): T | undefined {
    const parsed = catchInputError(() => parseYaml(path, this.#files.get(path) ?? "", schema));
    if (parsed.ok) return parsed.value;
    for (const problem of parsed.problems.slice(0, 1)) this.unread.add(`Not read: ${describeProblem(problem)}`);
    return undefined;
  }
}

/** A workflow that only tags, a schedule or a button start is for releases or upkeep. */
function everydayEvent(workflow: string): string | undefined {
  // Read again, because `parseYaml` drops a key without a value, such as `pull_request:`.
  const on: unknown = Object(parseDocument(workflow, { logLevel: "silent", uniqueKeys: false }).toJS()).on;
  const events: Record<string, unknown> =
    typeof on === "object" && !Array.isArray(on) ? { ...on } : Object.fromEntries([on].flat().map((it) => [it, {}]));
  const push: Record<string, unknown> = Object(events.push);
  if ("pull_request" in events || "merge_group" in events) return "pull_request";
  return "push" in events && ("branches" in push || "branches-ignore" in push || !("tags" in push))
    ? "push"
    : undefined;
}

const definedIn = <T extends object>(value: T): Partial<T> =>
  Object.fromEntries(Object.entries(value).filter(([, it]) => it !== undefined)) as Partial<T>;

const defaultsOf = (declared: z.output<typeof inputs>): Contexts =>
  Object.fromEntries(Object.entries(declared).map(([name, input]) => [name, input?.default]));

/** Where CI lets GitHub choose a service's port, init publishes the service on its own port. */
const withServicePorts = (text: string): string =>
  text.replace(/\$\{\{\s*job\.services\.[\w-]+\.ports\['?(\d+)'?\]\s*\}\}/g, "$1");

function serviceOf(service: z.output<typeof serviceSchema>, contexts: Contexts): CiService {
  return {
    image: interpolate(service.image, contexts),
    env: interpolateAll(service.env, contexts),
    ports: service.ports.map((port) => interpolate(port, contexts)),
    options: service.options && interpolate(service.options, contexts),
    needsLogin: service.credentials !== undefined,
  };
}

/** A job may check the repository out into a folder, and name that in each step's path. */
function fromCheckoutRoot(steps: readonly CiStep[]): CiStep[] {
  const checkout = steps.find((step) => step.uses?.startsWith("actions/checkout@") && !step.with.repository);
  const absolute = (path: string): string =>
    posix.resolve("/workspace", path.replace(/^\$\{\{\s*github\.workspace\s*\}\}/, "."));
  const root = absolute(checkout?.with.path ?? ".");
  return steps.map((step) => ({ ...step, folder: posix.relative(root, absolute(step.folder)) || "." }));
}
