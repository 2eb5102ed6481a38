import type { Scope } from "../rules/edits.ts";
import { MAX_STORIES, MAX_TASKS } from "../rules/task-contract.ts";

// What the agent is told in each kind of turn, apart from its persona.

export const INSTRUCTIONS = {
  document: "Write the document that your role hands on, in Markdown, as `result.document`. Keep it under 1,500 words.",
  stories: `Cut the work into at most ${MAX_STORIES} stories, as \`result.stories\`. Each is one thing that a user can do, with a short id such as S1, acceptance criteria, and in \`depends_on\` the stories that it builds on.`,
  plan: `Plan the work as \`result.tasks\`, at most ${MAX_TASKS}.

- \`kind\` sets the order: test; then migration, logic and route; then component, page, integration and docs; then refactor.
- \`files\` are paths from the repository's root: all that the task may create or change, a manifest included if it adds a dependency. Only tasks of kind test may touch tests.
- A task that builds behaviour names in \`depends_on\` the test tasks that it must make pass. Tests are written first, must fail, and are then frozen. Docs and pure refactors need none. If only tests of existing behaviour are asked for, plan test tasks alone.
- \`interfaces\` holds the exact signatures that the task must provide or call, and \`pattern\` the existing file to imitate.
- If one agent must do it all, give the reason in \`result.cannot_split\`; else leave that empty.`,
  test: {
    fail: "Write the tests for this task, and nothing that makes them pass. They will be run, and must fail because the behaviour is missing. Where they could not otherwise compile or load, add empty stubs.",
    pass: "Write the tests for this task. They describe behaviour that is already there, so they must pass.",
    either:
      "Write or correct the tests for this task, and change nothing else. Those for behaviour that is already there must pass; those for behaviour that is missing must fail for that reason.",
  },
  optionalTest:
    "If the request changes no behaviour (docs, configuration, a pure refactor), write nothing and say so in `notes`.",
  lateTest:
    "The change below is finished, but no test shows it. Write tests, in test files, that pass now and would fail without it. If it changes no behaviour, write nothing and say so in `notes`.",
  correctTest:
    "Somebody holds that your tests are faulty; the complaint is below. Correct what is really wrong. Do not weaken what is right.",
  build:
    "Do this task. Tests that are red for it must pass when you finish. If a frozen test cannot be passed by any correct code, put its path in `result.faulty_test` and the reason in `notes`; else leave that empty.",
  takeOver: "Another agent failed at this task. Find the cause and finish it.",
  repair: "The work so far fails verification. Find the cause and fix it with the smallest change.",
  solo: "Splitting this work did not succeed, so you have all of it. Finish whatever is missing until everything passes.",
  rework: "A checker found the problems below in the change. Fix each one.",
  improve: "The change below is built and passes. Do your role's part on it. If it needs nothing, change nothing.",
  report: "In `notes`, report on each acceptance criterion in a line: met or not, and how you know.",
  check:
    "Check the change below against the request. List what you find in `result.findings`, each with its file, its line in the new version, and what to do. `blocking` is for what must not merge: wrong behaviour, an unmet criterion, a security hole, lost data. It goes back to the implementer. Do not list what you fixed yourself. No findings is a fine answer.",
} as const;

export const TEST_RULES: Readonly<Record<Scope["tests"], string>> = {
  write: "Do not skip or focus tests, and leave the test runner's settings alone.",
  add: "You may add tests, in new or existing test files, but not change, skip or remove any.",
  frozen: "Tests and the test runner's settings are frozen: do not add, change, skip or remove any.",
};

export const ANSWER = `Do not commit; the files are read from your folder. End with one JSON object of this schema, and no prose around it. \`status\` is success, partial, failed, or blocked with your question in \`notes\`. \`files_changed\` lists the paths that you changed.`;
