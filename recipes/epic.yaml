apiVersion: agent-toolkit.dev/v1alpha1
kind: SwarmRecipe
metadata:
  name: epic
  description: Work too large for one plan. Researched, cut into stories, built story by story, and validated.
spec:
  execution:
    max_concurrency: 5
    max_role_round_trips: 2
  budget:
    max_total_tokens: 60000000
    max_cost_usd: 125
    max_wall_seconds: 14400
  gates:
    require_plan_approval: true
    require_final_approval: true
    allow_direct_base_merge: false
  roles:
    # Design
    ANALYST:
      persona: researcher
      policy: read-only
      model_profile: planning
      duty: document
      produces: [brief]
    # Plan
    PM:
      persona: planner
      policy: read-only
      model_profile: planning
      duty: document
      consumes: [brief]
      produces: [requirements]
    UX_DESIGNER:
      persona: designer
      policy: read-only
      model_profile: design
      duty: document
      consumes: [brief]
      produces: [user-experience]
    ARCHITECT:
      persona: architect
      policy: read-only
      model_profile: architecture
      duty: document
      consumes: [requirements]
      produces: [architecture]
    SM:
      persona: planner
      policy: read-only
      model_profile: planning
      duty: document
      consumes: [requirements, architecture, user-experience]
      produces: [stories]
    # Build
    PLANNER:
      persona: planner
      policy: read-only
      model_profile: planning
      duty: plan
      for_each: story
      parallel: true
      consumes: [stories, architecture, user-experience]
      produces: [task-contract]
    TESTER:
      persona: qa-engineer
      policy: writer
      model_profile: qa
      duty: test
      for_each: story
      parallel: true
      consumes: [task-contract]
      produces: [tests]
    IMPLEMENTER:
      persona: implementer
      policy: writer
      model_profile: coding
      duty: build
      for_each: story
      parallel: true
      consumes: [task-contract, tests]
      produces: [commit]
    FIXER:
      persona: build-error-resolver
      policy: writer
      model_profile: coding
      duty: fix
      for_each: story
      consumes: [commit]
      produces: [fixed-commit]
    REVIEWER:
      persona: reviewer
      policy: reviewer-writer
      model_profile: review
      duty: check
      for_each: story
      consumes: [fixed-commit]
      produces: [reviewed-commit]
    # Validate
    VALIDATOR:
      persona: qa-engineer
      policy: read-only
      model_profile: qa
      duty: check
      consumes: [reviewed-commit, requirements, stories]
      produces: [validation-report]
