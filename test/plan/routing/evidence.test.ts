import { expect, it } from "vitest";
import { builtinFiles } from "../../../src/builtin.ts";
import { defaultConfig } from "../../../src/config/config.ts";
import { makePlan } from "../../../src/plan/plan.ts";
import { loadRoster } from "../../../src/plan/roster/roster.ts";
import { change, file } from "../risk/changes.ts";

// These plans assess the risk too, so that the recipe, the route and the scores can be held against each other.

const roster = loadRoster(builtinFiles(), new Map());
function summary(title, files, body = "") {
  const { recipe, route, score_export } = makePlan(change(files, { title, body }), defaultConfig(), roster);
  const { candidates, task_type_detected } = score_export;
  return { recipe, lead: route.persona, top: candidates[0].agent_id, type: task_type_detected };
}

const markup = (path) => file(path, ...Array.from({ length: 12 }, (_, n) => `+<p class="row">${n}</p>`));
const policy = file("app/headers.rb", `+headers["Content-Security-Policy"] = "script-src 'self' 'unsafe-inline'"`);

it.each(["Fix CSP for scripts", "Widen the Content Security Policy", "Let the sanitizer keep frames"])(
  "%j is security work throughout, though most lines are in a template",
  (title) => {
    expect(summary(title, [markup("app/views/layouts/main.html.erb"), policy])).toMatchObject({
      recipe: "full",
      lead: "security-engineer",
      top: "security-engineer",
    });
  },
);

it("words in the body do not outvote the subject of a diff", () => {
  expect(summary("Allow scripts", [policy], "The HTML and CSS broke.").type).toBe("security-audit");
});

it.each([
  ["markup", markup("src/Menu.tsx"), "designer"],
  ["a stylesheet", file("src/menu.css", "+a { color: red }"), "designer"],
  ["logic in a component", file("src/Menu.tsx", "-const open = a < b;", "+const open = a <= b;"), null],
  ["a condition in a template", file("views/layouts/a.html.erb", "-<% if a %>", "+<% if a && b %>"), null],
])("a change to %s is led by its owner, if any", (_what, changed, lead) => {
  expect(summary("Adjust the menu", [changed]).lead).toBe(lead);
});

it.each([
  ["Save the editor session", "src/editor.ts"],
  ["Pack the layout of the header struct", "src/header.c"],
  ["refactor(ui): skip static routes", "internal/ui/routes.go"],
])("%j gives nobody the lead, as the diff does not bear it out", (title, path) => {
  expect(summary(title, [file(path)])).toMatchObject({ recipe: "pair", lead: null });
});

it("the name of a bumped package is no subject, but a vulnerability is", () => {
  const files = [file("go.mod", "-\tx.org/webauthn v1.0.0", "+\tx.org/webauthn v1.0.1")];
  expect(summary("Bump x.org/webauthn from 1.0.0 to 1.0.1", files, "Adds OAuth and TLS.")).toMatchObject({
    lead: null,
    top: "platform-engineer",
  });
  expect(summary("Bump x.org/webauthn to fix a CVE", files).lead).toBe("security-engineer");
});

it("a cast in passing does not put the reviewer before the owner", () => {
  const cast = file("src/menu.ts", "+const item = found as any;");
  expect(summary("Adjust the menu", [markup("src/Menu.tsx"), cast])).toMatchObject({
    lead: "designer",
    top: "designer",
  });
});
