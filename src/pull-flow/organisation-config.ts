import { LRUCache } from "lru-cache";
import { CONFIG_PATHS, ORGANISATION_REPOSITORY } from "../config/config.ts";
import { inherit } from "../config/organisation.ts";
import type { Config } from "../config/schema.ts";
import { type Verdict, verdict } from "../gate/verdict.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { PullState } from "../github/snapshot.ts";
import type { Login, Oid } from "../primitives.ts";
import { projectAt } from "../project/from-github.ts";
import type { Project } from "../project/project.ts";
import { routerPolicyOf } from "../project/router-policy.ts";
import type { Files } from "../text/files.ts";
import { catchInputError } from "../text/input-error.ts";

/** A project as it applies to pull requests. `notes` say where the organisation's config overruled the repository's. */
interface Governed {
  readonly project: Project;
  readonly notes: readonly string[];
  readonly inheritedMachineUsers: readonly Login[];
  /** The verdict on every pull request while the organisation's file is broken, since none of them can repair it. */
  readonly barred?: Verdict;
}

const organisations = new LRUCache<string, { readonly commit: Oid; readonly files: Files }>({ max: 500 });

export async function governingProject(repo: Repo, { defaultTip, organisationTip }: PullState): Promise<Governed> {
  const source = `${repo.owner}/${ORGANISATION_REPOSITORY}`;
  // Were that repository held to its own file, nobody could repair a broken one.
  const inherits = organisationTip !== null && repo.name !== ORGANISATION_REPOSITORY;
  const [project, files] = await Promise.all([
    projectAt(repo, defaultTip),
    inherits ? configAt(repo.other(source), organisationTip) : undefined,
  ]);
  if (!files?.size) return { project, notes: [], inheritedMachineUsers: [] };

  const inherited = catchInputError(() => inherit(files, project.files, source));
  const alone = inherited.ok ? inherited : catchInputError(() => inherit(files, new Map(), source));
  const config: Project["config"] = inherited.ok
    ? { ok: true, value: withOwnRoster(inherited.value.config, project) }
    : inherited;
  const overruled = inherited.ok ? inherited.value.overruled.map((key) => `\`${key}\``).join(", ") : "";
  return {
    // A spread would read the roster, which the gate alone never needs.
    project: Object.create(null, {
      ...Object.getOwnPropertyDescriptors(project),
      config: { value: config, enumerable: true },
    }),
    notes: overruled
      ? [`This repository cannot weaken the gate of \`${source}\`, which overrules its ${overruled}.`]
      : [],
    inheritedMachineUsers: alone.ok ? alone.value.config.gate.machine_users : [],
    barred: alone.ok
      ? undefined
      : verdict("failure", "The organisation's config is broken", {
          problems: alone.problems,
          next: [`Repair it in \`${source}\`.`],
        }),
  };
}

/** What the repository says outside its config file holds too: a block in AGENTS.md, and where its prompts lie. */
function withOwnRoster(config: Config, { files, config: own }: Project): Config {
  const policy = catchInputError(() => routerPolicyOf(files));
  return {
    ...config,
    personas: own.ok ? own.value.personas : config.personas,
    persona_router: (policy.ok && policy.value) || config.persona_router,
  };
}

async function configAt(repo: Repo, commit: Oid): Promise<Files> {
  const kept = organisations.get(repo.fullName);
  const files = kept?.commit === commit ? kept.files : await filesAt(repo, commit)(CONFIG_PATHS);
  organisations.set(repo.fullName, { commit, files });
  return files;
}
