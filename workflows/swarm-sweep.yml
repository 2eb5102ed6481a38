# Triggers "Swarm gate" to catch up on events that were lost. It is a file of its own because, in a public repository
# that is idle for 60 days, GitHub disables every workflow that has a schedule.
name: Swarm sweep

on:
  schedule:
    - cron: "23 */4 * * *"

permissions: {}

jobs:
  sweep:
    # The gate starts when this workflow ends, even if its job is skipped, and a skipped job costs no minutes.
    if: github.event_name != 'schedule'
    runs-on: ubuntu-latest
    timeout-minutes: 2
    steps:
      - run: "true"
