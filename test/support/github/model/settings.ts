import type { RepoState } from "./state.ts";

export type Rule = { type: string; parameters?: Record<string, unknown> };
export type Ruleset = {
  name: string;
  target?: string;
  enforcement: string;
  conditions?: { ref_name?: { include?: string[]; exclude?: string[] } };
  bypass_actors?: { actor_type: string; actor_id?: number; bypass_mode?: string }[];
  rules?: Rule[];
};
export type Store = { secrets?: string[]; variables?: Record<string, string> };
type Environment = Store & { branches?: "protected" | { name: string; type: "branch" | "tag" }[] };

/** What a repository's Settings pages hold. A test edits it in place, as an admin would there. */
export type Settings = {
  labels: string[];
  rulesets: Ruleset[];
  /** Classic protection, by branch. */
  protection: Record<
    string,
    { checks?: { context: string; app_id: number | null }[]; pullRequest?: boolean; signatures?: boolean }
  >;
  archived?: boolean;
  /** GitHub's documents do not say whether a commit status has an App, for a rule that pins its source. */
  statusesHaveNoSource?: boolean;
  /** Nor whether a ruleset's extra approval for unattributed changes applies to every bot's pull request. */
  botsNeedExtraApproval?: boolean;
  webCommitSignOff?: boolean;
  repository: Store;
  organisation: Store;
  environments: Record<string, Environment>;
  actions: { enabled: boolean; allowed_actions: string };
  mayOpenPulls: boolean;
  disabledWorkflows: string[];
};

const all = new Map<string, Settings>();

/** Takes a `RepoState` or the `Repo` that a test holds. Both name the same git directory, which is the key. */
export function settingsOf(repo: RepoState | { gitDir: string }): Settings {
  const key = "gitDir" in repo ? repo.gitDir : repo.git.dir;
  const settings = all.get(key) ?? {
    labels: ["bug", "enhancement"],
    rulesets: [],
    protection: {},
    repository: {},
    organisation: {},
    environments: {},
    actions: { enabled: true, allowed_actions: "all" },
    mayOpenPulls: false,
    disabledWorkflows: [],
  };
  all.set(key, settings);
  return settings;
}
