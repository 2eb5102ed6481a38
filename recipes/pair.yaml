apiVersion: agent-toolkit.dev/v1alpha1
kind: SwarmRecipe
metadata:
  name: pair
  description: Bugs, small features, refactors and docs. One agent builds and another reviews.
spec:
  execution:
    max_concurrency: 5
    max_role_round_trips: 2
  budget:
    max_total_tokens: 6000000
    max_cost_usd: 12
    max_wall_seconds: 7200
  gates:
    require_plan_approval: false
    require_final_approval: true
    allow_direct_base_merge: false
  roles:
    implementer:
      persona: implementer
      policy: writer
      model_profile: coding
      duty: build
      produces: [commit]
    reviewer:
      persona: reviewer
      policy: reviewer-writer
      model_profile: review
      duty: check
      skip_for: [chore]
      backed_by:
        - { when: [public-api, size], persona: code-reviewer }
      consumes: [commit]
      produces: [reviewed-commit]
    integrator:
      persona: architect
      policy: integrator
      model_profile: architecture
      duty: integrate
      consumes: [reviewed-commit]
      produces: [final-candidate]
