import { suggestion } from "../../text/suggestion.ts";
import type { Recipe, Role } from "./recipe.ts";
import { producerRoles } from "./roles.ts";

/** The parts of a valid recipe that cannot work as they are written. */
export function recipeWarnings({ name, roles }: Recipe): string[] {
  const hasBuilder = roles.some(({ duty, when }) => duty === "build" && when.length === 0);
  return [
    ...(hasBuilder ? [] : ["no role always builds, so it can only review. Give one `duty: build` and no `when`."]),
    ...roles.flatMap((role) => roleWarnings(role, roles).map((warning) => `the role \`${role.name}\` ${warning}`)),
  ].map((warning) => `In the recipe \`${name}\`, ${warning}`);
}

function roleWarnings(role: Role, roles: readonly Role[]): string[] {
  const { duty, policy, consumes } = role;
  const products = roles.flatMap(({ produces }) => produces);
  const isInWaves = duty === "test" || duty === "fix";
  const rival = roles.find((other) => other.duty === duty && other.when.length === 0);
  const followsBuilder = waitsFor(role, roles).some((other) => other.duty === "build");
  const precedesPlanner = roles.some((other) => other.duty === "plan" && waitsFor(other, roles).includes(role));
  return [
    ...consumes
      .filter((name) => !products.includes(name))
      .map(
        (name) =>
          `consumes \`${name}\`, which no role produces.${products.length > 0 ? ` ${suggestion(name, products)}` : ""}`,
      ),
    role.for_each &&
      !products.includes("stories") &&
      "works for each story, but no role produces `stories`. It runs once.",
    isInWaves &&
      rival &&
      roles.indexOf(rival) < roles.indexOf(role) &&
      `never runs, because \`${rival.name}\` has the duty \`${duty}\` first.`,
    (isInWaves || duty === "build") &&
      policy === "read-only" &&
      `has the duty \`${duty}\`, but may edit nothing. Give it \`policy: writer\`.`,
    duty === "plan" && followsBuilder && "plans after the work is built, so its plan is never carried out.",
    duty === "test" &&
      followsBuilder &&
      "waits for the builder, but tests are written first. To add tests afterwards, give it `duty: check`.",
    policy === "writer" &&
      duty !== "build" &&
      precedesPlanner &&
      "comes before the planner, so it cannot edit while the plan needs approval.",
  ].filter((warning) => typeof warning === "string");
}

/** Every role that must finish before this one, directly or not. */
function waitsFor(role: Role, roles: readonly Role[]): Role[] {
  // The loop also visits the roles that it adds to this set.
  const found = new Set(producerRoles(role, roles));
  for (const producer of found) for (const earlier of producerRoles(producer, roles)) found.add(earlier);
  return [...found];
}
