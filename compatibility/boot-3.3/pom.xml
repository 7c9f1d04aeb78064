<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- An application as a user has it: Boot is its parent, so no version comes from Dateline's build. -->
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>3.3.13</version>
    <relativePath/>
  </parent>

  <groupId>io.dateline</groupId>
  <artifactId>compatibility-boot-3.3</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <name>Dateline on Spring Boot 3.3</name>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <spring-boot.repackage.skip>true</spring-boot.repackage.skip>
    <surefire.timeout>1200</surefire.timeout>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Ddateline.testkit.per-build=true -Djunit.jupiter.execution.timeout.default=600 -Dexpected.boot=3.3 -Dbare.ahead.of.time=true</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.dateline</groupId>
      <artifactId>routing-spring-boot-starter</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.dateline</groupId>
      <artifactId>routing-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Only for tests, so that the run ahead of time shows the starter without Actuator and Micrometer. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-web</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- For the check that the starter's reactive parts link. -->
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>../src/main/java</sourceDirectory>
    <testSourceDirectory>../src/test/java</testSourceDirectory>
    <resources>
      <resource>
        <directory>../src/main/resources</directory>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>ahead-of-time</id>
            <phase>process-test-classes</phase>
            <goals>
              <goal>process-aot</goal>
            </goals>
            <configuration>
              <skip>${skipTests}</skip>
              <jvmArguments>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</jvmArguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <palantirJavaFormat>
              <version>2.103.0</version>
            </palantirJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
