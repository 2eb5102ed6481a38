// `doctor --run` in the sandbox, on real test runners.
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { site } from "../run/network/fake-internet.ts";
import { checkout } from "./checkout.ts";

const LONG = { timeout: 300_000 };
const bin = (folder: string) => fileURLToPath(new URL(`../../${folder}`, import.meta.url));
const PATH = [".tools/runners/node_modules/.bin", ".tools/python/bin", "node_modules/.bin"].map(bin).join(":");

async function doctor(files: object, run: object) {
  const project = checkout(files, { PATH: `${PATH}:${process.env.PATH}` });
  project.write({ ".github/swarm.yml": JSON.stringify({ run: { network: { allow: [] }, ...run } }) });
  const { findings } = await project.json(["doctor", "--run"]);
  return (id: string) => findings.filter((finding) => finding.id === id);
}

it("finds a `test_files` that drops the flag which Jest needs for ES modules", LONG, async () => {
  const jest = "NODE_OPTIONS=--experimental-vm-modules jest";
  const files = {
    "package.json": JSON.stringify({ type: "module", scripts: { test: jest } }),
    "a.js": "export const a = 1;\n",
    "a.test.js": 'import { a } from "./a.js";\ntest("a", () => expect(a).toBe(1));\n',
  };
  const without = await doctor(files, { verify: { test: "npm test", test_files: "jest {files}" } });
  expect(without("test_files")).toMatchObject([{ status: "wrong", message: expect.stringContaining("cannot load") }]);
  const withFlag = await doctor(files, { verify: { test: "npm test", test_files: `${jest} {files}` } });
  expect(withFlag("test_files")).toMatchObject([{ status: "ok", tests: { passed: 1 } }]);
});

it("takes a sample from a pytest backend and from a Vitest frontend", LONG, async () => {
  const [backend, frontend] = ["cd backend && pytest", "cd frontend && vitest run --globals"];
  const found = await doctor(
    {
      "backend/pyproject.toml": "",
      "backend/tests/conftest.py": "",
      "backend/tests/test_a.py": "def test_a():\n    assert True\n",
      "frontend/package.json": "{}",
      "frontend/src/a.test.js": 'test("a", () => expect(1).toBe(1));\n',
    },
    {
      verify: {
        test: `(${backend}) && (${frontend})`,
        test_files: `for file in {files}; do case $file in backend/*) (${backend} "$PWD/../$file");; *) (${frontend} "$PWD/../$file");; esac || exit; done`,
      },
    },
  );
  expect(found("test")).toMatchObject([{ status: "ok", tests: { passed: 2 } }]);
  expect(found("test_files").map(({ status, command }) => [status, /in (\S+);/.exec(command)[1]])).toEqual([
    ["ok", "backend/tests/test_a.py"],
    ["ok", "frontend/src/a.test.js"],
  ]);
});

it("names the host and the port that the closed network refused, and their keys", LONG, async () => {
  const { port } = await site("database");
  const verify = {
    build: "curl --fail --silent http://downloads.test/",
    test: `node -e "require('net').connect(${port}, '127.0.0.1').on('connect', () => process.exit())"`,
  };
  const closed = await doctor({ "a.txt": "" }, { verify });
  expect(closed("build")[0].fix).toMatch(/`downloads\.test`.*`run\.network\.allow`/);
  expect(closed("test")[0].fix).toMatch(new RegExp(`port ${port} .*\`run.network.ports\``));
  expect(closed("test")[0].fix).not.toContain("downloads.test");
  const listed = await doctor({ "a.txt": "" }, { verify, network: { ports: [port] } });
  expect(listed("test")[0].status).toBe("ok");
});
