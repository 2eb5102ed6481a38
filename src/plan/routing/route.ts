import type { Config } from "../../config/schema.ts";
import type { Persona } from "../roster/persona.ts";
import type { ChangeProfile } from "./change-profile.ts";
import type { ReadDocuments } from "./documents.ts";
import type { Overrides } from "./overrides.ts";
import { chooseLens, matchPersonas, type PersonaMatch, strongestMatches } from "./ownership.ts";
import type { Ranking } from "./ranking.ts";
import { byMemory, byProjectDocuments, byTextScores, namedInInstructions, type Winner } from "./tie-breakers.ts";

const MAX_OFFERED = 3;

/** The personas whose expertise is added to the implementer's prompt (`persona`) and to the checker's (`lens`). */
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
  readonly profile: ChangeProfile;
  readonly ranking: Ranking;
  readonly overrides: Overrides;
  readonly policy: Config["persona_router"];
  readonly documents: ReadDocuments;
}

/**
 * Chooses the route; the first step that applies decides. The ranking and the overrides already exclude forbidden
 * personas.
 */
export function chooseRoute(input: RouteInput): Route {
  const { profile, ranking, overrides, policy, documents } = input;
  const matches = matchPersonas(profile, ranking.scores);
  const chosen = (persona: Persona, reason: string, lens?: Persona): Route => ({
    status: "chosen",
    persona: persona.id,
    lens: (lens ?? (policy.enabled === "off" ? undefined : chooseLens(profile, persona, matches)))?.id ?? null,
    reason,
    candidates: [],
  });

  if (overrides.labelledNone) return noPersona("none", "the label asks for no persona");
  if (overrides.routingProblem) return noPersona("unavailable", overrides.routingProblem);
  const [lead, second] = matches
    .map(({ persona }) => persona)
    .filter((persona) => overrides.labelled.includes(persona));
  if (lead)
    return chosen(
      lead,
      second ? "of those labelled, it is closest to the main deliverable" : "chosen by label",
      second,
    );
  if (overrides.unavailable)
    return noPersona("unavailable", `the file of ${overrides.unavailable} could not be loaded`);
  if (policy.enabled === "off") return noPersona("none", "routing is off in the config");
  if (overrides.pinned) return chosen(overrides.pinned, "pinned by the repository");

  if (ranking.confidence === "LOW") {
    // A change to docs or translations is not ambiguous. It just needs no specialist, so nobody is asked.
    const isProse = profile.deliverable.kind === "documentation" || profile.deliverable.kind === "translation";
    const asks = policy.no_match === "ask" || (policy.ambiguity === "ask" && !isProse);
    return noPersona("no_match", "too little points to any specialism", asks ? bestOfEachDivision(ranking) : []);
  }
  const owners = strongestMatches(matches);
  const [owner] = owners;
  if (!owner) {
    const winner = namedInInstructions(documents, profile, matches);
    if (winner) return chosen(winner.match.persona, winner.reason);
    const offered = policy.no_match === "ask" ? ranking.shortlist.map(({ persona }) => persona) : [];
    return noPersona("no_match", "no specialism owns the main deliverable", offered);
  }
  if (owners.length === 1) return chosen(owner.persona, reasonFor(owner));

  const winner = breakTie(owners, input);
  if (winner) return chosen(winner.match.persona, `${reasonFor(winner.match)}, and ${winner.reason}`);
  if (policy.ambiguity === "best_match") return chosen(owner.persona, reasonFor(owner));
  const offered = policy.ambiguity === "ask" ? owners.map(({ persona }) => persona) : [];
  return noPersona("ambiguous", "several specialisms have an equal claim to the main deliverable", offered);
}

/**
 * Memory is tried before documents, which cost a request. `best_match` has its own order: any lead in strength, however
 * small, then documents, then memory.
 */
function breakTie(owners: readonly PersonaMatch[], { profile, policy, documents }: RouteInput): Winner | undefined {
  const byDocuments = byProjectDocuments(documents, profile);
  const mustChoose = policy.ambiguity === "best_match";
  const tied = mustChoose ? owners.filter(({ strength }) => strength === owners[0]?.strength) : owners;
  if (tied.length === 1) return undefined;
  for (const tieBreaker of mustChoose ? [byDocuments, byMemory] : [byMemory, byDocuments, byTextScores]) {
    const winner = tieBreaker(tied);
    if (winner) return winner;
  }
  return undefined;
}

function noPersona(status: Route["status"], reason: string, offered: readonly Persona[] = []): Route {
  return { status, persona: null, lens: null, reason, candidates: offered.slice(0, MAX_OFFERED).map(({ id }) => id) };
}

function reasonFor({ subject }: PersonaMatch): string {
  return subject === undefined ? "its description fits the change" : `the change is mainly about ${subject}`;
}

/** The best persona of each division. One shared word is a reason to offer only a repository's own specialist. */
function bestOfEachDivision({ scores }: Ranking): Persona[] {
  const likely = scores.filter(
    ({ persona, semantic }) => (semantic > 0 && persona.isCustom) || persona.kind === "holistic",
  );
  return likely
    .map(({ persona }) => persona)
    .filter((persona, at, all) => all.findIndex(({ division }) => division === persona.division) === at);
}
