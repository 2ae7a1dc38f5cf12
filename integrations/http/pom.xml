<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.detent</groupId>
    <artifactId>detent-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>detent-http</artifactId>
  <description>The driver for devices with an HTTP interface.</description>

  <dependencies>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-runtime</artifactId>
    </dependency>
    <!-- Only HTTP's messages, on a socket of ours. A whole client would retry, redirect and hide what had left. -->
    <dependency>
      <groupId>org.apache.httpcomponents.core5</groupId>
      <artifactId>httpcore5</artifactId>
      <version>5.4.4</version>
    </dependency>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-simulator</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-journal</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
