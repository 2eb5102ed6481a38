import { stringify } from "yaml";
import { defaultConfig } from "../../config/config.ts";
import type { Commands } from "../../config/detect-commands.ts";
import { DEFAULT_RUNNER, type RunnerName } from "../../config/schema.ts";
import type { Bot } from "./bots.ts";

const scalar = (value: string): string => stringify(value, { lineWidth: 0 }).trimEnd();

/** A first .github/swarm.yml. It holds `run` even without agents: local runs need it, and init never edits the file later. */
export function configText(
  bots: readonly Bot[],
  commands: Commands,
  hosts: readonly string[],
  runner: RunnerName = DEFAULT_RUNNER,
): string {
  const head = ["# Swarmgate's settings. Every key is optional; `swarmgate validate` checks them.", "version: 1"];
  const verify = ["# verify_pulls: true # do what the label swarm:verify does, on every push to a ready pull request"];
  const sections = [head, verify, gateLines(bots), [...runLines(commands, runner), ...networkLines(hosts)]];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function gateLines(bots: readonly Bot[]): string[] {
  // A list in the config replaces the default one, so repeat the defaults: Dependabot's security updates need no file,
  // and so cannot be detected.
  const trusted = new Set([
    ...defaultConfig().gate.trusted_bots.map(({ login }) => login),
    ...bots.filter(({ routine }) => routine).map(({ login }) => login),
  ]);
  const others = bots.filter(({ routine }) => !routine);
  return [
    "gate:",
    "  # approvals: 1 # from people who neither wrote nor requested the change",
    "  # requester_may_approve: [your-login] # if you maintain alone",
    "  # Bots that act on their own. Their pull requests still need one approval before they can auto-merge.",
    "  trusted_bots:",
    ...[...trusted].map((login) => `    - "${login}"`),
    ...(others.length > 0
      ? ["    # Also seen here. Trust one only for the paths where nobody can tell it what to write."]
      : []),
    ...others.map(({ login }) => `    # - { login: "${login}", paths: [CHANGELOG.md] }`),
  ];
}

function runLines({ setup, verify }: Commands, runner: RunnerName): string[] {
  return [
    "run:",
    `  runner: ${runner} # claude, codex, gemini, copilot or opencode`,
    "  # Installs the dependencies, in each agent's worktree.",
    setup ? `  setup: ${scalar(setup)}` : "  # setup: make install",
    "  # These decide whether the agents' work passes, and what swarm:verify runs.",
    "  verify:",
    ...(verify.test ? [] : ["    # No test command was found. Write yours here.", "    # test: make test"]),
    ...Object.entries(verify).flatMap(([key, command]) => (command ? [`    ${key}: ${scalar(command)}`] : [])),
  ];
}

function networkLines(hosts: readonly string[]): string[] {
  const allow = stringify(hosts, { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trimEnd();
  return [
    "  # Agents, setup and verify reach only these hosts. A run's summary names any other that they tried.",
    "  network:",
    `    allow: ${allow} # presets such as npm, hosts, and *.example.com`,
    "    # ports: [5432] # of this machine, for a database that the tests need",
  ];
}
