<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.dateline</groupId>
    <artifactId>dateline-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>routing-testkit-node</artifactId>
  <name>Dateline testkit node</name>
  <description>Apache Cassandra and its launcher, carried as resources so that they stay off the class path.</description>

  <properties>
    <module.name>io.dateline.testkit.node</module.name>
    <bundle>${project.build.outputDirectory}/META-INF/dateline-testkit</bundle>
  </properties>

  <dependencies>
    <!-- Optional: resolved here, where no BOM can replace its Netty, SnakeYAML or Logback, and never passed on. -->
    <dependency>
      <groupId>org.apache.cassandra</groupId>
      <artifactId>cassandra-all</artifactId>
      <version>${cassandra.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <id>bundle-jars</id>
            <phase>process-resources</phase>
            <goals>
              <goal>copy-dependencies</goal>
              <goal>build-classpath</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${bundle}/lib</outputDirectory>
              <outputFile>${bundle}/jars.txt</outputFile>
              <prefix>lib</prefix>
              <fileSeparator>/</fileSeparator>
              <pathSeparator>,</pathSeparator>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <id>bundle-launcher</id>
            <phase>process-classes</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${bundle}/classes</outputDirectory>
              <resources>
                <resource>
                  <directory>${project.build.outputDirectory}</directory>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                  </excludes>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <includes>
            <include>META-INF/**</include>
          </includes>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <!-- Lists the bundled jars with their licences, as NOTICE promises. -->
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>license-maven-plugin</artifactId>
            <version>2.7.1</version>
            <executions>
              <execution>
                <goals>
                  <goal>add-third-party</goal>
                </goals>
                <configuration>
                  <includedScopes>compile,runtime</includedScopes>
                  <outputDirectory>${project.build.outputDirectory}/META-INF</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
