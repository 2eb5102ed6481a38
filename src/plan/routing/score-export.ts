import { DEFAULT_RUNNER, type RunConfig } from "../../config/schema.ts";
import type { Persona } from "../roster/persona.ts";
import type { ChangeProfile, Objective, TaskType } from "./change-profile.ts";
import type { Confidence, Ranking, Score } from "./ranking.ts";

const TIERS = {
  build: "execution",
  optimize: "execution",
  launch: "execution",
  diagnose: "planning",
  review: "check",
} as const satisfies Record<Objective, string>;

/** For each `model_tier`, the model profile whose runner is reported as `adapter`. */
const PROFILES = { planning: "planning", execution: "coding", check: "review" } as const;

interface CandidateJson {
  readonly agent_id: string;
  readonly semantic_score: number;
  readonly heuristic_score: number;
  readonly metadata_score: number;
  readonly memory_boost: number;
  readonly archetype_boost: number;
  readonly total_score: number;
  readonly confidence: Confidence;
  readonly recommendation_source?: "mandatory";
}

export interface ScoreExport {
  readonly task_type_detected: TaskType;
  readonly candidates: readonly CandidateJson[];
  readonly adapter: string;
  readonly model_tier: keyof typeof PROFILES;
  readonly recommendation_source: Ranking["decidedBy"] | "override";
}

interface ExportInput {
  readonly profile: ChangeProfile;
  readonly ranking: Ranking;
  /** The id of the persona that a person chose, who then comes first. */
  readonly override: string | null;
  readonly mandatory: readonly Persona[];
  readonly runners: RunConfig["runner"];
}

export function exportScores({ profile, ranking, override, mandatory, runners }: ExportInput): ScoreExport {
  const listed = new Set([
    ...ranking.scores.filter(({ persona }) => persona.id === override),
    ...ranking.shortlist,
    ...ranking.scores.filter(({ persona }) => mandatory.includes(persona)),
  ]);
  const tier = TIERS[profile.objective];
  return {
    task_type_detected: profile.type,
    candidates: [...listed].map((score) => candidateJson(score, mandatory.includes(score.persona))),
    adapter: runners[PROFILES[tier]] ?? runners.default ?? DEFAULT_RUNNER,
    model_tier: tier,
    recommendation_source: override === null ? ranking.decidedBy : "override",
  };
}

function candidateJson(score: Score, isMandatory: boolean): CandidateJson {
  return {
    agent_id: score.persona.id,
    semantic_score: score.semantic,
    heuristic_score: score.heuristic,
    metadata_score: score.metadata,
    memory_boost: score.memory,
    archetype_boost: score.archetype,
    total_score: score.total,
    confidence: score.confidence,
    ...(isMandatory && { recommendation_source: "mandatory" }),
  };
}
