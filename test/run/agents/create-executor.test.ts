import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { InputError } from "../../../src/text/input-error.ts";
import { createWorkspace } from "./workspace.ts";

const problems = (creation) =>
  creation.then(
    () => [],
    (error) => {
      expect(error).toBeInstanceOf(InputError);
      return error.problems.map(({ message }) => message);
    },
  );
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe("creating an executor", () => {
  it("names all that is missing at once, each with what to do", async () => {
    const { newExecutor, home } = createWorkspace();
    const runner = { review: "codex", planning: "command" };
    const creation = newExecutor({ runner }, { PATH: home, ANTHROPIC_API_KEY: "" }, [
      "coding",
      "testing",
      "review",
      "planning",
    ]);
    expect(await problems(creation)).toEqual(
      matching(
        /`claude`.*npm install --global @anthropic-ai\/claude-code/,
        /ANTHROPIC_API_KEY.*claude setup-token/,
        /`codex`.*npm install --global @openai\/codex/,
        /OPENAI_API_KEY/,
        /`run.command`/,
        /`run.sandbox: off`/,
      ),
    );
  });

  it("asks nothing for a runner that no profile uses", async () => {
    const run = { runner: { default: "command", review: "codex" }, command: ["true"], sandbox: "off" };
    expect(await problems(createWorkspace().newExecutor(run))).toEqual([]);
  });

  it("explains a command that was typed as one string", async () => {
    const creation = createWorkspace().newExecutor({ runner: "command", command: "node agent.mjs", sandbox: "off" });
    expect(await problems(creation)).toEqual(matching(/`node agent.mjs`.*a list of the program and its arguments/));
  });

  it.runIf(process.platform === "linux")("explains a system that forbids user namespaces", async () => {
    const { newExecutor, write, home } = createWorkspace();
    write(home, { "bin/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1" });
    const creation = newExecutor({ runner: "command", command: ["/bin/sh"] }, { PATH: join(home, "bin") });
    expect(await problems(creation)).toEqual(matching(/Permission denied.*Ubuntu 24.04.*sysctl/));
  });

  it("names a credential file that is not there", async () => {
    const { newExecutor, home } = createWorkspace();
    const env = { GOOGLE_APPLICATION_CREDENTIALS: join(home, "gone.json") };
    const creation = newExecutor({ runner: "command", command: ["true"], sandbox: "off" }, env);
    expect(await problems(creation)).toEqual(matching(/GOOGLE_APPLICATION_CREDENTIALS/));
  });
});

describe("an agent CLI's credentials", () => {
  const keys = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "b", AWS_SECRET_ACCESS_KEY: "c", NPM_TOKEN: "d" };

  it.each([
    ["claude", {}, "ANTHROPIC_API_KEY"],
    ["claude", { CLAUDE_CODE_USE_BEDROCK: "1" }, "ANTHROPIC_API_KEY AWS_SECRET_ACCESS_KEY"],
    ["codex", { CLAUDE_CODE_USE_BEDROCK: "1" }, "OPENAI_API_KEY"],
  ])("are only its own: %s with %o", async (runner, more, names) => {
    const { newExecutor, turn, write, home } = createWorkspace();
    const list = Object.keys(keys).map((name) => `\${${name}:+${name}}`);
    write(home, { [`bin/${runner}`]: `#!/bin/sh\necho ${list.join(" ")}; exit 1` });
    const executor = await newExecutor(
      { runner, sandbox: "off", env: ["NPM_TOKEN"] },
      { ...keys, ...more, PATH: join(home, "bin") },
    );
    expect((await executor.agent(turn())).message.split("code 1. ")[1]).toBe(names);
  });
});
