// A property that needs no oracle: people who do what the check says get a green check.

import type { Verdict } from "../../../src/gate/verdict.ts";
import { verdictOn } from "../world/helpers.ts";
import type { PullRequest } from "../world/pull-request.ts";
import { Involvement, isBot } from "./involvement.ts";
import { CODEOWNERS, CONFIG, RECIPES, type Repository, type Settings } from "./repository.ts";

/** One thing that the check offers. Once it has been done for `target`, the check must not ask for it again. */
interface Option {
  name: string;
  target?: string;
  take(): unknown;
  changesSettings?: boolean;
}

export class Stuck extends Error {}

const namesIn = (text = "") => [...text.matchAll(/`([^`]+)`/g)].map(([, name]) => name);
const numberIn = (text) => (text === "one" ? 1 : Number(text));

/**
 * Reads the check, takes one of its options at random, and reads it again, until it is green. Throws `Stuck` if the check
 * offers nothing, says something that nobody here understands, or offers what has been tried.
 */
export function followToGreen(pr: PullRequest, count: (name: string) => void, isRepair = false) {
  const world = pr.world as Repository;
  // People take their time, and the check that they read has been posted.
  world.secondsPerStep = () => 60;
  world.hidden.firstReport = false;
  const done = new Set<string>();
  for (let verdict = verdictOn(pr); verdict.state !== "success"; verdict = verdictOn(pr)) {
    const stuck = (why) => new Stuck(`${why}: ${JSON.stringify([verdict.title, verdict.next, verdict.approvals])}`);
    // A change to the settings that needs another such change first would never end.
    const options = new Reader(pr, verdict, count).options().filter((one) => !(isRepair && one.changesSettings));
    if (options.length === 0) throw stuck(isRepair ? "The repair has no way out" : "No way out");
    const { name, target = "", take } = world.random.pick(options);
    world.random.log.push(`#${pr.number}: ${name} ${target}`);
    // Once the log can be read, it may show that a new approver pushed, and the check rightly asks for another.
    const attempt = `${name} ${target} ${world.hidden.headLog}`;
    if (done.has(attempt)) throw stuck(`It did not help to ${name}`);
    done.add(attempt);
    take();
    count(`way out: ${name}`);
  }
}

class Reader {
  readonly world: Repository;
  /** The recipe or rule that the last "cannot be met" was about. */
  subject: { kind: string; name: string };

  constructor(
    readonly pr: PullRequest,
    readonly verdict: Verdict,
    readonly count: (name: string) => void,
  ) {
    this.world = pr.world as Repository;
  }

  options(): Option[] {
    const { next, notes } = this.verdict;
    const options = next.flatMap((sentence) => {
      const found = this.read(sentence);
      if (!found) throw new Stuck(`Not understood: ${sentence}`);
      return found;
    });
    // Few checks have a note to follow, and the many people who could approve would crowd it out.
    const fromNotes = notes.flatMap((note) => this.read(note) ?? []);
    return [...options, ...fromNotes, ...fromNotes, ...fromNotes];
  }

  read(sentence): Option[] | undefined {
    for (const [pattern, optionsFor] of SENTENCES) {
      const match = pattern.exec(sentence);
      if (match) return optionsFor(this, ...match.slice(1));
    }
    return undefined;
  }

  /** Somebody who never touched the branch. Where GitHub hides facts, even a clean rebase may count as work. */
  byIndependentWriter(name, target, act): Option[] {
    const people = new Involvement(this.pr, true);
    const pushers = this.world.logs.get(this.pr.branch).map(({ by }) => by);
    const credited = this.pr.commits.flatMap(({ author, committer, coAuthors }) => [author, committer, ...coAuthors]);
    const callers = this.pr.happened
      .filter(({ body, agent, label }) => /claude/.test(body ?? agent ?? label))
      .map(({ by }) => by);
    const touched = [...pushers, ...credited, ...callers];
    const writer = [...this.world.writers].find(
      (login) => people.isIndependentWriter(login) && !touched.includes(login),
    );
    return writer ? [{ name, target, take: () => act(writer) }] : [];
  }

  /** New colleagues with write access. */
  hire(number) {
    return Array.from({ length: number }, () => {
      const login = `new-${this.world.writers.size}`;
      this.world.writers.add(login);
      return login;
    });
  }

  /** Any writer opens a pull request that changes only `path`. It takes effect once that is green. */
  changeSettings(name, target, change: (settings: Settings, owners) => unknown, path = CONFIG): Option {
    const { world } = this;
    const take = () => {
      const [settings, owners] = structuredClone([world.settings, world.owners ?? []]);
      change(settings, owners);
      const author = world.random.noted([...world.writers].filter((login) => !isBot(login)));
      const repair = world.open(author, { branch: `repair-${world.step}`, edit: world.settingsEdit(path) });
      followToGreen(repair, this.count, true);
      world.configure(settings, path === CODEOWNERS ? owners : world.owners);
    };
    return { name, target, take, changesSettings: true };
  }

  /** The list in the config that the subject takes its approvers from. */
  approversList(settings: Settings, { kind, name }) {
    const lists = RECIPES.map((recipe) => settings.approvers[recipe]);
    if (kind === "recipe") return [lists.slice(0, RECIPES.indexOf(name) + 1).findLast(Boolean)];
    const own = settings.rules.find((rule) => rule.name === name).approvers;
    return own ? [own] : lists.filter(Boolean);
  }
}

function approvals({ pr, verdict }: Reader): Option[] {
  // The check says when approving is of no use yet. GitHub lets no author review their own pull request.
  if (verdict.next.some((sentence) => sentence.startsWith("No approval"))) return [];
  const logins = verdict.requirements.flatMap(({ could_approve }) => could_approve).filter((by) => by !== pr.author);
  return logins.map((login) => ({
    name: "approve",
    target: `${login} ${whatIsKnown(pr)}`,
    take: () => pr.approve(login),
  }));
}

/** Doing a thing twice is in vain, unless the head is new or the check has found out since why it cannot count. */
const whatIsKnown = (pr: PullRequest) => `${pr.head}${pr.world.hidden.baseLog ? " unseen" : ""}`;

function liftHold(reader: Reader, label, setters): Option[] {
  const { pr } = reader;
  const remove = (by) => (pr.labels.has(label) ? pr : pr.label(by, label)).unlabel(by, label);
  const options = [
    ...(setters.length > 0 ? [{ name: "take back a hold", take: () => setters.map(remove) }] : []),
    ...reader.byIndependentWriter("lift a hold", label, remove),
  ];
  if (options.length > 0 || reader.verdict.next.some((sentence) => sentence.startsWith("No writer"))) return options;
  // Everyone has touched the branch, yet the check counts one of them as independent.
  return [{ name: "let every writer try to lift a hold", take: () => [...pr.world.writers].map(remove) }];
}

const heeding = (warning, text) => (warning.includes("leave out any mention") ? text.replaceAll("@", "") : text);

/** Each sentence that the check can say, and what a person would do about it. */
const SENTENCES: [RegExp, (reader: Reader, ...parts: string[]) => Option[]][] = [
  [/^In an emergency/, () => []],
  [/^`approvers` names `\S+`, who has no write access/, () => []],
  [
    /^Mark the pull request as ready/,
    ({ pr }) => [{ name: "mark it ready", take: () => Object.assign(pr, { draft: false }) }],
  ],
  [
    /^(.+) must approve, or the request for changes be dismissed/,
    ({ pr }, names) =>
      namesIn(names).flatMap((login) => [
        { name: "withdraw a request for changes", target: login, take: () => pr.approve(login) },
        { name: "dismiss a request for changes", target: login, take: () => pr.dismiss(login) },
      ]),
  ],
  [
    /`(\S+)`(?:, | was removed .* To lift the hold, )(.*)an independent writer must (?:remove|set it and remove)/,
    (reader, label, setters) => liftHold(reader, label, namesIn(setters)),
  ],
  [
    /^No writer is independent.* Give one more person write access/,
    (reader) => [{ name: "add a writer for a hold", take: () => reader.hire(1) }],
  ],
  [
    /^No approval can count while .* Give Swarmgate's token the permission/,
    ({ world }) => [
      { name: "let Swarmgate read the log", take: () => Object.assign(world.hidden, { baseLog: false }) },
    ],
  ],
  [
    /^The activity log needs the permission `contents: read`/,
    ({ world }) => [
      { name: "let Swarmgate read the branch's log", take: () => Object.assign(world.hidden, { headLog: false }) },
    ],
  ],
  [
    /^No approval of this commit .* must push a new commit/,
    ({ pr }) => [{ name: "push a new commit", take: () => pr.push(pr.author, {}) }],
  ],
  [/^An approval from /, approvals],
  [
    /^The work of .+ needs an approval from someone else\.( The author can vouch)?/,
    ({ pr }, vouch) => (vouch ? [{ name: "vouch", target: whatIsKnown(pr), take: () => pr.vouch(pr.author) }] : []),
  ],
  [
    /^The (recipe|rule|repair) (?:`(.+?)`|of the config) cannot be met/,
    (reader, kind, name) => {
      reader.subject = { kind, name };
      return [];
    },
  ],
  [
    /^Make (\w+) more \w+ an admin/,
    (reader, number) => [
      { name: "add admins", take: () => reader.hire(numberIn(number)).map((login) => reader.world.admins.add(login)) },
    ],
  ],
  [
    /^Give (\w+) more \w+ write access/,
    (reader, number) => [
      { name: "add writers", target: reader.subject?.name, take: () => reader.hire(numberIn(number)) },
    ],
  ],
  [
    /^Or lower its `approvals` to (\d+)/,
    (reader, to) => {
      const { kind, name } = reader.subject;
      const lower = ({ rules, approvals }: Settings) => {
        if (kind === "rule") rules.find((rule) => rule.name === name).approvals = Number(to);
        else for (const recipe in approvals) approvals[recipe] = Math.min(approvals[recipe], Number(to));
      };
      return [reader.changeSettings("lower `approvals`", name, lower)];
    },
  ],
  [
    /^Add (\w+) more \w+ with write access to its approvers/,
    (reader, number) => {
      const { subject } = reader;
      const addTo = (lists) => {
        const hired = reader.hire(numberIn(number));
        for (const list of lists) list.push(...hired);
      };
      const usesOwners = reader
        .approversList(reader.world.settings, subject)
        .every((list) => list.includes("codeowners"));
      return [
        reader.changeSettings("add approvers", subject.name, (settings) =>
          addTo(reader.approversList(settings, subject)),
        ),
        ...(usesOwners && /for `/.test(reader.verdict.requirements.find(({ name }) => name === subject.name).approvers)
          ? [
              reader.changeSettings(
                "add code owners",
                subject.name,
                (_, owners) => addTo(owners.map(([, names]) => names)),
                CODEOWNERS,
              ),
            ]
          : []),
      ];
    },
  ],
  [
    /`gate.requester_may_approve` lets you approve what you ordered\. List (.+?) there/,
    (reader, names) => [
      reader.changeSettings("set `requester_may_approve`", names, (settings) =>
        settings.requester_may_approve.push(...namesIn(names)),
      ),
    ],
  ],
  [
    /with `gate.mutual_review`, each approves/,
    (reader) => [
      reader.changeSettings("set `mutual_review`", "", (settings) => Object.assign(settings, { mutual_review: true })),
    ],
  ],
  [
    /^The team `(\S+)` cannot be read/,
    (reader, team) => [
      { name: "let Swarmgate read a team", take: () => Object.assign(reader.world.teams, { [team]: reader.hire(1) }) },
      reader.changeSettings("correct a team's name", team, (settings) =>
        Object.assign(settings, JSON.parse(JSON.stringify(settings).replaceAll(team, "acme/core"))),
      ),
    ],
  ],
  [
    /there is no CODEOWNERS file/,
    (reader) => [
      reader.changeSettings("add CODEOWNERS", "", (_, owners) => owners.push(["", ["acme/core"]]), CODEOWNERS),
    ],
  ],
  [/^Change the config or CODEOWNERS in a pull request/, () => []],
  [
    /^The label `(\S+)` still counts.* an independent writer can set it and remove it again/,
    (reader, label) =>
      reader.byIndependentWriter("clear a label", label, (by) => reader.pr.label(by, label).unlabel(by, label)),
  ],
  [
    /^The earlier title `(.+?)` raised.* an independent writer can restore that title and undo that edit(.*)/,
    (reader, earlier, warning) => {
      const { pr } = reader;
      const title = heeding(warning, pr.title);
      return reader.byIndependentWriter("clear a title", earlier, (by) => pr.rename(by, earlier).rename(by, title));
    },
  ],
  [
    /^An earlier description.* an independent writer can add a `(.+?)` line and undo that edit(.*)/,
    (reader, line, warning) => {
      const { pr } = reader;
      const text = heeding(warning, pr.descriptions.at(-1).text);
      return reader.byIndependentWriter("clear a description", "", (by) =>
        pr.describe(by, `${text}\n\n${line}`).describe(by, text),
      );
    },
  ],
];
