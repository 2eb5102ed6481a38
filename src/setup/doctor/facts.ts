import type { Config } from "../../config/schema.ts";
import type { Parsed } from "../../text/input-error.ts";
import type { InstallMode } from "../install-mode.ts";
import type { Installed } from "../installed.ts";
import type { Branch } from "../protection.ts";
import type { Environment, MaybeUnreadable, Scope } from "../settings.ts";

export type Permissions = Readonly<Record<string, string>>;

export type Installation =
  | { readonly permissions: Permissions; readonly events: readonly string[]; readonly suspended: boolean }
  | "no-key"
  | "refused"
  | "absent";

/** A ruleset, or classic protection, that would refuse a commit to a record branch. */
export interface RecordRules {
  /** Its name. Undefined for classic protection. */
  readonly ruleset: string | undefined;
  readonly violations: readonly string[];
  /** Undefined if GitHub hides the bypass list, which it shows only to those who may edit the ruleset. */
  readonly bypassingApps: readonly number[] | undefined;
}

export interface RecordBranch {
  readonly name: string;
  /** Another branch's name keeps git from creating it. */
  readonly clashes: boolean;
  readonly refusedBy: readonly RecordRules[];
}

/** An open pull request into the default branch, with a green check from Swarmgate. */
export interface GreenPull {
  readonly number: number;
  readonly byBot: boolean;
  /** GitHub's `mergeStateStatus`, such as `CLEAN` or `BLOCKED`. */
  readonly mergeState: string;
}

/** What doctor read from GitHub. Files come from the default branch, since Swarmgate uses no other branch's. */
export interface SetupFacts {
  readonly defaultBranch: string;
  readonly archived: boolean;
  readonly branch: Branch;
  readonly recordBranches: MaybeUnreadable<readonly RecordBranch[]>;
  readonly greenPulls: MaybeUnreadable<readonly GreenPull[]>;
  readonly mode: InstallMode;
  readonly config: Parsed<Config>;
  /** The model profiles that the recipes use. */
  readonly profiles: readonly string[];
  readonly installed: Installed;
  readonly hasActionCopy: boolean;
  readonly disabledWorkflows: MaybeUnreadable<readonly string[]>;
  readonly labels: MaybeUnreadable<readonly string[]>;
  readonly environment: MaybeUnreadable<Environment>;
  /** The secrets' names. `agents` is the environment of the job in which agents run. */
  readonly secrets: Readonly<Record<Scope | "agents", MaybeUnreadable<readonly string[]>>>;
  readonly appIdVariable: MaybeUnreadable<string | null>;
  readonly appId: number | undefined;
  readonly installation: Installation;
  readonly actions: MaybeUnreadable<{ readonly enabled: boolean; readonly allowed_actions?: string }>;
  readonly mayOpenPulls: MaybeUnreadable<boolean>;
  /** The workflows and App settings that this version of Swarmgate expects in this install mode. */
  readonly expected: {
    readonly installed: Installed;
    readonly app: { readonly default_permissions: Permissions; readonly default_events: readonly string[] };
  };
}
