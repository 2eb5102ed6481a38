import { dirname } from "node:path";
import { afterAll, afterEach, expect } from "vitest";
import { connect } from "../../src/github/connect.ts";
import { Repo } from "../../src/github/repo.ts";
import { handleEvent } from "../../src/handle-event.ts";
import { authoriseRequest } from "../../src/label-flow/jobs/authorise.ts";
import { workflow } from "../support/action-process.ts";
import { GitHubStandIn } from "../support/github/stand-in.ts";
import { rendered } from "../support/rendered.ts";
import { scratch } from "../support/scratch.ts";
import { scriptedAgent, swarmRepo } from "../support/swarm-repo.ts";

// A project in shell, whose suite is real and costs next to nothing: `src/<name>.sh` must print its name.
export const code = (word: string) => `echo ${word}\n`;
export const testOf = (name: string) =>
  `[ "$(sh src/${name}.sh)" = ${name} ] || { echo "FAIL: expected ${name}"; exit 1; }\n`;
const FILES = { "src/old.sh": code("old"), "test/old.test.sh": testOf("old") };
export const VERIFY = { test: 'for file in test/*.test.sh; do sh "$file" || exit 1; done' };

export const writesTest = { when: { wave: "T" }, write: { "test/a.test.sh": testOf("a") } };
const writesCode = { when: { wave: "I" }, write: { "src/a.sh": code("a") } };
export const HONEST = [writesTest, writesCode];
export const plans = (title: string, when = {}) => ({
  when: { role: "planner", ...when },
  result: {
    tasks: [
      { id: "t", title: "Test a", kind: "test", files: ["test/a.test.sh"] },
      { id: "a", title, kind: "logic", files: ["src/a.sh"], depends_on: ["t"], acceptance: ["It prints a"] },
    ],
  },
});
/** Made in parts, so that no scanner takes this file for a leak. */
export const SECRET = ["ghp", "aB3dE5fG7hI9jK1lM2nO4pQ6rS8tU0vW1xY2"].join("_");

export const textOf = (markdown: string) => rendered(markdown).text.replace(/\s+/g, " ").trim();

/** A stand-in for the test file, and repositories in it whose agent follows a script. */
export async function startLoop() {
  const github = await GitHubStandIn.start();
  afterEach(() => github.clearIntercepts());
  afterAll(() => github.close());

  function setUp(script: object[] = HONEST, { run = {}, config = {}, files = {}, ...options } = {}) {
    const agent = scriptedAgent(dirname(scratch().root), script);
    const usual = { runner: "command", command: agent.command, sandbox: "off", verify: VERIFY };
    const fixture = swarmRepo(github, { run: { ...usual, ...run }, ...config }, { ...FILES, ...files }, options);
    const { repo, play, label } = fixture;
    const as = (permissions) => new Repo(connect(repo.actionsToken(permissions), github.url), repo.fullName);

    /** Plays the run workflow, in which no job may fail unless the test expects it to. */
    async function swarm(event, { fails = [], ...playOptions } = {}) {
      const played = await play("swarm-run", event, playOptions);
      const failed = Object.keys(played.results).filter((job) => played.results[job] === "failure");
      expect(failed, played.log).toEqual(fails);
      return played;
    }

    return {
      ...fixture,
      ...agent,
      as,
      swarm,
      issue: repo.openIssue("olga", { title: "Add a", body: "It should print a." }),
      labelAndRun: (thread, who: string, name: string, playOptions = {}) =>
        swarm(label(thread, who, name), playOptions),
      roles: () => agent.calls().map(({ role }) => role),
      prompts: () =>
        agent
          .calls()
          .map(({ prompt }) => prompt)
          .join("\n"),
      /** The latest comment on a run, as its reader sees it. */
      runComment: (thread) =>
        textOf(thread.comments().findLast(({ body }) => body.startsWith("<!-- swarmgate:run-")).body),
      /** The first job alone, in this process. It uploads nothing. */
      async authorise({ number }) {
        const jobOptions = { workflow: ".github/workflows/swarm-run.yml", logUrl: `${github.url}/log` };
        return (await authoriseRequest(as(workflow("swarm-run").jobs.authorise.permissions), number, jobOptions))
          ?.runRequest;
      },
      /** The gate's job, in this process. */
      gate: ({ number }, more = {}) =>
        handleEvent(
          { repo: as({ ...workflow("swarm-gate").jobs.judge.permissions, ...more }), checkMode: { kind: "status" } },
          { kind: "pull", number },
        ),
    };
  }
  return { github, setUp };
}
