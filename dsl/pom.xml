<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.stepwise</groupId>
    <artifactId>stepwise-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stepwise-dsl</artifactId>
  <description>The typed query API.</description>

  <properties>
    <unpublished>false</unpublished>
    <module.name>dev.stepwise.dsl</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.stepwise</groupId>
      <artifactId>stepwise-annotations</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.stepwise</groupId>
      <artifactId>stepwise-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>dev.stepwise</groupId>
              <artifactId>stepwise-annotations</artifactId>
              <version>${project.version}</version>
            </path>
          </annotationProcessorPaths>
        </configuration>
        <executions>
          <execution>
            <!-- This module has no tests, but the template plugin lists its output among their sources too. -->
            <id>default-testCompile</id>
            <phase>none</phase>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- Writes the classes that differ only in arity or value kind from src/main/templates. -->
        <groupId>com.googlecode.fmpp-maven-plugin</groupId>
        <artifactId>fmpp-maven-plugin</artifactId>
        <version>1.0</version>
        <configuration>
          <cfgFile>${project.basedir}/src/main/templates.fmpp</cfgFile>
          <templateDirectory>${project.basedir}/src/main/templates</templateDirectory>
          <outputDirectory>${project.build.directory}/generated-sources/templates</outputDirectory>
        </configuration>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>generate</goal>
            </goals>
          </execution>
        </executions>
        <dependencies>
          <dependency>
            <groupId>net.sourceforge.fmpp</groupId>
            <artifactId>fmpp</artifactId>
            <version>0.9.16</version>
          </dependency>
          <dependency>
            <groupId>org.freemarker</groupId>
            <artifactId>freemarker</artifactId>
            <version>2.3.35</version>
          </dependency>
        </dependencies>
      </plugin>
    </plugins>
  </build>
</project>
