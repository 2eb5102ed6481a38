import { type Folders, type Hooks, INSIDE_RUNNER, SCRIPT_FILES } from "../collector.ts";

const plugin = ({ reports }: Folders): string => String.raw`
import json, os, time
import pytest

# Tests may mock these.
dumps, write = json.dumps, os.write


class Reporter:
    def __init__(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.running = {}
        name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
        path = os.path.join(${JSON.stringify(reports)}, name)
        self.descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)

    def record(self, nodeid, status, message=""):
        path, bracket, parameters = nodeid.partition("[")
        if "::" not in path:
            path, bracket, parameters = nodeid, "", ""
        file, *titles = path.split("::")
        result = {"file": os.path.join(self.root, file), "status": status, "message": message[-2000:]}
        if titles:
            result["name"] = titles[-1][:500]
            titles[-1] += bracket + parameters
        result["titles"] = [title[:500] for title in titles]
        write(self.descriptor, (dumps(result) + "\n").encode())

    # Otherwise one file that does not import would hide how every other test ends. The command still fails.
    def pytest_configure(self, config):
        config.option.continue_on_collection_errors = True

    def pytest_collectreport(self, report):
        if report.failed:
            self.record(report.nodeid, "failed", report.longreprtext)

    def pytest_runtest_logreport(self, report):
        # Setup, call, teardown and each subtest report on their own. One failure among them fails the test.
        if self.running.get(report.nodeid, ("",))[0] != "failed":
            if report.failed:
                self.running[report.nodeid] = ("failed", report.longreprtext)
            elif report.skipped or hasattr(report, "wasxfail"):
                self.running[report.nodeid] = ("skipped",)
            elif report.passed and report.when == "call":
                self.running[report.nodeid] = ("passed",)
        if report.when not in ("setup", "call") and report.nodeid in self.running:
            self.record(report.nodeid, *self.running.pop(report.nodeid))


# This runs before any conftest.py, so one that ends the process leaves an empty report.
@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    if os.environ.get("${INSIDE_RUNNER}"):
        return
    os.environ["${INSIDE_RUNNER}"] = "1"
    early_config.add_cleanup(lambda: os.environ.pop("${INSIDE_RUNNER}", None))
    early_config.pluginmanager.register(Reporter(early_config))
`;

const SHIM = `export PYTHONPATH="$reports/python\${PYTHONPATH:+:$PYTHONPATH}"\nexec "$real" "$@"`;

/**
 * pytest finds the plugin as it finds any installed one. Naming it in PYTEST_ADDOPTS would make pytest fail wherever a
 * script replaces PYTHONPATH.
 */
export function pytestHooks(folders: Folders): Hooks {
  return {
    files: {
      // coverage.py leaves out code that has no file, so the plugin cannot make a project miss its threshold.
      "python/swarmgate_report.py": `exec(compile(${JSON.stringify(plugin(folders))}, "<swarmgate>", "exec"))\n`,
      "python/swarmgate_report-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: swarmgate-report\nVersion: 1\n",
      "python/swarmgate_report-1.dist-info/entry_points.txt": "[pytest11]\nswarmgate_report = swarmgate_report\n",
    },
    shims: { pytest: SHIM, python: SHIM, python3: SHIM, uv: SHIM, poetry: SHIM },
    variables: { PYTHONPATH: `"$reports/python\${PYTHONPATH:+:$PYTHONPATH}"` },
    setup: [
      'export SWARMGATE_PYTEST="$reports/python"',
      // Build tools such as CMake remember where Python is, so it gets a shim only if a script may need one.
      `grep -qs PYTHONPATH ${SCRIPT_FILES} || rm -f "$reports"/bin/python{,3}`,
    ],
  };
}

/** Keeps the plugin within reach of a command such as `PYTHONPATH=src .venv/bin/pytest`, which no shim sees. */
export const keepPytestPlugin = (command: string): string =>
  command.replace(/(?<=^|[\s;&|(])PYTHONPATH=(?=\S)/g, () => 'PYTHONPATH="$SWARMGATE_PYTEST":');
