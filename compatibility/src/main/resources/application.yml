spring:
  main.banner-mode: off
logging.level.root: warn
dateline:
  rollups: [visits]
  tables:
    reading:
      route: {phase: TARGET, cutover: 2024-01-15}
      accounts:
        New York: {phase: legacy}
      acknowledge: Describing
