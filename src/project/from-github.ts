import { LRUCache } from "lru-cache";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { Memory } from "../plan/routing/memory.ts";
import type { Oid } from "../primitives.ts";
import { loadProject, type Project } from "../project/project.ts";
import { memoryWith } from "./outcomes/memory.ts";
import { recordedOutcomes } from "./outcomes/store.ts";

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
