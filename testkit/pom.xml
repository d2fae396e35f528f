<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.stepwise</groupId>
    <artifactId>stepwise-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>stepwise-testkit</artifactId>
  <description>For users' tests: a shared local Spark, and assertions on rows and decisions.</description>

  <properties>
    <unpublished>false</unpublished>
    <module.name>dev.stepwise.testkit</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.stepwise</groupId>
      <artifactId>stepwise-dsl</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <version>6.1.3</version>
    </dependency>
  </dependencies>
</project>
