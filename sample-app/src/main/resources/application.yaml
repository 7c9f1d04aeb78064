# spring.cassandra names the legacy store, and dateline.target takes the same keys. scripts/demo sets both.
server.address: 127.0.0.1
spring:
  application.name: fleet
  main.banner-mode: off
  mvc.problemdetails.enabled: true
management.endpoints.web.exposure.include: health, dateline
logging.level:
  root: warn
  com.datastax: error
  org.springframework.boot.tomcat.TomcatWebServer: info
