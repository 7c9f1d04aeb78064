spring:
  main.banner-mode: off
logging.level.root: warn
server: {address: 127.0.0.1, port: 0}
management:
  endpoints.web.exposure.include: dateline, health, metrics
  endpoint.health.show-details: always
dateline:
  rollups: [visits]
  tables:
    reading:
      route: {phase: TARGET, cutover: 2024-01-15}
      accounts:
        New York: {phase: legacy}
