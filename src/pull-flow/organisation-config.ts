import { LRUCache } from "lru-cache";
import { CONFIG_PATHS, ORGANISATION_REPOSITORY } from "../config/config.ts";
import { inheritOrganisationConfig } from "../config/organisation.ts";
import type { Config, GateConfig } from "../config/schema.ts";
import { type Verdict, verdict } from "../gate/verdict.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { PullState } from "../github/snapshot.ts";
import type { Oid } from "../primitives.ts";
import { projectAt } from "../project/from-github.ts";
import type { Project } from "../project/project.ts";
import { routerPolicyOf } from "../project/router-policy.ts";
import type { Files } from "../text/files.ts";
import { catchInputError } from "../text/input-error.ts";

/** A repository's project with its organisation's config applied. */
interface EffectiveProject {
  readonly project: Project;
  /** For the check: where the organisation's config overruled the repository's. */
  readonly notes: readonly string[];
  readonly organisationGate: GateConfig | null;
  readonly organisationRisk?: Config["risk"] | undefined;
  /** Replaces the gate's verdict while the organisation's config is broken, since no pull request here can repair it. */
  readonly forcedVerdict?: Verdict;
}

const configCache = new LRUCache<string, { readonly commit: Oid; readonly files: Files }>({ max: 500 });

/** @param own the repository's own project, if it is not that of the default branch. */
export async function effectiveProject(
  repo: Repo,
  { defaultTip, organisationTip }: PullState,
  own: Promise<Project> = projectAt(repo, defaultTip),
): Promise<EffectiveProject> {
  const source = `${repo.owner}/${ORGANISATION_REPOSITORY}`;
  // The repository that holds the organisation's config does not inherit it, or a broken one would block its own repair.
  const inherits = organisationTip !== null && repo.name !== ORGANISATION_REPOSITORY;
  const [project, files] = await Promise.all([
    own,
    inherits ? readConfigFiles(repo.other(source), organisationTip) : undefined,
  ]);
  if (!files?.size) return { project, notes: [], organisationGate: null };

  const inherited = catchInputError(() => inheritOrganisationConfig(files, project.files, source));
  const organisationOnly = inherited.ok
    ? inherited
    : catchInputError(() => inheritOrganisationConfig(files, new Map(), source));
  const config: Project["config"] = inherited.ok
    ? { ok: true, value: withOwnPersonaSettings(inherited.value.config, project) }
    : inherited;
  const overruled = inherited.ok ? inherited.value.overruled.map((key) => `\`${key}\``).join(", ") : "";
  return {
    project: { ...project, config },
    notes: overruled
      ? [`This repository cannot weaken the gate of \`${source}\`, which overrules its ${overruled}.`]
      : [],
    organisationGate: organisationOnly.ok ? organisationOnly.value.organisationGate : null,
    organisationRisk: inherited.ok ? inherited.value.organisationRisk : undefined,
    forcedVerdict: organisationOnly.ok
      ? undefined
      : verdict("failure", "The organisation's config is broken", {
          problems: organisationOnly.problems,
          next: [`Repair it in \`${source}\`.`],
        }),
  };
}

/**
 * Restores two settings that the repository makes outside its config file: the `persona_router` block in AGENTS.md,
 * and the folders in which its personas' prompts were found.
 */
function withOwnPersonaSettings(config: Config, { files, config: own }: Project): Config {
  const policy = catchInputError(() => routerPolicyOf(files));
  return {
    ...config,
    personas: own.ok ? own.value.personas : config.personas,
    persona_router: (policy.ok && policy.value) || config.persona_router,
  };
}

async function readConfigFiles(repo: Repo, commit: Oid): Promise<Files> {
  const cached = configCache.get(repo.fullName);
  const files = cached?.commit === commit ? cached.files : await filesAt(repo, commit)(CONFIG_PATHS);
  configCache.set(repo.fullName, { commit, files });
  return files;
}
