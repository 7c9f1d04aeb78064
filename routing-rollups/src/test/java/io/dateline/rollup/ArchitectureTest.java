package io.dateline.rollup;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String WALL_CLOCK = "java\\.time\\.\\w+\\.(now|system\\w*)\\(.*|.*\\.currentTimeMillis\\(\\)";

    private static final JavaClasses ROLLUPS = new ClassFileImporter()
            .importUrl(Rollup.class.getProtectionDomain().getCodeSource().getLocation());

    @Test
    void rollupsUseOnlyCoresApi() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.dateline.internal..")
                .check(ROLLUPS);
    }

    @Test
    void onlyTheBuilderChoosesTheWallClock() {
        noClasses()
                .that()
                .doNotBelongToAnyOf(Rollup.Builder.class)
                .should()
                .callMethodWhere(describe(
                        "the wall clock", call -> call.getTarget().getFullName().matches(WALL_CLOCK)))
                .check(ROLLUPS);
    }
}
