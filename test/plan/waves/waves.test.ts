import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { PHASE_OF, PHASES } from "../../../src/plan/waves/task.ts";
import { planWaves } from "../../../src/plan/waves/waves.ts";
import { InputError } from "../../../src/text/input-error.ts";

const task = (id, kind, rest = {}) => ({
  id,
  title: id,
  kind,
  files: [`${id}.ts`],
  depends_on: [],
  acceptance: [],
  ...rest,
});
const many = (count, kind) => Array.from({ length: count }, (_, n) => task(`${kind}${n}`, kind));
const order = (tasks) => planWaves(tasks).waves.map((wave) => wave.tasks.map(({ id }) => id).join("+"));

describe("planWaves", () => {
  it("orders the phases and leaves out empty ones", () => {
    const plan = planWaves([...many(2, "page"), ...many(3, "logic"), ...many(3, "test")]);
    expect(plan).toMatchObject({ solo: null, summary: "T:3 → I:3 → D:2" });
  });

  it("splits a wide wave evenly, never past five agents", () => {
    expect(planWaves(many(6, "test"), { maxAgents: 9 }).summary).toBe("T1:3 → T2:3");
    expect(planWaves(many(4, "test"), { maxAgents: 2 }).summary).toBe("T1:2 → T2:2");
  });

  it("takes migrations, then shared helpers, then logic, then barrel files", () => {
    const barrel = task("barrel", "logic", { files: ["src/index.ts"] });
    const helper = task("helper", "logic", { files: ["src/utils/date.ts"] });
    expect(order([barrel, task("a", "logic"), task("b", "route"), helper, ...many(2, "migration")])).toEqual([
      "migration0",
      "migration1",
      "helper",
      "a+b",
      "barrel",
    ]);
  });

  it("lets only what a migration needs go before it", () => {
    const migration = task("m", "migration", { depends_on: ["logic1"] });
    expect(order([...many(3, "logic"), migration])).toEqual(["logic1", "m", "logic0+logic2"]);
  });

  it.each(["./src/A.ts", "src\\a.ts", "src/", "."])("knows that %s overlaps src/a.ts", (path) => {
    const tasks = [
      task("a", "logic", { files: ["src/a.ts"] }),
      task("b", "logic", { files: [path] }),
      ...many(2, "test"),
    ];
    expect(order(tasks).slice(1)).toEqual(["a", "b"]);
  });

  it.each([
    [[], "no tasks"],
    [many(2, "docs"), "only two tasks"],
    [many(3, "logic").map((each) => ({ ...each, files: ["big.ts"] })), "all the work is in one file"],
    [many(4, "logic").map((each, n) => ({ ...each, files: [`${n % 2}.ts`] })), "all the work is in two files"],
    [
      [task("a", "logic"), task("b", "logic", { depends_on: ["a"] }), task("c", "docs")],
      "the work is purely sequential",
    ],
  ])("works solo, a task to a wave (case %#)", (tasks, solo) => {
    const plan = planWaves(tasks);
    expect(plan).toMatchObject({ solo, summary: `Solo: ${solo}` });
    expect(plan.waves).toHaveLength(tasks.length);
  });

  it.each([
    [[task("a", "logic"), task("a", "docs")], 'Two tasks have the id "a"'],
    [[task("a", "logic", { depends_on: ["z"] })], '"z", which is no task\'s id'],
    [[task("a", "test", { depends_on: ["b"] }), task("b", "logic")], "wave T comes before wave I"],
    [[task("a", "logic", { depends_on: ["a"] })], 'cycle: "a" → "a"'],
    [["ab", "bc", "cb"].map(([id, need]) => task(id, "logic", { depends_on: [need] })), 'cycle: "b" → "c" → "b"'],
  ])("refuses tasks that allow no order (case %#)", (tasks, message) => {
    expect(() => planWaves(tasks)).toThrow(InputError);
    expect(() => planWaves(tasks)).toThrow(message);
  });

  it("refuses a wave without agents", () => {
    expect(() => planWaves(many(3, "test"), { maxAgents: 0 })).toThrow(InputError);
  });

  it("keeps its rules for any tasks", () => {
    const rank = ({ kind }) => PHASES.indexOf(PHASE_OF[kind]);
    const draft = fc.record({
      kind: fc.constantFrom(...Object.keys(PHASE_OF)),
      files: fc.uniqueArray(
        fc.nat(40).map((n) => (n === 0 ? "index.ts" : `${n}.ts`)),
        { maxLength: 3 },
      ),
      needs: fc.array(fc.nat(30), { maxLength: 2 }),
    });
    const property = fc.property(
      fc.array(draft, { maxLength: 40, size: "max" }),
      fc.integer({ min: 1, max: 8 }),
      (drafts, maxAgents) => {
        const tasks = drafts.map(({ kind, files, needs }, n) => {
          const depends_on = needs.filter((need) => need < n && rank(drafts[need]) <= rank({ kind })).map(String);
          return task(String(n), kind, { files, depends_on });
        });
        const { waves, solo } = planWaves(tasks.toReversed(), { maxAgents });
        const placed = waves.flatMap((wave) => wave.tasks);
        expect(placed.map(({ id }) => id).sort()).toEqual(tasks.map(({ id }) => id).sort());
        expect(placed.map(rank)).toEqual(placed.map(rank).sort());
        expect(new Set(waves.map(({ id }) => id)).size).toBe(waves.length);
        expect(solo !== null).toBe(waves.every((wave) => wave.tasks.length === 1));
        const done = new Set();
        for (const wave of waves) {
          const files = wave.tasks.flatMap((each) => each.files);
          const alone = wave.tasks.some((each) => each.kind === "migration" || each.files.length === 0);
          expect(wave.tasks.length).toBeLessThanOrEqual(alone ? 1 : Math.min(maxAgents, 5));
          expect(new Set(files).size).toBe(files.length);
          expect(wave.tasks.flatMap((each) => each.depends_on).filter((id) => !done.has(id))).toEqual([]);
          for (const { id } of wave.tasks) done.add(id);
        }
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
