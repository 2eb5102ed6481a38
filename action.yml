name: Swarmgate
description: Agents for labelled issues, a risk plan on each pull request, and a check that needs an independent human.
branding:
  icon: shield
  color: yellow

inputs:
  job:
    description: gate, or one of the run workflow's three jobs, which are authorise, run and publish. The verify workflow's are verify-authorise, verify-run and verify-publish.
    default: gate
  token:
    description: The token to read and write with. The check is then a commit status.
    default: ${{ github.token }}
  app-id:
    description: The ID of your own GitHub App. With `private-key` it replaces `token`, and the check is a check run that a ruleset can pin to that App.
  private-key:
    description: That App's private key.
  pull-request:
    description: The number of a pull request to look at, instead of what the event names.
  minutes:
    description: For `run`, how long the agents may work. Leave the job time to save their work. For `verify-run`, the time limit.
    default: "320"
  problem:
    description: For `publish`, the output `problem` of `run`. For `verify-publish`, that of either job before it.
  verify-request:
    description: For `verify-run` and `verify-publish`, the output of `verify-authorise`.
  verify-result:
    description: For `verify-publish`, the output of `verify-run`.

outputs:
  pull-request:
    description: The number of the pull request. Outputs are set when exactly one open pull request was looked at.
  verdict:
    description: success, pending or failure.
  recipe:
    description: pair, team or full.
  risk-score:
    description: From 0 to 100.
  risk-level:
    description: low, medium or high.
  plan:
    description: The plan as JSON, as from `swarmgate plan --json`. It holds untrusted paths, so keep it out of shell commands.
  order-name:
    description: From `authorise`, the name under which to upload the order. Empty if there is nothing to do.
  saved-name:
    description: From `authorise`, the name of the saved run's artifact.
  saved-in:
    description: From `authorise`, the workflow run that holds that artifact. Empty if the run starts afresh.
  packages:
    description: From `authorise`, the npm packages of the agent CLIs that the config needs.
  sandbox:
    description: From `authorise` and `verify-authorise`, whether the config needs bubblewrap.
  result-name:
    description: From `run`, the name under which to upload the result.
  status:
    description: From `run`, how the run ended.
  problem:
    description: From `run`, `verify-authorise` or `verify-run`, why it could not start.
  verify-request:
    description: From `verify-authorise`, the commits to verify. Empty if there is nothing to do.
  verify-result:
    description: From `verify-run`, the result. The pull request's code could have written it, so keep it out of shell commands.

runs:
  using: node24
  main: scripts/action-entry.mjs
