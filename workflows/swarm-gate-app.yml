# Posts the plan comment and the check run swarm/integrator as your own GitHub App. Keep the App's key in the
# environment "swarmgate" and limit that to the default branch, so that no other branch's workflow can read it.
name: Swarm gate

on: # zizmor: ignore[dangerous-triggers] The event only names a branch; none of its code or artifacts are read.
  workflow_run:
    workflows: [Swarm signal, Swarm sweep]
    types: [completed]
  issue_comment:
    types: [created]
  push:
    paths: [.github/swarm.yml, .github/swarm.yaml, .github/CODEOWNERS, CODEOWNERS, docs/CODEOWNERS]
  workflow_dispatch:
    inputs:
      pull-request:
        description: A pull request's number. Leave it empty to sweep them all.

permissions: {}

jobs:
  judge:
    if: >-
      (github.event_name != 'issue_comment' || (github.event.issue.pull_request && contains(github.event.comment.body, '/swarm')))
      && (github.event_name != 'push' || github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # Each run reads everything afresh, so one that is waiting may be replaced by a later one.
    concurrency:
      group: swarm-gate-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch || github.event.issue.number || inputs.pull-request }}
      cancel-in-progress: false
    environment:
      name: swarmgate
      deployment: false # or GitHub would list each run as a deployment
    steps:
      - uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          app-id: ${{ vars.SWARMGATE_APP_ID }}
          private-key: ${{ secrets.SWARMGATE_PRIVATE_KEY }}
          pull-request: ${{ inputs.pull-request }}
