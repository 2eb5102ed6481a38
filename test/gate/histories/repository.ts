// The repositories that histories play in: their files, people and config, and what the docs say each thing asks for.

import { configSchema } from "../../../src/config/schema.ts";
import { admin, alice, bob, carol, claude, dave, dependabot, erin, machine, reader } from "../world/people.ts";
import { World } from "../world/world.ts";
import type { Random } from "./random.ts";

export const RECIPES = ["pair", "team", "full"];
export const [CONFIG, CODEOWNERS] = [".github/swarm.yml", ".github/CODEOWNERS"];
export const HOLD = "do-not-merge";

export interface Asks {
  recipe?: string;
  signal?: string;
}

export const PLAIN_FILES = ["src/a.ts", "src/b.ts", "billing/c.ts"];
export const RISKY_FILES: Record<string, Asks> = {
  "db/schema.prisma": { recipe: "team", signal: "schema" },
  "db/migrations/0001_start.sql": { recipe: "full", signal: "migration" },
  "billing/ledger.ts": { recipe: "team" },
};
export const SETTINGS_FILES: Record<string, Asks> = {
  [CONFIG]: { recipe: "full" },
  [CODEOWNERS]: { recipe: "full", signal: "security" },
};
export const LABELS: Record<string, Asks> = {
  "swarm:pair": { recipe: "pair" },
  "swarm:team": { recipe: "team" },
  "swarm:full": { recipe: "full" },
  api: { recipe: "team" },
  security: { recipe: "full", signal: "security" },
  "needs-legal": {},
  [HOLD]: {},
};
const BREAKING = { recipe: "team", signal: "public-api" };
export const TITLES: Record<string, Asks> = {
  "Change the app": {},
  "feat: add a button": {},
  "feat!: drop parse": BREAKING,
  "fix(security): check the name": { recipe: "full", signal: "security" },
};
export const DESCRIPTIONS: Record<string, Asks> = {
  "Tidies up": {},
  "Tidies up a little": {},
  "BREAKING CHANGE: yes": BREAKING,
};

/** Three lines to edit, far enough apart that git merges edits to different ones. */
const FILE = "top\n1\n2\n3\nmiddle\n4\n5\n6\nbottom\n";
const FILES = Object.fromEntries([...PLAIN_FILES, ...Object.keys(RISKY_FILES)].map((path) => [path, FILE]));

/** The config as its owner wrote it, before Swarmgate fills anything in. */
export interface Settings {
  approvals: Record<string, number>;
  approvers: Record<string, string[]>;
  rules: { name: string; when: Record<string, string[]>; approvals?: number; approvers?: string[] }[];
  block_labels: string[];
  requester_may_approve: string[];
  mutual_review: boolean;
  trusted_bots: string[];
}

/** The lines of CODEOWNERS: a folder, or "" for every file, and its owners. */
export type Owners = [folder: string, owners: string[]][];

export class Repository extends World {
  settings: Settings;
  owners: Owners | undefined;
  /** The people who act in the history. They all have write access at its start. */
  readonly people: string[];
  #edits = 0;

  constructor(readonly random: Random) {
    super({}, FILES);
    const everyone = [alice, bob, carol, dave, erin, admin];
    const small = [[admin], [alice, admin], [alice, bob], [alice, bob, admin], [alice, bob, carol]];
    this.people = random.oneIn(4) ? random.pick(small) : everyone;
    for (const login of everyone) if (!this.people.includes(login)) this.loseAccess(login);
    this.teams["acme/core"] = [bob, carol, erin, reader];
    this.teams["acme/data"] = [alice, dave];
    this.configure(randomSettings(random), randomOwners(random));
  }

  configure(settings: Settings, owners: Owners | undefined) {
    this.settings = settings;
    this.owners = owners;
    const risk = { rules: [{ paths: ["billing/ledger.ts"], recipe: "team", reason: "Money moves here" }] };
    this.config = { ok: true, value: configSchema.parse({ gate: { machine_users: [machine], ...settings }, risk }) };
    this.codeowners = owners
      ?.map(([folder, names]) => `${folder ? `/${folder}` : "*"} ${names.map((name) => `@${name}`).join(" ")}\n`)
      .join("");
  }

  loseAccess(login) {
    this.admins.delete(login);
    return this.writers.delete(login);
  }

  randomEdit(paths = this.random.oneIn(6) ? Object.keys(RISKY_FILES) : PLAIN_FILES) {
    const { random } = this;
    const path = random.noted(paths);
    const [line, text] = [random.pick([0, 4, 8]), `edit ${++this.#edits}`];
    return { [path]: (old) => old.split("\n").with(line, text).join("\n") };
  }

  /** An edit of the config or of CODEOWNERS. What it will mean once merged is up to `configure`. */
  settingsEdit(path) {
    return { [path]: `# Edit ${++this.#edits}\n${path === CONFIG ? "version: 1\n" : ""}` };
  }
}

function randomApprovers(random: Random) {
  if (random.oneIn(12)) return random.pick([[reader], [alice], [reader, carol], ["acme/unreadable"]]);
  return random.pick([
    [bob, carol, dave],
    ["acme/core"],
    [alice, "acme/core"],
    ["acme/data"],
    [dave],
    ["codeowners"],
    ["codeowners", erin],
  ]);
}

function randomOwners(random: Random): Owners | undefined {
  if (random.oneIn(20)) return undefined;
  const owners = () => random.pick([[alice], [bob], [bob, carol], [dave, erin], ["acme/core"], [reader]]);
  const folders = random.pick([[""], ["", "billing/"], ["", "billing/", "db/"], ["billing/", "db/"]]);
  return folders.map((folder) => [folder, owners()]);
}

const CONDITIONS = {
  paths: [["billing/"], ["db/", "billing/"], ["src/"], ["**", "!src/"]],
  signals: [["migration"], ["public-api"], ["security", "schema"]],
  labels: [["needs-legal"], ["needs-legal", "api"]],
  authors: [[alice], ["acme/data"], [bob, erin], [dependabot]],
  base: [["main"], ["par*"]],
};

function randomRule(random: Random, name) {
  const keys = Array.from({ length: random.pick([0, 1, 1, 1, 1, 2, 2]) }, () => random.pick(Object.keys(CONDITIONS)));
  return {
    name,
    when: Object.fromEntries(keys.map((key) => [key, random.pick(CONDITIONS[key])])),
    ...(random.oneIn(4) && { approvals: 2 }),
    ...(!random.oneIn(4) && { approvers: randomApprovers(random) }),
  };
}

function randomSettings(random: Random): Settings {
  const withApprovers = random.pick([[], [], [], ["pair"], ["full"], ["pair", "full"], ["team", "full"], RECIPES]);
  return {
    approvals: random.oneIn(25)
      ? random.pick([{ pair: 11 }, { full: 7 }, { pair: 3 }])
      : random.pick([{}, {}, {}, { full: 2 }, { team: 2 }, { team: 2, full: 1 }, { pair: 2 }]),
    approvers: Object.fromEntries(withApprovers.map((recipe) => [recipe, randomApprovers(random)])),
    rules: ["First", "Second"].slice(0, random.pick([0, 0, 1, 2])).map((name) => randomRule(random, name)),
    block_labels: random.oneIn(2) ? [HOLD] : [],
    requester_may_approve: random.oneIn(3) ? [alice, bob, carol] : [],
    mutual_review: random.oneIn(4),
    trusted_bots: random.oneIn(5) ? [dependabot, claude] : [dependabot],
  };
}
