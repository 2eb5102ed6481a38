# Answers /swarm comments on issues at once. Without it, swarm-run.yml answers them, but only after the run that is at
# work on that issue has ended. The hosted App needs neither.
name: Swarm answer

on:
  issue_comment:
    types: [created]

permissions: {}

jobs:
  answer:
    if: startsWith(github.event.comment.body, '/swarm') && !github.event.issue.pull_request
    runs-on: ubuntu-latest
    timeout-minutes: 5
    # Each run answers every comment that has no answer yet, so one that is waiting may be replaced by a later one.
    concurrency:
      group: swarm-answer-${{ github.event.issue.number }}
      cancel-in-progress: false
    permissions:
      contents: read
      issues: write
    steps:
      - uses: OWNER/swarmgate@0000000000000000000000000000000000000000
