import { defineConfig } from "vitest/config";

/** `npm run test:tools`: these need programs beyond Node and git, which .ci/run installs. */
const TOOLS = ["test/**/*.tools.test.ts"];

/** `npm run test:slow`: these start the CLI, the server or a whole workflow again and again. */
const SLOW = [
  "test/**/*.slow.test.ts",
  "test/app/serve.test.ts",
  "test/cli/{backtest,remote,run}.test.ts",
  "test/label-flow/{continue,demo,interrupted,pull-labels}.test.ts",
  "test/packaging/release.test.ts",
  "test/run/{recovery,red-step}.test.ts",
  "test/setup/{doctor,init-github}.test.ts",
];

/** These run twice: through the App in `npm test`, and through the Action, a process per event, in `test:slow`. */
const BOTH_HOSTS = ["test/pull-flow/**/*.test.ts"];

/** These replace modules (`vi.mock`, nock), so each gets a process of its own. */
const MOCKING = ["test/github/**/*.test.ts"];

function project(name: string, include: string[], exclude: string[], options = {}) {
  // Tests start real git, server and Action processes; the limits only catch a hang.
  const limits = { testTimeout: 90_000, hookTimeout: 90_000 };
  // Test files share a process, so that the source and GitHub's schemas load once. A file must undo what it changes.
  return { test: { name, include, exclude, ...limits, isolate: false, ...options } };
}

export default defineConfig({
  test: {
    // The default leaves one core free, which is half of a small machine.
    maxWorkers: "100%",
    globalSetup: "test/support/global-setup.ts",
    projects: [
      // Whatever no list above names runs here, so a new test file is never left out.
      project("fast", ["test/**/*.test.ts"], [...TOOLS, ...SLOW, ...BOTH_HOSTS, ...MOCKING]),
      project("fast-app", BOTH_HOSTS, [...TOOLS, ...SLOW], { provide: { hosts: ["App"] } }),
      project("fast-mocking", MOCKING, [...TOOLS, ...SLOW], { isolate: true }),
      project("slow", SLOW, TOOLS),
      project("slow-action", BOTH_HOSTS, [...TOOLS, ...SLOW], { provide: { hosts: ["Action"] } }),
      project("tools", TOOLS, [], { isolate: true }),
    ],
  },
});
