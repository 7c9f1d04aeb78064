<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.dateline</groupId>
  <artifactId>dateline-parent</artifactId>
  <version>0.1.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>Dateline</name>
  <description>Makes two Cassandra-compatible stores, and any number of tables in each, look like one table.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <developers>
    <developer>
      <name>The Dateline developers</name>
    </developer>
  </developers>

  <modules>
    <module>routing-bom</module>
    <module>routing-testkit-node</module>
    <module>routing-testkit</module>
    <module>routing-core</module>
    <module>routing-rollups</module>
    <module>routing-spring-boot-starter</module>
    <module>routing-spark</module>
    <module>sample-app</module>
    <module>benchmarks</module>
  </modules>

  <!-- Versions are properties, not dependencyManagement, which would override the Spring modules' BOM. -->
  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.parameters>true</maven.compiler.parameters>

    <archunit.version>1.5.1</archunit.version>
    <assertj.version>3.27.7</assertj.version>
    <awaitility.version>4.4.0</awaitility.version>
    <caffeine.version>3.3.1</caffeine.version>
    <cassandra.version>5.0.9</cassandra.version>
    <cassandra-driver.version>4.19.4</cassandra-driver.version>
    <hdrhistogram.version>2.2.2</hdrhistogram.version>
    <jackson.version>2.21.8</jackson.version>
    <jqwik.version>1.9.3</jqwik.version>
    <jspecify.version>1.0.1</jspecify.version>
    <junit.version>5.14.5</junit.version>
    <slf4j.version>2.0.20</slf4j.version>
    <spark.version>3.5.10</spark.version>
    <spark-connector.version>3.5.1</spark-connector.version>
    <spring-boot.version>4.2.0</spring-boot.version>
    <zstd.version>1.6.0-1</zstd.version>

    <!-- Error Prone stops at the first file that fails. To see every warning at once: -Dwarnings=-Xlint:deprecation -->
    <warnings>-Werror</warnings>
    <!-- The last Error Prone that runs on JDK 17. -->
    <errorprone.version>2.42.0</errorprone.version>
    <nullaway.version>0.14.4</nullaway.version>
    <!-- FutureReturnValueIgnored flags every whenComplete callback; StringSplitter asks for Guava. -->
    <errorprone>-Xplugin:ErrorProne -Xep:FutureReturnValueIgnored:OFF -Xep:StringSplitter:OFF -XepExcludedPaths:.*/jmh_generated/.* -XepOpt:NullAway:OnlyNullMarked=true</errorprone>

    <!-- The profiles slow and release build and check the Javadoc. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>

    <!-- The tests to run, as a JUnit tag expression. -->
    <groups>!slow</groups>
    <!-- The same on every machine, and such that core's longest classes do not come last. -->
    <test.order>reversealphabetical</test.order>
    <!-- The seconds that a test, a set-up method or one try of a property may take. -->
    <test.timeout>180</test.timeout>
    <!-- The seconds after which a test JVM is ended, in case something hangs beyond the reach of that limit. -->
    <surefire.timeout>2400</surefire.timeout>

    <!-- Test JVMs are short-lived and share their cores with Cassandra. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=128m -XX:+UseSerialGC -Xms512m -Xmx1g --enable-native-access=ALL-UNNAMED</argLine>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <configuration>
          <annotationProcessorPaths>
            <path>
              <groupId>com.google.errorprone</groupId>
              <artifactId>error_prone_core</artifactId>
              <version>${errorprone.version}</version>
            </path>
            <path>
              <groupId>com.uber.nullaway</groupId>
              <artifactId>nullaway</artifactId>
              <version>${nullaway.version}</version>
            </path>
          </annotationProcessorPaths>
          <compilerArgs>
            <arg>${warnings}</arg>
            <arg>-XDcompilePolicy=simple</arg>
            <arg>--should-stop=ifError=FLOW</arg>
            <arg>${errorprone} -Xep:NullAway:ERROR</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <compilerArgs>
                <arg>${warnings}</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
                <arg>${errorprone} -Xep:NullAway:OFF</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <executions>
          <execution>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <excludePackageNames>*.internal:*.internal.*:*.autoconfigure:*.actuate:*.console</excludePackageNames>
          <doclint>all,-missing</doclint>
          <detectOfflineLinks>false</detectOfflineLinks>
          <!-- The jars have module names but no descriptors, so they are documented from the class path. -->
          <legacyMode>true</legacyMode>
          <quiet>true</quiet>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.5.6</version>
        <configuration>
          <runOrder>${test.order}</runOrder>
          <systemPropertyVariables>
            <dateline.testkit.per-build>true</dateline.testkit.per-build>
            <junit.jupiter.execution.timeout.default>${test.timeout}</junit.jupiter.execution.timeout.default>
            <!-- On a thread of its own, a test is failed on time even while it waits uninterruptibly. -->
            <junit.jupiter.execution.timeout.thread.mode.default>SEPARATE_THREAD</junit.jupiter.execution.timeout.thread.mode.default>
            <org.slf4j.simpleLogger.defaultLogLevel>warn</org.slf4j.simpleLogger.defaultLogLevel>
            <org.slf4j.simpleLogger.log.com.datastax>error</org.slf4j.simpleLogger.log.com.datastax>
            <jqwik.database>${project.build.directory}/jqwik-database-${surefire.forkNumber}</jqwik.database>
            <jqwik.reporting.onlyfailures>true</jqwik.reporting.onlyfailures>
          </systemPropertyVariables>
        </configuration>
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
        <executions>
          <execution>
            <id>check-format</id>
            <phase>process-sources</phase>
            <goals>
              <goal>check</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Runs what the ordinary build leaves out, and none of its tests. -->
    <profile>
      <id>slow</id>
      <modules>
        <module>routing-spark/spark-home</module>
        <module>compatibility/boot-2.7</module>
        <module>compatibility/boot-3.3</module>
        <module>compatibility/boot-3.5</module>
        <module>compatibility/boot-4.2</module>
      </modules>
      <properties>
        <groups>slow</groups>
        <test.order>alphabetical</test.order>
        <maven.javadoc.skip>false</maven.javadoc.skip>
        <test.timeout>600</test.timeout>
      </properties>
    </profile>

    <!-- With the goal deploy, puts all that is published in target/bundle, signed. It uploads nothing. -->
    <profile>
      <id>release</id>
      <properties>
        <maven.javadoc.skip>false</maven.javadoc.skip>
        <maven.install.skip>true</maven.install.skip>
        <altDeploymentRepository>bundle::file:${maven.multiModuleProjectDirectory}/target/bundle</altDeploymentRepository>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-resources-plugin</artifactId>
            <executions>
              <execution>
                <id>license</id>
                <phase>process-resources</phase>
                <goals>
                  <goal>copy-resources</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.outputDirectory}/META-INF</outputDirectory>
                  <resources>
                    <resource>
                      <directory>${maven.multiModuleProjectDirectory}</directory>
                      <includes>
                        <include>LICENSE</include>
                        <include>NOTICE</include>
                      </includes>
                    </resource>
                  </resources>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-gpg-plugin</artifactId>
            <version>3.2.8</version>
            <executions>
              <execution>
                <goals>
                  <goal>sign</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Skips the formatter, Error Prone and NullAway. -->
    <profile>
      <id>quick</id>
      <build>
        <!-- Apart from target/classes, or a later full build would find nothing to compile and so check nothing. -->
        <directory>${project.basedir}/target/quick</directory>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs combine.self="override"/>
            </configuration>
            <executions>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.self="override"/>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>check-format</id>
                <phase>none</phase>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
