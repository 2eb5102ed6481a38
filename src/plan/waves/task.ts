/** The order of work: tests, implementation, delivery, refactoring. A phase is one wave, or several if it is split. */
export const PHASES = ["T", "I", "D", "R"] as const;

export type Phase = (typeof PHASES)[number];

export const PHASE_OF = {
  test: "T",
  migration: "I",
  logic: "I",
  route: "I",
  component: "D",
  page: "D",
  integration: "D",
  docs: "D",
  refactor: "R",
} as const satisfies Record<string, Phase>;

/** What one task builds, which decides its wave. A run's `task_kind`, such as `behaviour`, is another thing: `WorkKind`. */
export type WaveTaskKind = keyof typeof PHASE_OF;

/** One agent's piece of work. The keys are those of a planner's result. */
export interface Task {
  readonly id: string;
  readonly title: string;
  readonly kind: WaveTaskKind;
  /** The files that it may change. An empty list allows any file. */
  readonly files: readonly string[];
  readonly depends_on: readonly string[];
  readonly acceptance: readonly string[];
}
