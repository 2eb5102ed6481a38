# Triggers "Swarm gate". A pull request can edit this file, so it has no permissions and decides nothing.
name: Swarm signal
# "Swarm run" reads this title to skip events that cannot be for it.
run-name: ${{ github.event.action }} ${{ github.event.label.name }}

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, labeled, unlabeled, ready_for_review, converted_to_draft, closed]
  pull_request_review:
  merge_group:

permissions: {}

jobs:
  signal:
    runs-on: ubuntu-latest
    timeout-minutes: 2
    steps:
      - run: "true"
