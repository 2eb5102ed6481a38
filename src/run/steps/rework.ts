import * as z from "zod";
import { INSTRUCTIONS } from "../prompts/instructions.ts";
import { changeMaterial, findingsMaterial, requestMaterial } from "../prompts/material.ts";
import { roleFor, type Stage } from "../rules/stages.ts";
import { isTestFile } from "../rules/test-parts.ts";
import { addRemark, type Run, Stop } from "../run.ts";
import { type Finding, ownValue, type RunState } from "../state.ts";
import { NO_DIFF } from "./build-task.ts";
import { repair, verifyCommands } from "./repair.ts";
import { runWithRetries } from "./run-with-retries.ts";
import type { Failure } from "./turn-spec.ts";
import { verifyAll } from "./verify.ts";

export function openFindings({ findings }: RunState, stage: string): Finding[] {
  return findings.filter(({ by, blocking, addressed }) => by === stage && blocking && !addressed);
}

/** One round trip: a checker's blocking findings go back to whoever may act on them. @throws Stop */
export async function rework(run: Run, { key, agent }: Stage): Promise<void> {
  const { state, recipe } = run;
  const open = openFindings(state, key);
  const block = (why: string): Stop =>
    new Stop("blocked", `The ${agent.role} has blocking findings, ${why}\n${findingsMaterial(open).text}`);
  const trips = ownValue(state.roundTrips, key) ?? 0;
  if (trips >= recipe.max_role_round_trips) throw block(`and its ${trips} round trips are used up.`);

  // The implementer may not touch tests, so what is wrong with those goes to their author.
  const aboutTests = open.filter(({ file }) => isTestFile(file));
  const aboutCode = open.filter(({ file }) => !isTestFile(file));
  const failure =
    (aboutTests.length > 0 ? await reworkTests(run, key, aboutTests) : undefined) ??
    (await reworkCode(run, key, aboutCode));
  if (failure) throw block(`which could not be addressed. ${failure.error.split("\n")[0]}`);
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
    scope: { files: findings.map(({ file }) => file), tests: "write" },
    instruction: INSTRUCTIONS.rework,
    material: [requestMaterial(run.state), findingsMaterial(findings), ...(await changeMaterial(run))],
    commands: verifyCommands(run),
    result: z.object({}),
    commit: { type: "test", title: "Address findings in the tests" },
    // Better tests may fail now; then it is the implementer's stage.
    judge: async ({ work }) => (work.commit === work.from ? NO_DIFF : { proved: false }),
    accept(_result, changed) {
      markAddressed(findings);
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
      requestMaterial(run.state),
      findingsMaterial(findings),
      { heading: "What fails now", text: failure?.error ?? "" },
      ...(await changeMaterial(run)),
    ],
    isOwed: findings.length > 0,
    accept: () => markAddressed(findings),
  } as const;
  return repair(run, spec, (commit) => verifyAll(run, commit));
}
