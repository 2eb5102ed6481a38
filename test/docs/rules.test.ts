import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/config/config.ts";
import { inheritOrganisationConfig } from "../../src/config/organisation.ts";
import { renderCheck } from "../../src/gate/render.ts";
import { stateOf, verdictOn } from "../gate/world/helpers.ts";
import { admin, alice, bob, carol, dave, erin, unknownBot } from "../gate/world/people.ts";
import type { PullRequest } from "../gate/world/pull-request.ts";
import { World } from "../gate/world/world.ts";

const page = readFileSync(new URL("../../docs/rules.md", import.meta.url), "utf8");
/** Each YAML block of the page, by the heading above it. */
const examples = page
  .split(/^#+ /m)
  .flatMap((section) => [...section.matchAll(/```yaml\n(.*?)```/gs)].map(([, yaml]) => [section.split("\n")[0], yaml]));
const yamlUnder = (heading) => Object.fromEntries(examples)[heading];
const configFile = (yaml) => new Map([[".github/swarm.yml", yaml]]);

const tested: string[] = [];

/** `tests` is given a function that makes a repository with the example as its config. */
function example(heading, teams, tests: (repository: () => World) => void) {
  tested.push(heading);
  describe(heading, () =>
    tests(() => {
      const world = new World();
      world.config = { ok: true, value: parseConfig(configFile(yamlUnder(heading))) };
      Object.assign(world.teams, teams);
      return world;
    }),
  );
}

function changing(world: World, ...paths) {
  return world.open(alice, { edit: Object.fromEntries(paths.map((path) => [path, "Changed\n"])) });
}

function into(world: World, base, edit?) {
  world.land(admin, base);
  return world.open(alice, { base, edit });
}

/** The people approve in turn. The check must turn green with the last of them, and no sooner. */
function expectGreenOnlyAfter(pr: PullRequest, ...people) {
  for (const person of people) {
    expect(stateOf(pr), `before ${person} approves`).toBe("pending");
    pr.approve(person);
  }
  expect(stateOf(pr)).toBe("success");
}

const matchingRules = (pr: PullRequest) =>
  verdictOn(pr).requirements.flatMap(({ kind, name }) => (kind === "rule" ? [name] : []));

example("Approval rules", { "acme/billing": [carol, dave], "acme/core": [bob] }, (repository) => {
  const billing = "src/billing/invoice.ts";

  test("billing code needs one of the billing team, and other code any writer", () => {
    expectGreenOnlyAfter(changing(repository(), billing), bob, carol);
    expectGreenOnlyAfter(changing(repository(), billing), carol);
    expectGreenOnlyAfter(changing(repository(), "src/app.ts"), bob);
  });

  test("the check names the rule, why it matched and who could approve", () => {
    expect(renderCheck(verdictOn(changing(repository(), billing))).summary).toMatch(
      /`Billing`.*`src\/billing\/invoice\.ts`.*`carol`, `dave` could approve/,
    );
  });

  test("the rule's approvers come on top of `gate.approvers`, and can block", () => {
    const world = repository();
    world.config.value = parseConfig(configFile(`${yamlUnder("Approval rules")}  approvers: [acme/core]\n`));
    const pr = changing(world, billing);
    expectGreenOnlyAfter(pr, carol, bob);
    expect(stateOf(pr.requestChanges(dave))).toBe("failure");
  });

  test("a repository cannot replace its organisation's rule by reusing the name", () => {
    const world = repository();
    const own = configFile("gate: { rules: [{ name: Billing, approvers: [bob] }] }");
    const inherited = inheritOrganisationConfig(configFile(yamlUnder("Approval rules")), own, "acme/.github");
    world.config.value = inherited.config;
    world.organisationGate = inherited.organisationGate;
    expectGreenOnlyAfter(changing(world, billing), bob, carol);
  });

  test("it matches while GitHub hides some files", () => {
    const world = repository();
    world.hidden.paths = true;
    expectGreenOnlyAfter(changing(world, "src/app.ts"), bob, carol);
  });

  test("it needs one more of its own approvers while GitHub hides who pushed", () => {
    const world = repository();
    world.hidden.headLog = true;
    expectGreenOnlyAfter(changing(world, billing), bob, carol, dave);
  });

  test("a team that cannot be read fails the check only where the rule matches", () => {
    const withoutTeam = () => Object.assign(repository(), { teams: {} });
    expect(verdictOn(changing(withoutTeam(), billing))).toMatchObject({
      state: "failure",
      title: expect.stringContaining("acme/billing"),
    });
    expectGreenOnlyAfter(changing(withoutTeam(), "src/app.ts"), bob);
  });
});

example("Sensitive paths", { "acme/security": [carol, dave] }, (repository) => {
  test.each(["src/auth/session.ts", "deploy/keys/site.pem"])("%s needs two of the security team", (path) => {
    expectGreenOnlyAfter(changing(repository(), path), bob, carol, dave);
    expectGreenOnlyAfter(changing(repository(), path), carol, dave);
  });

  test.each(["test/fixtures/site.pem", "src/auth/fixtures/user.json", "src/app.ts"])("%s needs any writer", (path) => {
    expectGreenOnlyAfter(changing(repository(), path), bob);
  });
});

example("Release branches", { "acme/release": [carol] }, (repository) => {
  test.each(["release/2.1", "release/lts/1"])("%s needs a release manager", (base) => {
    expectGreenOnlyAfter(into(repository(), base), bob, carol);
  });

  test.each(["main", "release/preview", "old/release/1"])("%s needs any writer", (base) => {
    expectGreenOnlyAfter(into(repository(), base), bob);
  });
});

const mentoring = { "acme/contractors": [dave], "acme/trainees": [erin], "acme/core": [carol, admin] };

example("Outside or junior authors", mentoring, (repository) => {
  test("a contractor's pull request needs the core team, and a colleague's does not", () => {
    expectGreenOnlyAfter(repository().open(dave), bob, carol);
    expectGreenOnlyAfter(repository().open(alice), bob);
  });

  test("so does a trainee's commit to a colleague's pull request", () => {
    expectGreenOnlyAfter(repository().open(alice).push(erin), bob, carol);
  });

  test("so does work that a trainee gave to an agent", () => {
    const orderedBy = (person) => {
      const world = repository();
      return world.openBySwarm(world.issue().label(person, "swarm"));
    };
    expectGreenOnlyAfter(orderedBy(erin), bob, carol);
    expectGreenOnlyAfter(orderedBy(alice), bob);
  });

  test("it matches while a pusher, a requester or a team's members are unknown", () => {
    const [hiddenLog, hiddenTeam] = [repository(), repository()];
    hiddenLog.hidden.headLog = true;
    delete hiddenTeam.teams["acme/trainees"];
    for (const pr of [hiddenLog.open(alice), repository().open(unknownBot), hiddenTeam.open(alice)]) {
      expect(matchingRules(pr)).toEqual(["Mentoring"]);
    }
  });
});

const twoTeams = { "acme/billing": [bob, dave, erin], "acme/security": [carol, erin] };

example("Two teams that must both approve", twoTeams, (repository) => {
  const checkout = () => changing(repository(), "src/checkout/cart.ts");

  test("one from each team is enough, and two from one team are not", () => {
    expectGreenOnlyAfter(checkout(), carol, bob);
    expectGreenOnlyAfter(checkout(), bob, dave, carol);
  });

  test("someone in both teams needs a second person from either", () => {
    expectGreenOnlyAfter(checkout(), erin, admin, bob);
  });
});

example("Everything but docs", {}, (repository) => {
  test("docs alone need one approval", () => {
    expectGreenOnlyAfter(changing(repository(), "docs/logo.svg", "README.md", "src/notes.md"), bob);
  });

  test.each(["src/app.ts", "src/docs/render.ts", ".npmrc"])("docs with %s need two", (path) => {
    expectGreenOnlyAfter(changing(repository(), "docs/logo.svg", path), bob, carol);
  });
});

example("Migrations into main", { "acme/data": [carol] }, (repository) => {
  const migration = { "db/migrations/0002_orders.sql": "ALTER TABLE orders ADD note text;\n" };

  test("it needs the data team only if both conditions match", () => {
    expectGreenOnlyAfter(into(repository(), "main", migration), bob, carol);
    expectGreenOnlyAfter(into(repository(), "next", migration), bob);
    expectGreenOnlyAfter(into(repository(), "main"), bob);
  });
});

example("Code owners for one folder", {}, (repository) => {
  const owned = () =>
    Object.assign(repository(), { codeowners: "/packages/ui/ @carol\n/packages/api/ @dave\n/tools/ @erin\n" });

  test("each owner of a changed package must approve, and no owner of other files", () => {
    expectGreenOnlyAfter(changing(owned(), "packages/ui/a.ts", "packages/api/b.ts", "tools/c.ts"), bob, carol, dave);
  });

  test("a package without an owner needs any writer", () => {
    expectGreenOnlyAfter(changing(owned(), "packages/new/a.ts"), bob);
  });
});

example("A review on request", { "acme/legal": [carol] }, (repository) => {
  const labelled = () => repository().open(alice).label(dave, "Needs-Legal");

  test("the label calls in the legal team, even after the author removes it", () => {
    expectGreenOnlyAfter(labelled(), bob, carol);
    expectGreenOnlyAfter(labelled().unlabel(alice, "Needs-Legal"), bob, carol);
  });

  test("without it, or once an independent writer removes it, any writer will do", () => {
    expectGreenOnlyAfter(repository().open(alice), bob);
    expectGreenOnlyAfter(labelled().unlabel(erin, "Needs-Legal"), bob);
  });
});

example("A hold label", {}, (repository) => {
  const hold = "do-not-merge";
  const heldBy = (person, label = hold) => repository().open(alice).approve(bob).approve(carol).label(person, label);

  test.each([hold, "status: blocked"])("%s keeps an approved pull request pending", (label) => {
    expect(verdictOn(heldBy(dave, label))).toMatchObject({ state: "pending", title: expect.stringContaining(label) });
  });

  test("whoever set it, or an independent writer, can lift it", () => {
    expect(stateOf(heldBy(alice).unlabel(alice, hold))).toBe("success");
    expect(stateOf(heldBy(dave).unlabel(erin, hold))).toBe("success");
  });

  test("the author cannot lift a reviewer's hold", () => {
    const pr = heldBy(dave).unlabel(alice, hold);
    expect(stateOf(pr)).toBe("pending");
    expect(stateOf(pr.label(dave, hold).unlabel(dave, hold))).toBe("success");
  });
});

test("every example on the page is tested", () => {
  expect(examples.map(([heading]) => heading)).toEqual(tested);
});
