<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dateline</groupId>
    <artifactId>dateline-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>routing-bom</artifactId>
  <packaging>pom</packaging>
  <name>Dateline BOM</name>
  <description>The versions of Dateline's own artifacts, and of no others.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-rollups</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.dateline</groupId>
        <artifactId>routing-testkit-node</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>
</project>
