package dev.detent.project;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.junit.jupiter.api.Assertions.assertEquals;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Clock;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayersTest {
    /** Lowest first. The empty name is the root package. */
    private static final List<String> LAYERS = Stream.of(
                    "bytes wire record run frame pdu modbus",
                    "log store wal chronicle",
                    "limits files api link driver handler counters health monitor hotpath window ledger protocol fieldbus engine endpoint transport client inspect ",
                    "world device injection check scenario kit matrix conform",
                    "http",
                    "mqtt",
                    "postgresql",
                    "render command")
            .flatMap(module -> Stream.of(module.split(" ", -1)))
            .map(name -> name.isEmpty() ? "dev.detent" : "dev.detent." + name)
            .toList();

    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar") && !location.contains("/test-classes/"))
            .importPackages("dev.detent");

    @Test
    void everyPackageHasALayer() {
        assertEquals(
                Set.copyOf(LAYERS),
                CLASSES.stream().map(JavaClass::getPackageName).collect(Collectors.toSet()));
    }

    @Test
    void noPackageUsesOneAboveIt() {
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAPackage(LAYERS.get(i))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(LAYERS.subList(i + 1, LAYERS.size()).toArray(String[]::new))
                    .check(CLASSES);
        }
    }

    @Test
    void modbusHasNothingThatAUsersDriverLacks() {
        classes()
                .that()
                .resideInAPackage("dev.detent.fieldbus")
                .should()
                .onlyDependOnClassesThat(resideOutsideOfPackage("dev.detent..")
                        .or(resideInAnyPackage(
                                "dev.detent.fieldbus",
                                "dev.detent.modbus",
                                "dev.detent.pdu",
                                "dev.detent.limits",
                                "dev.detent.driver",
                                "dev.detent.api",
                                "dev.detent.link")))
                .check(CLASSES);
    }

    @Test
    void onlyOnePackageKnowsChronicle() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.detent.chronicle")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("net.openhft..")
                .check(CLASSES);
    }

    @Test
    void theStateMachinesHaveNoClockThreadsOrIo() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.detent.engine",
                        "dev.detent.endpoint",
                        "dev.detent.protocol",
                        "dev.detent.fieldbus",
                        "dev.detent.ledger")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Clock.class)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("java.nio.file..", "java.net..", "java.nio.channels..")
                .check(CLASSES);
    }
}
