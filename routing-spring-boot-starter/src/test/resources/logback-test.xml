<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder><pattern>%level %logger{0} %msg%n</pattern></encoder>
  </appender>
  <logger name="com.datastax" level="error"/>
  <!-- Many tests expect start-up to fail. -->
  <logger name="org.springframework" level="off"/>
  <root level="warn"><appender-ref ref="console"/></root>
</configuration>
