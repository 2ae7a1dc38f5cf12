<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.detent</groupId>
    <artifactId>detent-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>detent-simulator</artifactId>
  <description>A simulated device, a deterministic fault simulator and a test kit.</description>

  <dependencies>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-runtime</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-journal</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>${detent.jvm.flags} ${simulator.jvm.flags}</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
