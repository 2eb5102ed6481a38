import { LRUCache } from "lru-cache";
import type { Memory } from "../casting/memory.ts";
import type { Oid } from "../gate/facts.ts";
import type { Voice } from "../github/check.ts";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import { memoryWith } from "../outcomes/memory.ts";
import { recordedOutcomes } from "../outcomes/store.ts";
import { loadProject, type Project } from "../project/project.ts";

/** What a host gives the handlers. */
export interface Context {
  readonly repo: Repo;
  readonly voice: Voice;
  /** A host with a queue gives each further pull request that turns up a turn of its own. */
  readonly defer?: (pull: number) => Promise<void>;
}

const projects = new LRUCache<string, { readonly commit: Oid; readonly project: Project }>({ max: 500 });

/** The project at the default branch's tip. A commit never changes, so the last one read is kept. */
export async function projectAt(repo: Repo, commit: Oid): Promise<Project> {
  const kept = projects.get(repo.fullName);
  if (kept?.commit === commit) return kept.project;
  const project = await loadProject(filesAt(repo, commit));
  projects.set(repo.fullName, { commit, project });
  return project;
}

/** Outcomes only advise, so failing to read them holds nothing up. */
export function memoryOf(repo: Repo, project: Project, outcomesTip: Oid | null): Promise<Memory> {
  return memoryWith(project, () => recordedOutcomes(repo, outcomesTip).catch(() => []));
}
