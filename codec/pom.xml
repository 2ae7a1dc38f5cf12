<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.detent</groupId>
    <artifactId>detent-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>detent-codec</artifactId>
  <description>Wire and journal record schemas, framing and checksums.</description>

  <properties>
    <module.name>dev.detent.codec</module.name>
    <internal.packages>dev.detent.bytes:dev.detent.frame:dev.detent.record:dev.detent.run:dev.detent.wire</internal.packages>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
  </dependencies>

  <build>
    <!-- The schemas ship with the code, for tools that decode by them. -->
    <resources>
      <resource>
        <directory>src/main/sbe</directory>
        <targetPath>dev/detent/sbe</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>generate-flyweights</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>uk.co.real_logic.sbe.SbeTool</mainClass>
              <includeProjectDependencies>false</includeProjectDependencies>
              <includePluginDependencies>true</includePluginDependencies>
              <systemProperties>
                <systemProperty>
                  <key>sbe.output.dir</key>
                  <value>${project.build.directory}/generated-sources/sbe</value>
                </systemProperty>
                <systemProperty>
                  <key>sbe.decode.unknown.enum.values</key>
                  <value>true</value>
                </systemProperty>
                <systemProperty>
                  <key>sbe.validation.warnings.fatal</key>
                  <value>true</value>
                </systemProperty>
              </systemProperties>
              <arguments>
                <argument>${project.basedir}/src/main/sbe/wire.xml</argument>
                <argument>${project.basedir}/src/main/sbe/record.xml</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
        <dependencies>
          <dependency>
            <groupId>uk.co.real-logic</groupId>
            <artifactId>sbe-tool</artifactId>
            <version>${sbe.version}</version>
          </dependency>
        </dependencies>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${project.build.directory}/generated-sources/sbe</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
