import * as z from "zod";
import { audit } from "../audit/audit.ts";
import { auditJson, renderAuditCsv, renderAuditText, renderSummary } from "../audit/render.ts";
import { configSchema } from "../config/schema.ts";
import { connect } from "../github/connect.ts";
import { environmentToken } from "../github/credentials.ts";
import { Repo } from "../github/repo.ts";
import type { Time } from "../primitives.ts";
import { withAdvice } from "../pull-flow/inspect-pull.ts";
import { MAX_FILE_BYTES } from "../text/files.ts";
import { InputError } from "../text/input-error.ts";
import { parseYaml } from "../text/yaml.ts";
import { print, printJson, warn } from "./output.ts";
import { readText, sourceName } from "./read-text.ts";
import { parseRepository } from "./remote.ts";

interface Options {
  readonly repo: string;
  readonly since?: string;
  readonly config?: string;
  readonly json?: boolean;
  readonly csv?: boolean;
}

/** Returns the exit code: 0 only if every merge was approved. */
export async function auditCommand(options: Options): Promise<number> {
  const repository = parseRepository(options.repo);
  const since = options.since === undefined ? undefined : parseSince(options.since);
  const proposedConfig = options.config === undefined ? undefined : await readConfig(options.config);
  const apiUrl = process.env.GITHUB_API_URL;
  const repo = new Repo(connect(environmentToken(process.env), apiUrl), repository);

  const rows = await audit(repo, { since, proposedConfig, progress: warn }).catch((error: unknown) => {
    throw withAdvice(error, { subject: `repository ${repository}`, tokenName: "GITHUB_TOKEN", apiUrl });
  });
  const config = options.config === undefined ? null : sourceName(options.config);
  const report = { repository, since: options.since?.trim() ?? null, config, rows };
  if (options.json) printJson(auditJson(report));
  else if (options.csv) {
    process.stdout.write(renderAuditCsv(report));
    warn(renderSummary(report));
  } else print(renderAuditText(report));
  return rows.every(({ outcome }) => outcome === "approved") ? 0 : 1;
}

/** A time needs its zone, or the audit would depend on where it runs. */
const dateSchema = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

function parseSince(text: string): Time {
  const date = dateSchema.safeParse(text.trim()).data;
  const given = `--since is ${JSON.stringify(text)}`;
  if (date === undefined) {
    throw new InputError(`${given}. Give a day such as 2026-07-01, or a time such as 2026-07-01T09:00:00+02:00.`);
  }
  const time = Date.parse(date);
  if (time > Date.now()) throw new InputError(`${given}, which is in the future. Give an earlier date.`);
  return time;
}

/** @throws InputError if the config is broken, before any request is spent. */
async function readConfig(path: string): Promise<string> {
  const text = await readText(path, MAX_FILE_BYTES);
  parseYaml(sourceName(path), text, configSchema);
  return text;
}
