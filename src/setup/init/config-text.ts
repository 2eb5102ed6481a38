import { Document, parseDocument } from "yaml";
import { defaultConfig } from "../../config/config.ts";
import { DEFAULT_RUNNER, type RunnerName } from "../../config/schema.ts";
import { escapeInvisible } from "../../text/terminal.ts";
import type { Bot } from "./bots.ts";
import type { Learned } from "./join-commands.ts";
import type { ProjectSetup } from "./learn.ts";
import { styledYaml, withLinterDirectives, type YamlStyle } from "./yaml-style.ts";

export interface ConfigFacts {
  readonly bots: readonly Bot[];
  readonly setup: ProjectSetup;
  readonly allowedHosts: readonly string[];
  readonly style: YamlStyle;
}

/** A first .github/swarm.yml. It holds `run` even without agents: local runs need it, and init never edits the file later. */
export function configText(facts: ConfigFacts, runner: RunnerName = DEFAULT_RUNNER): string {
  const { bots, setup, allowedHosts, style } = facts;
  const write = new Writer(style);
  const sections = [
    ["# Swarmgate's settings. Every key is optional; `swarmgate validate` checks them.", "version: 1"],
    [
      "# Show what the tests prove on every push to a pull request, not only for the label swarm:verify.",
      "# verify_pulls: true",
    ],
    ["gate:", ...write.nested(gateLines(bots, write))],
    ["run:", ...write.nested([...runLines(setup, runner, write), ...networkLines(setup, allowedHosts, write)])],
  ];
  return withLinterDirectives(`${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`, style);
}

/** Writes lines of YAML in the project's style. */
class Writer {
  readonly #style: YamlStyle;

  constructor(style: YamlStyle) {
    this.#style = style;
  }

  nested(lines: readonly string[]): string[] {
    return lines.map((line) => `${" ".repeat(this.#style.indent)}${line}`);
  }

  entry(key: string, value: unknown): string[] {
    return styledYaml(parseDocument(new Document({ [key]: value }).toString({ lineWidth: 0 })), this.#style)
      .trimEnd()
      .split("\n");
  }

  /** An entry below a comment that says where it came from. Nothing, if nothing was learned. */
  learned(key: string, learned: Learned<string | object> | undefined): string[] {
    if (learned === undefined || Object.keys(learned.value).length === 0) return [];
    return [`# From ${oneLine(learned.source)}.`, ...this.entry(key, learned.value)];
  }
}

/** A file's name can hold a line break, which would end a comment. */
export const oneLine = (text: string): string => escapeInvisible(text.replace(/\s+/g, " "));

function gateLines(bots: readonly Bot[], write: Writer): string[] {
  // A list in the config replaces the default one, so repeat the defaults: Dependabot's security updates need no file,
  // and so cannot be detected.
  const trusted = new Set([
    ...defaultConfig().gate.trusted_bots.map(({ login }) => login),
    ...bots.filter(({ routine }) => routine).map(({ login }) => login),
  ]);
  const others = bots.filter(({ routine }) => !routine);
  return [
    "# How many people must approve. Whoever wrote or requested the change does not count.",
    "# approvals: 1",
    "# If you maintain alone, this lets you approve the agents' work that you requested.",
    "# requester_may_approve: [your-login]",
    "# Bots that act on their own. Their pull requests need one approval, like anyone's.",
    ...write.entry("trusted_bots", [...trusted]),
    ...write.nested([
      ...(others.length > 0
        ? ["# People can tell these bots what to write. Trust one only for paths where they cannot."]
        : []),
      ...others.map(({ login }) => `# - { login: "${login}", paths: [CHANGELOG.md] }`),
    ]),
  ];
}

function runLines({ commands, variables, installSecrets }: ProjectSetup, runner: RunnerName, write: Writer): string[] {
  const { setup, ...verify } = commands;
  const checks = Object.entries(verify).flatMap(([key, command]) => write.learned(key, command));
  const noTest = ["# No test command was found. Write yours here.", "# test: make test"];
  return [
    "# The agent CLI: claude, codex, gemini, copilot or opencode.",
    `runner: ${runner}`,
    "# Installs the dependencies, in each agent's copy of the repository.",
    ...(setup ? write.learned("setup", setup) : ["# setup: make install"]),
    "# These commands decide whether the agents' work passes. Try them with `swarmgate doctor --run`.",
    "verify:",
    ...write.nested([...(verify.test ? [] : noTest), ...checks]),
    ...write.learned("variables", variables),
    ...(installSecrets.value.length > 0
      ? [
          `# Read by ${oneLine(installSecrets.source)}. Code under test can read these too, so use a token that can only install.`,
          `# env: [${installSecrets.value.join(", ")}]`,
        ]
      : []),
  ];
}

function networkLines({ ports }: ProjectSetup, hosts: readonly string[], write: Writer): string[] {
  return [
    "# Agents and the commands above can reach only these hosts. A run's summary names any other that they tried.",
    "network:",
    ...write.nested([
      "# Ports on the same machine, such as a database's.",
      ...(ports.value.length > 0 ? write.learned("ports", ports) : ["# ports: [5432]"]),
      "# Presets such as npm, host names, and wildcards such as *.example.com.",
      ...write.entry("allow", hosts),
    ]),
  ];
}
