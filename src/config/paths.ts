export const CONFIG_PATHS: readonly string[] = [".github/swarm.yml", ".github/swarm.yaml"];

/** Where GitHub looks, in its order. */
export const CODEOWNERS_PATHS: readonly string[] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

export const ORGANISATION_REPOSITORY = ".github";
