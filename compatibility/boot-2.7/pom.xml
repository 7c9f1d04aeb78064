<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- An application as a user has it: Boot is its parent, so no version comes from Dateline's build. -->
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>2.7.18</version>
    <relativePath/>
  </parent>

  <groupId>io.dateline</groupId>
  <artifactId>compatibility-boot-2.7</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <name>Dateline's session on Spring Boot 2.7</name>

  <properties>
    <java.version>17</java.version>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <spring-boot.repackage.skip>true</spring-boot.repackage.skip>
    <surefire.timeout>1200</surefire.timeout>
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Ddateline.testkit.per-build=true -Djunit.jupiter.execution.timeout.default=600 -Ddatastax-java-driver.advanced.netty.io-group.shutdown.quiet-period=0 -Ddatastax-java-driver.advanced.netty.admin-group.shutdown.quiet-period=0 -Ddatastax-java-driver.advanced.session-leak.threshold=0</argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-data-cassandra</artifactId>
    </dependency>
    <!-- Boot 2.7 has the driver under its earlier group id, so Maven would take both. -->
    <dependency>
      <groupId>io.dateline</groupId>
      <artifactId>routing-core</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>org.apache.cassandra</groupId>
          <artifactId>java-driver-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>

    <dependency>
      <groupId>io.dateline</groupId>
      <artifactId>routing-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.apache.cassandra</groupId>
          <artifactId>java-driver-core</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.dateline</groupId>
      <artifactId>routing-spring-boot-starter</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-test</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/test/java</root>
                <root>${project.basedir}/../src/test/java</root>
              </compileSourceRoots>
              <testExcludes>
                <exclude>**/Actuator.java</exclude>
                <exclude>**/ApplicationTest.java</exclude>
              </testExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <excludes>**/StarterTest.java</excludes>
              <classpathDependencyExcludes>io.dateline:routing-spring-boot-starter</classpathDependencyExcludes>
            </configuration>
          </execution>
          <execution>
            <id>with-the-starter</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>**/StarterTest.java</includes>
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
