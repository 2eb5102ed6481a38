name: Swarmgate
description: Posts a risk plan on each pull request, and the check swarm/integrator, which needs an independent human's approval.
branding:
  icon: shield
  color: yellow

inputs:
  token:
    description: The token to read and write with. The check is then a commit status.
    default: ${{ github.token }}
  app-id:
    description: The ID of your own GitHub App. With `private-key` it replaces `token`, and the check is a check run that a ruleset can pin to that App.
  private-key:
    description: That App's private key.
  pull-request:
    description: The number of a pull request to look at, instead of what the event names.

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

runs:
  using: node24
  main: scripts/action-entry.mjs
