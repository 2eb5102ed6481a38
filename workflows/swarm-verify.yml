# Shows what a pull request's tests prove, for the label swarm:verify or with `verify_pulls: true`. It needs no model.
# The pull request's code runs in the middle job, which has no secret and cannot write to GitHub.
name: Swarm verify

on: # zizmor: ignore[dangerous-triggers] The event only names a branch; who set the label, and when, is read from the API.
  workflow_run:
    workflows: [Swarm signal]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

# One run at a time for each branch and kind of event, so that no other event cancels a label's waiting run.
concurrency:
  group: swarm-verify-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch || github.event.comment.id }}-${{ github.event.workflow_run.display_title }}
  cancel-in-progress: false

jobs:
  authorise:
    # The label; a /swarm comment, for a label whose signal was lost; or new commits in this repository.
    if: >-
      (startsWith(github.event.workflow_run.display_title, 'labeled swarm') && endsWith(github.event.workflow_run.display_title, 'verify'))
      || (github.event.issue.pull_request && startsWith(github.event.comment.body, '/swarm') && contains(github.event.issue.labels.*.name, 'swarm:verify'))
      || (github.event.workflow_run.head_repository.id == github.event.repository.id && (
      startsWith(github.event.workflow_run.display_title, 'opened')
      || startsWith(github.event.workflow_run.display_title, 'reopened')
      || startsWith(github.event.workflow_run.display_title, 'synchronize')
      || startsWith(github.event.workflow_run.display_title, 'ready_for_review')))
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read
      pull-requests: write # to take the label off
      statuses: read
    outputs:
      request: ${{ steps.swarm.outputs.verify-request }}
      problem: ${{ steps.swarm.outputs.problem }}
      sandbox: ${{ steps.swarm.outputs.sandbox }}
    steps:
      - name: Get the config from the default branch
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github
          persist-credentials: false
      - id: swarm
        uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: verify-authorise

  run:
    needs: authorise
    if: needs.authorise.outputs.request != '' && needs.authorise.outputs.problem == ''
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      result: ${{ steps.swarm.outputs.verify-result }}
      problem: ${{ steps.swarm.outputs.problem }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # ---- YOUR TOOLCHAIN ----------------------------------------------------------------------------------------
      # Add the steps that install what your tests need, such as actions/setup-node. Dependencies are installed by
      # `run.setup` in .github/swarm.yml. Give this job no secret, and neither restore nor save a cache.
      # ------------------------------------------------------------------------------------------------------------

      - name: Install the sandbox
        if: needs.authorise.outputs.sandbox == 'true'
        run: |
          command -v bwrap || { sudo apt-get update --quiet && sudo apt-get install --quiet --yes bubblewrap; }
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - id: swarm
        uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: verify-run
          verify-request: ${{ needs.authorise.outputs.request }}
          minutes: 10

  publish:
    needs: [authorise, run]
    if: always() && needs.authorise.outputs.request != ''
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      issues: read
      pull-requests: write
      statuses: read
    steps:
      - uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: verify-publish
          verify-request: ${{ needs.authorise.outputs.request }}
          verify-result: ${{ needs.run.outputs.result }}
          problem: ${{ needs.authorise.outputs.problem || needs.run.outputs.problem }}
