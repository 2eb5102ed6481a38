import type { Scope } from "../rules/edits.ts";
import { MAX_STORIES, MAX_TASKS } from "../rules/task-contract.ts";
import type { WorkKind } from "../state.ts";

// What the agent is told in each kind of turn, apart from its persona.

const KINDS = `- \`behaviour\`: a fix or a feature, or anything else that makes the code do something different. A test must fail before the change and pass after it.
- \`tests\`: only tests and their settings change, as when covering existing code, fixing a flaky test or setting up a suite.
- \`refactor\`: code is moved, renamed, removed or made faster, and what remains behaves as before.
- \`chore\`: docs, dependencies or configuration change, and no source logic does.
- \`none\`: nothing needs to change, for example because it is already done. Give the reason and your evidence in \`notes\`.
If in doubt, it is \`behaviour\`.`;

const RED_TESTS =
  "They will be run, and must fail because the behaviour is missing. Where they could not otherwise compile or load, add empty stubs. If a test that fails already is the one to fix, put its id in `result.failing_tests`; then you need write none. Leave snapshots that need the new code: you will be called again.";

export const INSTRUCTIONS = {
  document: "Write the document that your role hands on, in Markdown, as `result.document`. Keep it under 1,500 words.",
  stories: `Cut the work into at most ${MAX_STORIES} stories, as \`result.stories\`. Each is one thing that a user can do, with a short id such as S1, acceptance criteria, and in \`depends_on\` the stories that it builds on.`,
  plan: `First say in \`result.task_kind\` what kind of work this is:
${KINDS}

Then plan the work as \`result.tasks\`, at most ${MAX_TASKS}. For \`none\` there are no tasks, and for \`tests\` only test tasks.
- \`kind\` sets the order: test; then migration, logic and route; then component, page, integration and docs; then refactor.
- \`files\` are paths from the repository's root: all that the task may create, change or move, a manifest included if it adds a dependency. Only tasks of kind test may touch tests, snapshots and the test runner's settings, so plan one for the existing tests that the change will break.
- A task that builds behaviour names in \`depends_on\` the test tasks that it must make pass. Tests are written first, must fail, and are then frozen.
- \`interfaces\` holds the exact signatures that the task must provide or call, and \`pattern\` the existing file to imitate.
- If one agent must do it all, give the reason in \`result.cannot_split\`; else leave that empty.`,
  chooseKindAndTest: `First say in \`result.task_kind\` what kind of work the request is:
${KINDS}

Then do your part. Another agent writes the product code after you, and may not touch tests, snapshots or the test runner's settings.
- For \`behaviour\`, write the tests and nothing that makes them pass. ${RED_TESTS}
- For \`tests\`, do all of the work. The tests must pass three times running.
- For \`refactor\` and \`chore\`, change only the tests that must follow: correct their imports, move them, or remove those of code that goes. Often that is none.
- For \`none\`, change nothing.`,
  test: {
    fail: `Write the tests for this task, and nothing that makes them pass. ${RED_TESTS}`,
    pass: "Write the tests for this task. They describe behaviour that is already there, so they must pass, three times running.",
    either:
      "Write or correct the tests for this task, and change nothing else. Those for behaviour that is already there must pass; those for behaviour that is missing must fail for that reason. If none is needed, write nothing.",
    later:
      "Write, move or remove the tests for this task, and change no product code. The work changes no behaviour, and they must pass once it is done.",
  },
  oldTests:
    "Search the existing tests for any that the change will break, such as one that expects an old message or calls a function that goes, and update or remove those too.",
  lateTest:
    "The change below is finished, but no test shows it. Write tests that pass now and would fail without it. If no test can show it, write nothing and say why in `notes`.",
  correctTest:
    "The agent that writes the code may not change tests, snapshots or the test runner's settings, and asks you to; its complaint is below. Its unfinished code is in your folder. Hold the complaint against the request. Update what the request makes outdated or what is really wrong, regenerate snapshots only after reading their differences, and weaken nothing that is right. If tests have stopped running because the request removes what they were generated from, put their ids in `result.obsolete_tests`.",
  build:
    "Do this task. Tests that are red for it must pass when you finish. If a test, a snapshot or a setting of the test runner has to change, because it is wrong or the request outdates it, do the rest, then put its path in `result.faulty_test` and the reason in `notes`: the tester will change it, and you will be called again. Else leave that empty.",
  buildAs: {
    behaviour: "",
    tests: "This work is to change only tests and their settings.",
    refactor: "This work is a refactor: the code that remains must behave as before.",
    chore: "This work is a chore: change no source logic.",
    none: "",
  } satisfies Record<WorkKind, string>,
  takeOver: "Another agent failed at this task. Find the cause and finish it.",
  repair: "The work so far fails verification. Find the cause and fix it with the smallest change.",
  resolveConflicts:
    "The base branch is being merged into this pull request, and the files below conflict. Resolve each so that what both sides meant survives, the tests of both included, and leave no conflict marker. Write a lockfile anew with its own tool. Do nothing else: other conflicts go to another agent, and the rest of the request comes afterwards, so the project may not build yet. If the two sides contradict each other, answer `blocked` and say how.",
  repairMerge:
    "The base branch has been merged into this pull request, and the result fails verification. Fix that with the smallest change that keeps what both sides meant. If a test has to change, put its path in `result.faulty_test` and the reason in `notes`.",
  solo: "Splitting this work did not succeed, so you have all of it. Finish whatever is missing until everything passes.",
  rework: "A checker found the problems below in the change. Fix each one.",
  improve: "Do your role's part on the change below. If it needs nothing, change nothing.",
  report: "In `notes`, report on each acceptance criterion in a line: met or not, and how you know.",
  check:
    "Check the change below against the request. List what you find in `result.findings`, each with its file, its line in the new version, and what to do. `blocking` is for what must not merge: wrong behaviour, an unmet criterion, a security hole, lost data. It goes back to the implementer. Do not list what you fixed yourself. No findings is a fine answer.",
  describe:
    "Describe the change for the person who reviews the pull request, in `result.description`, in plain sentences. `problem`: what was wrong or missing, and its cause. `change`: what changed, and why in this way. `unverified`: what was left undone or what no test shows, if anything. `look_first`: up to three places that most need a person's eyes. Do not list files or retell the diff.",
  confirmKind: `Confirm the kind of task that is stated below, since it decides what proof the change needs. Answer in \`result.task_kind\` with the kind that the diff really is:\n${KINDS}`,
  checkPlan:
    "Nothing is built yet. Check the plan and the documents below against the request. List what you find in `result.findings`, with what to do. A `blocking` finding goes back to their author. No findings is a fine answer.",
  confirmNoChange:
    "Another agent holds that this request needs no change; its reason is in the notes below. Check that against the code. If it is right, answer `none` in `result.task_kind`. If not, add a blocking finding that says what is still to do.",
} as const;

export const TEST_RULES: Readonly<Record<Scope["tests"], string>> = {
  write:
    "Do not focus tests, or skip one to get past it. Change the test runner's settings only if the request needs that.",
  only: "Change only tests, their data and the test runner's settings, and no product code. Do not focus tests, or skip one to get past it.",
  add: "You may add tests, in new or existing test files, but not change, skip or remove any.",
  frozen: "Tests, snapshots and the test runner's settings are frozen: do not add, change, skip or remove any.",
};

export const SCRATCH_RULE =
  "Delete the files that you made to try things out. A new script, log or backup that nothing refers to is left out as scratch, unless you name it in `result.keep_files`.";

export const ANSWER = `Do not commit; the files are read from your folder. End with one JSON object of this schema, and no prose around it. \`status\` is success, partial, failed, or blocked with your question in \`notes\`. \`files_changed\` lists the paths that you changed. If you changed any, say in \`result.explanation\`, in two or three plain sentences, what you changed and why: it becomes the commit's body. Later agents and the person who reviews the work read your \`notes\`: say there what they should know, and above all what you did not do.`;
