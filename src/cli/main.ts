#!/usr/bin/env node
import { Command, CommanderError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { InputError } from "../text/input-error.ts";
import { warn } from "./output.ts";
import { useProxy } from "./proxy.ts";
import { withSafeGuess } from "./safe-guess.ts";

const BAD_INPUT = 2;

const program = new Command("swarmgate")
  .description("Says how risky a change is, who should work on it, and whether an independent human has approved it.")
  .version(manifest.version)
  .configureOutput({ outputError: (message) => warn(withSafeGuess(message.trimEnd())) })
  .showHelpAfterError()
  .hook("preAction", () => useProxy(process.env))
  .exitOverride();

// Each command is imported when it runs, so that `plan`, for example, does not load the server's dependencies.

program
  .command("plan")
  .description("plan a change; with no options, the current branch's, or else the last commit")
  .option("--base <ref>", "plan what the head adds since it left this branch or commit")
  .option("--head <ref>", "the head for --base (default: HEAD)")
  .option("--diff <file>", "plan a diff; - reads standard input")
  .option("--pr <OWNER/REPO#N>", "plan a pull request on GitHub")
  .option("--title <text>", "the title; with no diff, plans an issue")
  .option("--body-file <file>", "a file with the description; - reads standard input")
  .option("--label <name>", "a label; may be repeated", (label, labels: string[] = []) => [...labels, label])
  .option("--json", "print one JSON object")
  .option("--markdown", "print the comment that a pull request would get")
  .action(async (options) => (await import("./plan.ts")).planCommand(options));

program
  .command("gate")
  .description("show a pull request's verdict and why; exits 0 only if it passes")
  .requiredOption("--pr <OWNER/REPO#N>", "the pull request")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    process.exitCode = await (await import("./gate.ts")).gateCommand(options);
  });

program
  .command("audit")
  .description("list merged pull requests, and whether the gate held at each merge; exits 0 only if it always did")
  .requiredOption("--repo <OWNER/REPO>", "the repository")
  .option("--since <date>", "only merges from this day (UTC) or time on, such as 2026-07-01")
  .option("--config <file>", "judge by this config instead of the repository's; - reads standard input")
  .addOption(new Option("--json", "print one JSON object").conflicts("csv"))
  .option("--csv", "print a table for a spreadsheet")
  .action(async (options) => {
    process.exitCode = await (await import("./audit.ts")).auditCommand(options);
  });

program
  .command("spend")
  .description("show what labels' runs cost, by month, recipe and requester, and for each merged pull request")
  .option("--repo <OWNER/REPO>", "the repository (default: the remote origin)")
  .option("--json", "print one JSON object")
  .action(async (options) => (await import("./spend.ts")).spendCommand(options));

program
  .command("run")
  .description("have agents turn a task into a verified branch")
  .option("--title <text>", "what to do")
  .option("--body-file <file>", "the details; with --resume, a correction or an answer; - reads standard input")
  .option("--recipe <name>", "pair, team, full, epic or one of this repository's (default: chosen by risk)")
  .option("--base <ref>", "the commit to start from (default: HEAD)")
  .option("--resume <id>", "go on with a run that stopped")
  .option("--yes", "approve the plan")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    process.exitCode = await (await import("./run.ts")).runCommand(options);
  });

program
  .command("verify")
  .description("show what a change's tests prove, with no model; exits 1 only if it breaks them")
  .option("--base <ref>", "the branch or commit that the change is compared with (default: the default branch)")
  .option("--head <ref>", "the change's last commit (default: HEAD)")
  .option("--time-limit <minutes>", "when to stop (default: 10)")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    process.exitCode = await (await import("./verify.ts")).verifyCommand(options);
  });

program
  .command("backtest")
  .description("show what recipe each past commit would have got, and which signals and rules fire most")
  .option("--last <n>", "how many commits, along first parents", "100")
  .option("--json", "print one JSON object")
  .action(async (options) => (await import("./backtest.ts")).backtestCommand(options));

program
  .command("init")
  .description("write this repository's config and workflows; with GITHUB_TOKEN, create its labels")
  .addOption(
    new Option("--check <who>", "who posts the check: GITHUB_TOKEN at first, your App's key, or its server").choices([
      "token",
      "app",
      "server",
    ]),
  )
  .option("--agents", "let labels start agents (the default at first)")
  .option("--no-agents", "leave out all that needs a model")
  .option("--verify", "let the label swarm:verify show what a pull request's tests prove (the default at first)")
  .option("--no-verify", "leave that workflow out")
  .addOption(
    new Option("--runner <cli>", "the agent CLI that a new config names; Claude Code unless set").choices([
      "claude",
      "codex",
      "gemini",
      "copilot",
      "opencode",
    ]),
  )
  .option("--uses <OWNER/REPO@REF>", "name the Action, instead of copying it into the repository")
  .addOption(new Option("--ruleset <bypass>", "make the check required").choices(["admin-bypass", "no-bypass"]))
  .option("--force", "replace workflows and a copied Action that differ; keeps the config and your toolchain")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    process.exitCode = await (await import("./init.ts")).initCommand(options);
  });

program
  .command("doctor")
  .description("check this repository's setup on GitHub; exits 0 only if nothing is wrong or unknown")
  .option("--run", "try the setup and verify commands in the sandbox instead; needs no token, agent or key")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    process.exitCode = options.run
      ? await (await import("./doctor-run.ts")).doctorRunCommand(options)
      : await (await import("./doctor.ts")).doctorCommand(options);
  });

program
  .command("validate")
  .description("check this repository's config, recipes and personas")
  .option("--json", "print one JSON object")
  .action(async (options) => {
    if (!(await (await import("./validate.ts")).validateCommand(options))) process.exitCode = BAD_INPUT;
  });

program
  .command("serve")
  .description("start the GitHub App; reads APP_ID, PRIVATE_KEY, WEBHOOK_SECRET, HOST and PORT")
  .action(async () => (await import("./serve.ts")).serveCommand());

program
  .command("register")
  .description("register your own GitHub App in a browser, and save its settings in .env")
  .option("--url <address>", "where GitHub will reach `swarmgate serve`; without it the webhook is off")
  .option("--org <login>", "the organisation that owns the App (default: you)")
  .action(async (options) => (await import("./register.ts")).registerCommand(options));

// A reader such as `head` may close the pipe before the output ends.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof InputError) warn(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  // Commander has printed its own message, and also ends --help and --version this way.
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_INPUT;
}
