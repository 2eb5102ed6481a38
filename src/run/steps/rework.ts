import { testerResult } from "../answers.ts";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, findingsMaterial } from "../prompts/material.ts";
import { ownValue } from "../rules/own-value.ts";
import { roleFor, roleOfStage, rolesToRedo, type Stage } from "../rules/stages.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import type { Finding, RunState } from "../state.ts";
import { forgetRed } from "./correct-tests.ts";
import { repair } from "./repair.ts";
import { runWithRetries } from "./run-with-retries.ts";
import { type Failure, noDiff } from "./turn-spec.ts";
import { verifyAll } from "./verify.ts";

export function openFindings({ findings }: RunState, stage: string): Finding[] {
  return findings.filter(({ by, blocking, addressed }) => by === stage && blocking && !addressed);
}

/** One round trip: a checker's blocking findings go back to whoever may act on them. @throws Stop */
export async function rework(run: Run, stage: Stage): Promise<void> {
  const { key } = stage;
  await roundTrip(run, stage, async (open) => {
    // The implementer may not touch tests, so what is wrong with those goes to the tester.
    const aboutTests = open.filter(({ file }) => run.isTest(file));
    const aboutCode = open.filter(({ file }) => !run.isTest(file));
    const failure = aboutTests.length > 0 ? await reworkTests(run, key, aboutTests) : undefined;
    return (failure ?? (await reworkCode(run, key, aboutCode)))?.error;
  });
}

/** Blocking findings on a plan go back to its authors, whose stages are then open again. @throws Stop */
export async function reworkPlan(run: Run, stage: Stage): Promise<void> {
  const { state, recipe } = run;
  await roundTrip(run, stage, async (open) => {
    const authors = rolesToRedo(recipe, stage.agent.role);
    const done = state.done.filter((key) => !authors.includes(roleOfStage(key)));
    if (done.length === state.done.length) return "No earlier role wrote what they are about.";
    state.done = done;
    for (const role of recipe.roles.filter(({ name }) => authors.includes(name))) {
      for (const name of role.for_each ? role.produces : []) delete state.documents[name];
      if (role.produces.includes("stories")) Object.assign(state, { tasks: [], declaredKinds: {} });
    }
    markAddressed(open);
    return undefined;
  });
}

/** @param address returns why the findings could not be addressed, if so. */
async function roundTrip(
  run: Run,
  { key, agent }: Stage,
  address: (open: readonly Finding[]) => Promise<string | undefined>,
): Promise<void> {
  const { state, recipe } = run;
  const open = openFindings(state, key);
  const block = (why: string): Stop =>
    new Stop("blocked", `The ${agent.role} has blocking findings, ${why}\n${findingsMaterial(open).text}`);
  const trips = ownValue(state.roundTrips, key) ?? 0;
  if (trips >= recipe.max_role_round_trips) throw block(`and its ${trips} round trips are used up.`);
  const error = await address(open);
  if (error !== undefined) throw block(`which could not be addressed. ${error.split("\n")[0]}`);
  state.roundTrips[key] = trips + 1;
  run.save();
}

function markAddressed(findings: readonly Finding[]): void {
  for (const finding of findings) finding.addressed = true;
}

async function reworkTests(run: Run, key: string, findings: readonly Finding[]): Promise<Failure | undefined> {
  return runWithRetries(run, {
    key: `tests:${key}`,
    agent: roleFor("test", run.recipe, run.state),
    title: "Address findings in the tests",
    wave: "T",
    scope: { files: "any", tests: "only" },
    instruction: INSTRUCTIONS.rework,
    material: [findingsMaterial(findings), ...(await changeMaterial(run))],
    result: testerResult,
    commit: { type: "test", title: "Address findings in the tests" },
    // Better tests may fail now; then it is the implementer's turn.
    validate: async ({ work, notes }) => (work.commit === work.from ? noDiff(notes) : undefined),
    accept(_result, changed) {
      markAddressed(findings);
      forgetRed(run.state, changed);
      addRemark(run, `The tests in ${changed.join(", ")} were changed after a checker's finding.`);
    },
  });
}

async function reworkCode(run: Run, key: string, findings: readonly Finding[]): Promise<Failure | undefined> {
  const { failure } = await verifyAll(run, run.state.head);
  if (findings.length === 0 && !failure) return undefined;
  const spec = {
    key: `code:${key}`,
    agent: roleFor("build", run.recipe, run.state),
    title: "Address the findings",
    wave: "I",
    scope: { files: "any", tests: "frozen" },
    instruction: findings.length > 0 ? INSTRUCTIONS.rework : INSTRUCTIONS.repair,
    material: [
      findingsMaterial(findings),
      { heading: "What fails now", text: failure?.error ?? "" },
      ...(await changeMaterial(run)),
    ],
    isOwed: findings.length > 0,
    accept: () => markAddressed(findings),
  } as const;
  return repair(run, spec, (commit) => verifyAll(run, commit));
}
