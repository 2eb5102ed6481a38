import { found, Refusal } from "./refusal.ts";
import type { Artifact, RepoState } from "./state.ts";

/** A name is taken once in a run. Overwriting deletes the old artifact and makes one with a new id. */
export function addArtifact(repo: RepoState, runId: number, name: string, files: Artifact["files"], overwrite = false) {
  if (name === "" || /["':<>|*?\r\n\\/]/.test(name)) throw new Refusal(400, `The artifact name is not valid: ${name}`);
  const run = found(repo.runs.find(({ id }) => id === runId));
  const old = repo.artifacts.find((it) => it.run === run && it.name === name);
  if (old && !overwrite) throw new Refusal(409, "An artifact with this name already exists on the workflow run");
  const artifact = { id: repo.world.nextId(), name, run, files, at: ++repo.world.now, expired: false };
  repo.artifacts = [...repo.artifacts.filter((it) => it !== old), artifact];
  return artifact;
}
