// Stand-ins for three of GitHub's actions, by their documented inputs and outputs. Each takes its inputs and the
// runner's variables, and returns its outputs. An input that is not implemented is an error.
import { execFile } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

function only(inputs, names) {
  const unknown = Object.keys(inputs).find((name) => !names.split(" ").includes(name));
  if (unknown) throw new Error(`The input ${unknown} is not implemented`);
}

async function askService(env, action, body, token) {
  const response = await fetch(`${env.GITHUB_API_URL}/_artifacts/${action}`, {
    method: "POST",
    headers: token ? { authorization: `token ${token}` } : {},
    body: JSON.stringify({ run: Number(env.GITHUB_RUN_ID), ...body }),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.message);
  return answer;
}

async function checkout(inputs, env) {
  only(inputs, "token ref persist-credentials sparse-checkout");
  if (inputs["persist-credentials"] !== "false") throw new Error("Keeping credentials is not implemented");
  const options = { cwd: env.GITHUB_WORKSPACE, env: { PATH: env.PATH, GIT_CONFIG_NOSYSTEM: "1" } };
  const git = (...args) => promisify(execFile)("git", args, options);
  const header = `http.extraheader=AUTHORIZATION: basic ${btoa(`x-access-token:${inputs.token}`)}`;
  const branch = inputs.ref || env.GITHUB_REF_NAME;
  const url = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}`;
  await git("-c", header, "clone", "--depth=1", "--no-tags", "--template=", `--branch=${branch}`, url, ".");
  if (inputs["sparse-checkout"]) await git("sparse-checkout", "set", ...inputs["sparse-checkout"].trim().split("\n"));
  return {};
}

async function uploadArtifact(inputs, env) {
  only(inputs, "name path if-no-files-found overwrite retention-days");
  const root = resolve(env.GITHUB_WORKSPACE, inputs.path);
  const paths = (existsSync(root) ? readdirSync(root, { recursive: true }) : [])
    // Hidden files and empty folders are left out.
    .filter((path) => !/(^|\/)\./.test(path) && statSync(join(root, path)).isFile());
  if (paths.length === 0) {
    if (inputs["if-no-files-found"] === "error") throw new Error(`No files were found at ${inputs.path}`);
    return {};
  }
  const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), "base64")]));
  const { name = "artifact", overwrite } = inputs;
  const { id } = await askService(env, "upload", { name, files, overwrite: overwrite === "true" });
  return { "artifact-id": String(id) };
}

async function downloadArtifact(inputs, env) {
  only(inputs, "name artifact-ids path merge-multiple run-id github-token");
  const { name, "artifact-ids": ids, "github-token": token } = inputs;
  if (Boolean(name) === Boolean(ids)) throw new Error("Give either name or artifact-ids");
  // Without a token, only this run's artifacts are searched.
  const from = token && inputs["run-id"] ? Number(inputs["run-id"]) : undefined;
  const root = resolve(env.GITHUB_WORKSPACE, inputs.path ?? ".");
  const found = await askService(env, "download", { name, ids: ids?.split(",").map(Number), from }, token);
  for (const artifact of found) {
    const folder = found.length === 1 || inputs["merge-multiple"] === "true" ? root : join(root, artifact.name);
    for (const [path, content] of Object.entries(artifact.files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, "base64");
    }
  }
  return { "download-path": root };
}

export const STEPS = { checkout, "upload-artifact": uploadArtifact, "download-artifact": downloadArtifact };

/** Runs one of them as a JavaScript action. */
export async function main(name) {
  const given = Object.entries(process.env).filter(([key, value]) => key.startsWith("INPUT_") && value !== "");
  const inputs = Object.fromEntries(given.map(([key, value]) => [key.slice("INPUT_".length).toLowerCase(), value]));
  for (const [key, value] of Object.entries(await STEPS[name](inputs, process.env))) {
    appendFileSync(process.env.GITHUB_OUTPUT, `${key}=${value}\n`);
  }
}
