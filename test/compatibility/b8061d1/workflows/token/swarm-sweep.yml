# Wakes "Swarm gate" to repair what a lost event left behind. It is a file of its own because, in a public repository
# that is idle for 60 days, GitHub disables every workflow that has a schedule.
name: Swarm sweep

on:
  schedule:
    - cron: "23 */4 * * *"

permissions: {}

jobs:
  sweep:
    # The end of this workflow wakes the gate however it ends, and a skipped job costs no minutes.
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 2
    steps:
      - run: "true"
