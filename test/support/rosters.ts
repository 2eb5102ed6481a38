const agent = (id: string) => `---\ndescription: Use when: it is about ${id}\n---\nThe prompt of ${id}.\n`;

/** A repository with one persona in each format. Each owns the files that bear its name. */
export const ROSTERS = {
  ids: ["otters", "walruses", "puffins", "herons", "newts"],
  files: {
    ".github/swarm.yml": "personas: [team, legion/skills/registry/CATALOG.md, library/catalog.json]\n",
    ".github/agents/otters.agent.md": agent("otters"),
    ".claude/agents/sea/walruses.md": agent("walruses"),
    "team/puffins/AGENT.md": agent("puffins"),
    "legion/skills/registry/CATALOG.md":
      "| ID | File | Specialty | Task Types |\n|-|-|-|-|\n| herons | `agents/herons.md` | Wading | herons |\n",
    "legion/agents/herons.md": agent("herons"),
    "library/catalog.json": JSON.stringify({
      schema_version: 1,
      personas: [{ id: "newts", prompt_path: "prompts/newts.md", summary: "Ponds", primary_signals: ["newts"] }],
    }),
    "library/prompts/newts.md": "The prompt of newts.\n",
  },
};
