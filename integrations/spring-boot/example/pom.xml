<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.springframework.boot</groupId>
    <artifactId>spring-boot-starter-parent</artifactId>
    <version>4.2.0</version>
    <relativePath/>
  </parent>

  <!-- A project of its own, as yours would be. It knows Detent only as an installed library. -->
  <groupId>example</groupId>
  <artifactId>order-service</artifactId>
  <version>1</version>

  <properties>
    <detent.version>0.2.0</detent.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-spring-boot-starter</artifactId>
      <version>${detent.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-postgresql</artifactId>
      <version>${detent.version}</version>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-webmvc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-starter-actuator</artifactId>
    </dependency>

    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Starts a scratch server for the test. -->
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-postgresql</artifactId>
      <version>${detent.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>order-service</finalName>
    <plugins>
      <!-- What Agrona and Chronicle need of the JVM. With these, "java -jar" needs no flags. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Add-Exports>java.base/jdk.internal.misc java.base/sun.nio.ch java.base/jdk.internal.ref</Add-Exports>
              <Add-Opens>java.base/java.lang.reflect</Add-Opens>
              <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
      <!-- Where there is no manifest, the same flags come from a file. -->
      <plugin>
        <groupId>org.springframework.boot</groupId>
        <artifactId>spring-boot-maven-plugin</artifactId>
        <configuration>
          <jvmArguments>@jvm.flags</jvmArguments>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>@jvm.flags</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
