<?xml version="1.0" encoding="UTF-8"?>
<!-- Resolves the class path of one Cassandra release. MavenRelease runs it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.dateline</groupId>
  <artifactId>testkit-cassandra</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>${cassandra.release}</version>
    </dependency>
    <!-- The JNA of 3.11 and 4.0 has no native code for macOS on Arm. -->
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
      <version>5.13.0</version>
    </dependency>
  </dependencies>

  <build>
    <defaultGoal>dependency:build-classpath</defaultGoal>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <includeScope>runtime</includeScope>
          <outputFile>${project.basedir}/classpath.txt</outputFile>
          <outputEncoding>UTF-8</outputEncoding>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Cassandra 3.11 needs this jar to start, and its POM does not say so. -->
    <profile>
      <id>thrift</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.cassandra</groupId>
          <artifactId>cassandra-thrift</artifactId>
          <version>${cassandra.release}</version>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
