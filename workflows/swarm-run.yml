# A swarm label starts agents. They work in the middle job, which holds the model's key and cannot write to GitHub.
name: Swarm run

on: # zizmor: ignore[dangerous-triggers] The event only names a branch; who set which label is read from the API.
  issues:
    types: [labeled]
  workflow_run:
    workflows: [Swarm signal]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

# One run at a time for each issue or pull request. An event that starts nothing gets a group of its own, or GitHub
# would cancel a waiting run in its favour.
concurrency:
  group: >-
    swarm-run-${{
      (startsWith(github.event.label.name, 'swarm') || startsWith(github.event.comment.body, '/swarm')) && github.event.issue.number
      || startsWith(github.event.workflow_run.display_title, 'labeled swarm')
        && format('{0}-{1}', github.event.workflow_run.head_repository.id, github.event.workflow_run.head_branch)
      || format('idle-{0}', github.run_id)
    }}
  cancel-in-progress: false

jobs:
  authorise:
    if: >-
      startsWith(github.event.label.name, 'swarm')
      || startsWith(github.event.comment.body, '/swarm')
      || startsWith(github.event.workflow_run.display_title, 'labeled swarm')
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      checks: read
      contents: read
      issues: write
      pull-requests: write
      statuses: read
    outputs:
      order: ${{ steps.upload.outputs.artifact-id }}
      saved-name: ${{ steps.swarm.outputs.saved-name }}
      saved-in: ${{ steps.swarm.outputs.saved-in }}
      packages: ${{ steps.swarm.outputs.packages }}
      sandbox: ${{ steps.swarm.outputs.sandbox }}
    steps:
      - id: swarm
        uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: authorise
      - id: upload
        if: steps.swarm.outputs.order-name != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ steps.swarm.outputs.order-name }}
          path: ${{ runner.temp }}/swarmgate/order
          if-no-files-found: error

  run:
    needs: authorise
    if: needs.authorise.outputs.order != ''
    runs-on: ubuntu-latest
    timeout-minutes: 350
    # Limit this environment to the default branch and keep the model's key in it, out of other branches' reach.
    environment:
      name: swarm-agents
      deployment: false # or GitHub would list each run as a deployment
    permissions:
      actions: read
      contents: read
      issues: read
      pull-requests: read
    outputs:
      result: ${{ steps.upload.outputs.artifact-id }}
      problem: ${{ steps.swarm.outputs.problem }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # ---- YOUR TOOLCHAIN ----------------------------------------------------------------------------------------
      # Add the steps that install what your tests need, such as actions/setup-node, and give this job `services:`
      # for a database. Dependencies are installed by `run.setup` in .github/swarm.yml. Restore no cache here.
      # ------------------------------------------------------------------------------------------------------------

      - name: Install the sandbox
        if: needs.authorise.outputs.sandbox == 'true'
        run: |
          command -v bwrap || { sudo apt-get update --quiet && sudo apt-get install --quiet --yes bubblewrap; }
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - name: Install the agent CLI
        if: needs.authorise.outputs.packages != ''
        env:
          PACKAGES: ${{ needs.authorise.outputs.packages }}
        run: xargs npm install --global --no-audit --no-fund <<< "$PACKAGES"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.authorise.outputs.order }}
          merge-multiple: true
          path: ${{ runner.temp }}/swarmgate/order
      - if: needs.authorise.outputs.saved-in != ''
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: ${{ needs.authorise.outputs.saved-name }}
          run-id: ${{ needs.authorise.outputs.saved-in }}
          github-token: ${{ github.token }}
          path: ${{ runner.temp }}/swarmgate/saved
      - id: swarm
        uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: run
          minutes: 320
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
      - id: upload
        if: always() && steps.swarm.outputs.result-name != ''
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ steps.swarm.outputs.result-name }}
          path: ${{ runner.temp }}/swarmgate/result
          if-no-files-found: error
          overwrite: true

  publish:
    needs: [authorise, run]
    if: always() && needs.authorise.outputs.order != ''
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      actions: write # to start the gate, since GITHUB_TOKEN's pushes and pull requests start no workflow
      contents: write
      issues: write
      pull-requests: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.authorise.outputs.order }}
          merge-multiple: true
          path: ${{ runner.temp }}/swarmgate/order
      - if: needs.run.outputs.result != ''
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          artifact-ids: ${{ needs.run.outputs.result }}
          merge-multiple: true
          path: ${{ runner.temp }}/swarmgate/result
      - uses: OWNER/swarmgate@0000000000000000000000000000000000000000
        with:
          job: publish
          problem: ${{ needs.run.outputs.problem }}
