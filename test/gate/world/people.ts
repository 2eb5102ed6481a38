export const [alice, bob, carol, dave, erin] = ["alice", "bob", "carol", "dave", "erin"];
export const admin = "ada";
export const reader = "rita";
/** Of type User, with write access. */
export const machine = "deploy-user";

export const swarm = "swarmgate[bot]";
export const claude = "claude[bot]";
export const dependabot = "dependabot[bot]";
export const unknownBot = "formatter[bot]";
