// All that `import ... from "swarmgate"` promises. It ships as written and imports nothing, so no internal type leaks.

export interface PlanInput {
  /** The output of `git diff`, `git format-patch` or `diff -u`. Without it, the title and body are planned as an issue. */
  readonly diff?: string | undefined;
  readonly title?: string | undefined;
  readonly body?: string | null | undefined;
  readonly labels?: readonly string[] | undefined;
  /** The text of a `.github/swarm.yml`. */
  readonly config?: string | undefined;
}

/** What `swarmgate plan --json` prints. Its text may quote paths and labels, which are untrusted. */
export interface Plan {
  readonly recipe: "pair" | "team" | "full";
  readonly reasons: readonly string[];
  readonly risk: {
    readonly score: number;
    readonly level: "low" | "medium" | "high";
    readonly signals: readonly {
      readonly id: string;
      readonly files: readonly string[];
      readonly reason: string;
      /** `line` is in the new file or, if `removed`, in the old one. */
      readonly evidence: readonly {
        readonly file: string;
        readonly line: number;
        readonly text: string;
        readonly removed?: true;
        readonly old_file?: string;
        /** Only for the signal `history`, whose `text` is this commit's short id and subject. */
        readonly commit?: string;
        readonly kind?: "security_fix" | "revert" | "often_fixed";
      }[];
    }[];
  };
  /** Every changed file, in the order in which to read them. */
  readonly review_order: readonly string[];
  /** Up to three people to ask. Empty from `plan()`, which reads no repository. */
  readonly reviewers: readonly { readonly login: string | null; readonly name: string; readonly reason: string }[];
  readonly roles: readonly {
    readonly role: string;
    readonly persona: string;
    readonly policy: string;
    readonly model_profile: string;
    readonly checklist?: string;
  }[];
  readonly route: {
    readonly status: "chosen" | "ambiguous" | "no_match" | "none" | "unavailable";
    readonly persona: string | null;
    readonly lens: string | null;
    readonly reason: string;
    readonly candidates: readonly string[];
  };
  readonly score_export: {
    readonly task_type_detected: string;
    readonly candidates: readonly {
      readonly agent_id: string;
      readonly semantic_score: number;
      readonly heuristic_score: number;
      readonly metadata_score: number;
      readonly memory_boost: number;
      readonly archetype_boost: number;
      readonly total_score: number;
      readonly confidence: "HIGH" | "MEDIUM" | "LOW";
      readonly recommendation_source?: "mandatory";
    }[];
    readonly adapter: string;
    readonly model_tier: "planning" | "execution" | "check";
    readonly recommendation_source: "semantic" | "heuristic" | "memory" | "archetype" | "override";
  };
  readonly waves: readonly {
    readonly id: string;
    readonly tasks: readonly { readonly title: string; readonly files: readonly string[] }[];
  }[];
}

export interface GateInput {
  /** `OWNER/REPO`. */
  readonly repository: string;
  /** The pull request's number. */
  readonly number: number;
  readonly token: string;
  /** The API's address, for GitHub Enterprise Server. */
  readonly apiUrl?: string | undefined;
}

/** What `swarmgate gate --json` prints. Only the state `success` passes. */
export interface Verdict {
  readonly state: "success" | "pending" | "failure";
  readonly title: string;
  readonly approvals: readonly { readonly by: string | null; readonly counted: boolean; readonly reason: string }[];
  /** What would turn it green. */
  readonly next: readonly string[];
  readonly notes: readonly string[];
  readonly problems: readonly { readonly message: string; readonly file?: string; readonly line?: number }[];
  /** What the recipes and the matching rules of `gate.rules` ask for. The highest recipe comes first. */
  readonly requirements: readonly {
    readonly kind: "recipe" | "rule" | "repair";
    readonly name: string;
    readonly why: string;
    readonly approvals: number;
    readonly approvers: string;
    readonly met: boolean;
    readonly approved_by: readonly string[];
    readonly could_approve: readonly string[];
  }[];
}

/** Plans a change from the input alone. Bad input rejects with an error named `InputError`. */
export function plan(input: PlanInput): Promise<Plan>;

/** Judges a pull request, and writes nothing. If it cannot be read, rejects with an error named `InputError`. */
export function gate(input: GateInput): Promise<Verdict>;
