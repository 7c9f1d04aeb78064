dateline:
  rollups: [push_counts]
  tables:
    push_counts:             # optional, as for any routed table
      zone: Europe/Berlin
      target: {split: YEAR}
      route: {phase: TARGET, cutover: 2024-02-01}
