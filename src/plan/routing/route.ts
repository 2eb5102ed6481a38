import type { Config } from "../../config/schema.ts";
import type { Persona } from "../roster/persona.ts";
import type { Documents } from "./documents.ts";
import { appointed, type Finding, memory, projectDocuments, signals } from "./evidence.ts";
import type { Overrides } from "./overrides.ts";
import { type Claim, claimsOf, contenders, lensFor } from "./ownership.ts";
import type { Ranking } from "./ranking.ts";
import type { Task } from "./task.ts";

const MAX_OFFERED = 3;

/** Whose expertise joins the implementer's prompt (`persona`) and the checker's (`lens`). */
export interface Route {
  readonly status: "chosen" | "ambiguous" | "no_match" | "none" | "unavailable";
  readonly persona: string | null;
  readonly lens: string | null;
  /** A clause with no full stop, to follow "Reason:". */
  readonly reason: string;
  /** The personas to offer. Empty unless the comment should ask. */
  readonly candidates: readonly string[];
}

interface RouteInput {
  readonly task: Task;
  readonly ranking: Ranking;
  readonly choices: Overrides;
  readonly policy: Config["persona_router"];
  readonly documents: Documents;
}

/** The steps are in order of precedence. Forbidden personas are already gone from the ranking and the choices. */
export function routeOf(input: RouteInput): Route {
  const { task, ranking, choices, policy, documents } = input;
  const claims = claimsOf(task, ranking.scores);
  const chosen = (persona: Persona, reason: string, lens?: Persona): Route => ({
    status: "chosen",
    persona: persona.id,
    lens: (lens ?? (policy.enabled === "off" ? undefined : lensFor(task, persona, claims)))?.id ?? null,
    reason,
    candidates: [],
  });

  if (choices.labelledNone) return nobody("none", "the label asks for no persona");
  if (choices.fault) return nobody("unavailable", choices.fault);
  const [lead, second] = claims.map(({ persona }) => persona).filter((persona) => choices.labelled.includes(persona));
  if (lead)
    return chosen(
      lead,
      second ? "of those labelled, it is closest to the main deliverable" : "chosen by label",
      second,
    );
  if (choices.unavailable) return nobody("unavailable", `the file of ${choices.unavailable} could not be loaded`);
  if (policy.enabled === "off") return nobody("none", "routing is off in the config");
  if (choices.pinned) return chosen(choices.pinned, "pinned by the repository");

  if (ranking.confidence === "LOW") {
    // A change to prose alone is not unclear; it just needs no specialist.
    const isProse = task.deliverable.kind === "documentation" || task.deliverable.kind === "translation";
    const asks = policy.no_match === "ask" || (policy.ambiguity === "ask" && !isProse);
    return nobody("no_match", "too little points to any specialism", asks ? acrossDivisions(ranking) : []);
  }
  const owners = contenders(claims);
  const [owner] = owners;
  if (!owner) {
    const found = appointed(documents, task, claims);
    if (found) return chosen(found.claim.persona, found.because);
    const offered = policy.no_match === "ask" ? ranking.shortlist.map(({ persona }) => persona) : [];
    return nobody("no_match", "no specialism owns the main deliverable", offered);
  }
  if (owners.length === 1) return chosen(owner.persona, reasonFor(owner));

  const found = breakTie(owners, input);
  if (found) return chosen(found.claim.persona, `${reasonFor(found.claim)}, and ${found.because}`);
  if (policy.ambiguity === "best_match") return chosen(owner.persona, reasonFor(owner));
  const offered = policy.ambiguity === "ask" ? owners.map(({ persona }) => persona) : [];
  return nobody("ambiguous", "several specialisms have an equal claim to the main deliverable", offered);
}

/** Memory is at hand and documents cost a request. `best_match` must choose, so it takes any edge in ownership first. */
function breakTie(owners: readonly Claim[], { task, policy, documents }: RouteInput): Finding | undefined {
  const project = projectDocuments(documents, task);
  const mustChoose = policy.ambiguity === "best_match";
  const tied = mustChoose ? owners.filter(({ strength }) => strength === owners[0]?.strength) : owners;
  if (tied.length === 1) return undefined;
  for (const witness of mustChoose ? [project, memory] : [memory, project, signals]) {
    const found = witness(tied);
    if (found) return found;
  }
  return undefined;
}

function nobody(status: Route["status"], reason: string, offered: readonly Persona[] = []): Route {
  return { status, persona: null, lens: null, reason, candidates: offered.slice(0, MAX_OFFERED).map(({ id }) => id) };
}

function reasonFor({ subject }: Claim): string {
  return subject === undefined ? "its description fits the change" : `the change is mainly about ${subject}`;
}

/** The best of each division. Among those that scored nothing, a generalist is the more useful offer. */
function acrossDivisions({ scores }: Ranking): Persona[] {
  const likely = scores.filter(({ persona, semantic }) => semantic > 0 || persona.kind === "holistic");
  return likely
    .map(({ persona }) => persona)
    .filter((persona, at, all) => all.findIndex(({ division }) => division === persona.division) === at);
}
