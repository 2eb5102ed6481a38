import { LRUCache } from "lru-cache";
import { filesAt } from "../github/files.ts";
import type { Repo } from "../github/repo.ts";
import type { Memory } from "../plan/routing/memory.ts";
import type { Oid } from "../primitives.ts";
import { loadProject, type Project } from "../project/project.ts";
import { loadMemory } from "./outcomes/memory.ts";
import { recordedOutcomes } from "./outcomes/store.ts";

const projects = new LRUCache<string, { readonly commit: Oid; readonly project: Project }>({ max: 500 });

/** The project at a commit, usually the default branch's tip. The last one read for each repository is cached. */
export async function projectAt(repo: Repo, commit: Oid): Promise<Project> {
  const cached = projects.get(repo.fullName);
  if (cached?.commit === commit) return cached.project;
  const project = await loadProject(filesAt(repo, commit));
  projects.set(repo.fullName, { commit, project });
  return project;
}

/** Outcomes only adjust persona scores, so if they cannot be read, the plan is made without them. */
export function memoryOf(repo: Repo, project: Project, outcomesTip: Oid | null): Promise<Memory> {
  return loadMemory(project, () => recordedOutcomes(repo, outcomesTip).catch(() => []));
}
