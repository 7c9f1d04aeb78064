package io.dateline;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.dateline.internal.control.record.RecordedRoutes;
import io.dateline.internal.engine.StandaloneTable;
import io.dateline.internal.write.Timestamps;
import java.time.InstantSource;
import java.util.Date;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    /** Each package may use only those before it. */
    private static final List<String> PACKAGES = List.of(
            "model",
            "cql",
            "concurrent",
            "route",
            "layout",
            "store",
            "catalog",
            "query",
            "plan",
            "read",
            "write",
            "mirror",
            "control",
            "shadow",
            "sync",
            "bind",
            "session",
            "engine");

    private static final JavaClasses CORE = new ClassFileImporter()
            .importUrl(Dateline.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void packagesDependOneWay() {
        for (JavaClass type : CORE) {
            if (type.getPackageName().startsWith("io.dateline.internal.")) {
                assertThat(rank(type))
                        .as("the place of %s in the package order", type.getPackageName())
                        .isNotNegative();
                assertThat(type.getDirectDependenciesFromSelf())
                        .filteredOn(dependency -> rank(dependency.getTargetClass()) > rank(type))
                        .isEmpty();
            }
        }
    }

    @Test
    void thePartsOfControlDependOneWay() {
        List<String> parts = List.of("record", "membership", "gates", "agent", "moves", "upkeep");
        for (int i = 1; i < parts.size(); i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(parts.subList(0, i).stream()
                            .map(part -> "..control." + part)
                            .toArray(String[]::new))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage("..control." + parts.get(i))
                    .check(CORE);
        }
    }

    @Test
    void onlyTheBuildersLeadFromTheApiToInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.dateline.internal..", "io.dateline.spi")
                .and()
                .doNotBelongToAnyOf(Dateline.Builder.class, TableSpec.Builder.class)
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.dateline.internal..")
                .check(CORE);
    }

    @Test
    void waitsAndAgesGoByTheEnginesClock() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Timestamps.class)
                .and()
                // It waits for a schema change to reach every node, which takes real time.
                .doNotHaveSimpleName("TableIds")
                .should()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callConstructor(Date.class)
                .orShould()
                .callMethodWhere(describe(
                        "now() of java.time",
                        call -> call.getName().equals("now")
                                && call.getTargetOwner().getPackageName().equals("java.time")
                                && !call.getTarget().getFullName().endsWith("(java.time.Clock)")))
                .check(CORE);
    }

    @Test
    void onlyEntryPointsChooseTheSystemClock() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Dateline.Builder.class, StandaloneTable.class, RecordedRoutes.class)
                .and()
                .resideOutsideOfPackage("io.dateline.spi")
                .should()
                .callMethodWhere(describe(
                        "a system clock",
                        call -> call.getName().startsWith("system")
                                && call.getTargetOwner().isAssignableTo(InstantSource.class)))
                .check(CORE);
    }

    @Test
    void onlyOneClassReadsAtALaterTime() {
        noClasses()
                .that()
                .doNotHaveSimpleName("LaterRead")
                .should()
                .callMethodWhere(
                        describe("setNowInSeconds", call -> call.getName().equals("setNowInSeconds")))
                .check(CORE);
    }

    @Test
    void coreHasNoSpring() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.springframework..")
                .check(CORE);
    }

    private static int rank(JavaClass type) {
        return type.getPackageName().startsWith("io.dateline.internal.")
                ? PACKAGES.indexOf(type.getPackageName().split("\\.")[3])
                : -1;
    }
}
