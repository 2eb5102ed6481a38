import { isListed } from "../../config/accounts.ts";
import { configOrDefaults } from "../../config/config.ts";
import type { Config } from "../../config/schema.ts";
import { CHECK_NAME } from "../../gate/verdict.ts";
import { secretsFor } from "../../run/agents/runners/index.ts";
import { describeProblem, type Parsed } from "../../text/input-error.ts";
import {
  ACTION_FOLDER,
  AGENTS_ENVIRONMENT,
  APP_ID_VARIABLE,
  APP_KEY_SECRET,
  COPIED_ACTION,
  ENVIRONMENT,
  holdsAppKey,
  type InstallMode,
  workflowPath,
  workflowsOf,
} from "../install-mode.ts";
import type { CheckoutFacts } from "./checkout.ts";
import type { FileChange } from "./file-changes.ts";

/** What init found and did. */
export interface InitSummary {
  readonly mode: InstallMode;
  readonly checkout: CheckoutFacts;
  readonly config: Parsed<Config>;
  readonly configPath: string;
  readonly changes: readonly FileChange[];
  readonly ignored: readonly string[];
  readonly hasLabels: boolean;
  readonly hasRuleset: boolean;
}

const PINNED = /@[0-9a-f]{40}$/;

const lines = (...all: (string | false | undefined)[]): string[] => all.filter((line) => typeof line === "string");
const isWritten = ({ writes }: FileChange): boolean => writes.length > 0;

export function initWarnings({ mode, checkout, config, configPath, changes, ignored }: InitSummary): string[] {
  const logins = checkout.bots.map(({ login }) => login);
  const trusted = config.ok ? config.value.gate.trusted_bots.map(({ login }) => login) : logins;
  const untrusted = logins.filter((login) => !isListed(login, [...trusted, ...trusted.map((it) => `${it}[bot]`)]));
  const isNew = (path: string): boolean => changes.some((it) => it.path === path && it.status === "created");
  return lines(
    ...(config.ok ? [] : config.problems.map(describeProblem)),
    logins.length > 0 &&
      `This repository uses ${logins.join(", ")}. Once the check is required, auto-merges will need an approval, and direct pushes to the default branch will be refused.`,
    untrusted.length > 0 &&
      `Work by ${untrusted.join(", ")} needs a second approval unless an event shows who requested it. See \`gate.trusted_bots\` in ${configPath}.`,
    !mode.uses.startsWith("./") &&
      !PINNED.test(mode.uses) &&
      `${mode.uses} does not end in a full commit ID. Whoever can move that ref can change your gate, and zizmor refuses it.`,
    isNew(ACTION_FOLDER) &&
      checkout.usesPreCommit &&
      `pre-commit will see the large generated files in ${ACTION_FOLDER}. Add \`exclude: ^${ACTION_FOLDER}/\` to .pre-commit-config.yaml.`,
    ...(isNew(workflowPath("run")) ? checkout.setup.steps : []).map(
      ({ step: { uses } }) =>
        uses !== undefined &&
        !PINNED.test(uses) &&
        `${uses} was copied from your CI into the job that holds the model's key. Pin it to a full commit ID.`,
    ),
    ignored.length > 0 && `git ignores ${ignored.join(", ")}. Use \`git add --force\`.`,
    isNew(workflowPath("run")) && "Your own CI will run the agents' code, with whatever secrets it has.",
    mode.check === "token" &&
      isNew(workflowPath("gate")) &&
      "With GITHUB_TOKEN the gate stops mistakes, but anyone with write access can forge the check. `--check app` closes that.",
  );
}

/** What is left to do, in order. */
export function nextSteps(summary: InitSummary): string[] {
  const { mode, checkout, config, configPath, changes } = summary;
  const kept = changes.filter(({ path, status }) => status === "kept" && path !== configPath).map(({ path }) => path);
  const wanted = workflowsOf(mode).map(workflowPath);
  const hasCopy = [...checkout.existing.keys()].some((path) => path.startsWith(`${ACTION_FOLDER}/`));
  const unused = [
    ...checkout.installed.workflows.map(({ path }) => path).filter((path) => !wanted.includes(path)),
    ...(hasCopy && (mode.uses !== COPIED_ACTION || wanted.length === 0) ? [ACTION_FOLDER] : []),
  ];
  const detected = checkout.setup.commands.test?.value;
  const noTest = detected
    ? `Set \`run.verify.test\` in ${configPath}, perhaps to \`${detected}\`.`
    : `No test command was found. Set \`run.verify.test\` in ${configPath}, or only docs and other chores can be verified.`;
  const isNew = (path: string): boolean => changes.some((it) => it.path === path && it.status === "created");
  const createEnvironment = (name: string): string =>
    `In Settings > Environments, create \`${name}\` and limit its deployment branches to ${checkout.defaultBranch ?? "the default branch"}.`;
  const secrets = checkout.setup.installSecrets;
  const { run } = configOrDefaults(config);
  const profiles = mode.agents ? ["default", ...Object.keys({ ...run.runner, ...run.models })] : [];
  const keys = [...new Set(profiles.flatMap((profile) => secretsFor(profile, run)[0] ?? []))];

  return lines(
    kept.length > 0 &&
      `To replace ${kept.join(", ")}, run this again with --force. Your config and toolchain steps stay.`,
    unused.length > 0 && `Delete ${unused.join(", ")}, which this setup does not use.`,
    (mode.agents || mode.verify) && config.ok && !config.value.run.verify.test && noTest,
    (mode.agents || mode.verify) &&
      isNew(configPath) &&
      "Try the commands in the sandbox, with no agent and no key: `swarmgate doctor --run`.",
    mode.agents &&
      isNew(configPath) &&
      secrets.value.length > 0 &&
      `${secrets.source} reads ${secrets.value.join(", ")}. If installing needs that, turn on \`run.env\` in ${configPath}, and pass a read-only secret of that name to the step \`swarm\` in ${workflowPath("run")}.`,
    mode.check !== "token" &&
      `Register your App and install it on this repository${mode.check === "server" ? ", and keep `swarmgate serve` running" : ""}.${mode.agents ? " To publish the agents' work it must be able to write contents, issues and pull requests." : ""}`,
    holdsAppKey(mode) &&
      `${createEnvironment(ENVIRONMENT)} Then store the App there: \`gh secret set ${APP_KEY_SECRET} --env ${ENVIRONMENT} < KEY.pem\` and \`gh variable set ${APP_ID_VARIABLE} --env ${ENVIRONMENT}\`.`,
    keys.length > 0 &&
      `${createEnvironment(AGENTS_ENVIRONMENT)} Then store the model's key there: ${keys.map((key) => `\`gh secret set ${key} --env ${AGENTS_ENVIRONMENT}\``).join(" and ")}. If your GitHub plan has no environments, leave out \`--env\`; every branch can then read the key.`,
    mode.agents &&
      mode.check === "token" &&
      'In Settings > Actions > General, turn on "Allow GitHub Actions to create and approve pull requests".',
    !summary.hasLabels &&
      "Create the labels: `GITHUB_TOKEN=$(gh auth token) swarmgate init`. This leaves your files as they are.",
    changes.some(isWritten) &&
      `Read the config and the workflows, and merge all of .github/ into ${checkout.defaultBranch ?? "the default branch"}.${isNew(ACTION_FOLDER) ? ` ${ACTION_FOLDER} is a generated copy of the Action; commit its node_modules too.` : ""}`,
    changes.some(({ path, status }) => path === workflowPath("verify") && status === "created") &&
      `Then set \`swarm:verify\` on a pull request to see what its tests prove, or \`verify_pulls: true\` in ${configPath} for every push.`,
    !summary.hasRuleset &&
      `Once the files are merged, make ${CHECK_NAME} required: \`swarmgate init${mode.check === "server" ? " --check server" : ""}${mode.check === "server" && !mode.agents ? " --no-agents" : ""} --ruleset admin-bypass\`. Admins can then still merge in an emergency; \`no-bypass\` allows nobody.`,
    "See which of this is in place: `swarmgate doctor`.",
  );
}
