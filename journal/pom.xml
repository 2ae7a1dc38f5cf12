<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.detent</groupId>
    <artifactId>detent-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>detent-journal</artifactId>
  <description>A checksummed, segmented log on Chronicle Queue.</description>

  <dependencies>
    <dependency>
      <groupId>dev.detent</groupId>
      <artifactId>detent-codec</artifactId>
    </dependency>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
    <dependency>
      <groupId>net.openhft</groupId>
      <artifactId>chronicle-queue</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Chronicle Queue has no module name, so Maven leaves it on the class path. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compilerArgs combine.children="append">
                <arg>--add-reads=dev.detent.journal=ALL-UNNAMED</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <configuration>
          <additionalOptions>--add-reads=dev.detent.journal=ALL-UNNAMED</additionalOptions>
        </configuration>
      </plugin>
      <!-- Every store has to pass the same contract, so its tests are shared, and so are the helpers of all tests. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Other modules resolve it even when tests are skipped. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
