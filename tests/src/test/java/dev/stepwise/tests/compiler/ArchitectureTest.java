package dev.stepwise.tests.compiler;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("compile-time")
class ArchitectureTest {
    private static final JavaClasses LIBRARY =
            new ClassFileImporter().importPackages("dev.stepwise.core", "dev.stepwise.dsl", "dev.stepwise.annotations");

    @Test
    void plansAndThePlannerKnowNothingOfSpark() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..core.decision..",
                        "..core.plan..",
                        "..core.stats..",
                        "..core.planner..",
                        "..core.explain..",
                        "..core.run..",
                        "..core.report..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.spark..",
                        "org.apache.hadoop..",
                        "scala..",
                        "..core.session..",
                        "..core.compile..",
                        "..core.profile..",
                        "..core.io..",
                        "..core.schema..")
                .check(LIBRARY);
    }

    @Test
    void onlyThesePackagesSeeSparksInternals() {
        noClasses()
                .that()
                .resideOutsideOfPackages(
                        "..core.version",
                        "..core.spark",
                        "..core.catalyst..",
                        "..core.adaptive",
                        "..core.operator",
                        "..core.table",
                        "..core.watch",
                        "..core.io.scan",
                        "..core.io.footer",
                        "..core.profile.probe",
                        "..core.write.rows",
                        "..core.write.catalog")
                .and()
                .haveNameNotMatching(".*[.]RowEncoders.*")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.spark.sql.catalyst..",
                        "org.apache.spark.sql.execution..",
                        "org.apache.spark.sql.internal..",
                        "org.apache.spark.sql.classic..",
                        "org.apache.spark.unsafe..")
                .check(LIBRARY);
    }

    /** A name or a position that a version of Spark changes would fail neither javac nor {@link LinkageTest}. */
    @Test
    void onlyTheVersionPackageTakesSparksNodesApartByName() {
        noClasses()
                .that()
                .resideOutsideOfPackage("..core.version")
                .should()
                .callMethodWhere(target(nameMatching("makeCopy|productElementName")))
                .check(LIBRARY);
        // These only show or hash the name.
        noClasses()
                .that()
                .haveNameNotMatching(".*[.](StepNames|KeptNode|Template)")
                .should()
                .callMethodWhere(target(nameMatching("nodeName")))
                .check(LIBRARY);
    }

    @Test
    void onlyThePrepassAndTheFooterReaderReadParquet() {
        noClasses()
                .that()
                .resideOutsideOfPackages("..core.profile", "..core.io.footer")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.apache.parquet..")
                .check(LIBRARY);
    }

    @Test
    void noTwoPackagesDependOnEachOther() {
        slices().matching("dev.stepwise.core.(**)")
                .should()
                .beFreeOfCycles()
                // An expression can hold a subquery.
                .ignoreDependency(resideInAPackage("..plan.expr"), resideInAPackage("..core.plan"))
                .check(LIBRARY);
    }

    @Test
    void layersDependOneWay() {
        slices().matching("dev.stepwise.core.(*)..").should().beFreeOfCycles().check(LIBRARY);
        noClasses()
                .that()
                .resideInAPackage("dev.stepwise.core..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("dev.stepwise.dsl..")
                .check(LIBRARY);
    }

    @Test
    void noStaticFieldCanChange() {
        fields().that().areStatic().should().beFinal().check(LIBRARY);
    }

    @Test
    void noNameThatUsersImportIsAlsoSparksOrJavas() {
        List<String> names = LIBRARY.stream()
                .filter(type -> type.isTopLevelClass()
                        && type.getModifiers().contains(JavaModifier.PUBLIC)
                        && !type.getPackageName().startsWith("dev.stepwise.core"))
                .map(JavaClass::getSimpleName)
                .toList();

        assertThat(names)
                .hasSizeGreaterThan(50)
                .noneMatch(name -> Stream.of(
                                "org.apache.spark",
                                "org.apache.spark.sql",
                                "org.apache.spark.sql.types",
                                "org.apache.spark.sql.expressions",
                                "java.lang",
                                "java.util",
                                "java.time")
                        .anyMatch(
                                other -> ClassLoader.getSystemResource(other.replace('.', '/') + "/" + name + ".class")
                                        != null));
    }
}
