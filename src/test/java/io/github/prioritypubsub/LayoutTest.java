package io.github.prioritypubsub;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaType;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.api.Plugin;
import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.api.Processor;
import io.github.prioritypubsub.api.Transformer;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the layout that docs/architecture.md describes. */
class LayoutTest {
    private static final String API = "io.github.prioritypubsub.api";
    private static final String INTERNAL = "io.github.prioritypubsub.internal";
    private static final JavaClasses PRODUCT = new ClassFileImporter().importPath("target/classes");

    @Test
    void everythingOutsideTheApiIsInternal() {
        classes().should().resideInAnyPackage(API, INTERNAL + "..").check(PRODUCT);
    }

    @Test
    void theApiShowsOnlyItsOwnTypesAndTheJdks() {
        assertThat(PRODUCT.that(resideInAPackage(API)))
                .filteredOn(LayoutTest::visible)
                .isNotEmpty()
                .allSatisfy(type -> assertThat(typesShownBy(type))
                        .as(type.getName())
                        .allMatch(shown -> shown.isPrimitive()
                                || shown.getPackageName().startsWith("java.")
                                || (shown.getPackageName().equals(API) && visible(shown))));
    }

    /** The API may repeat a nested name among its own types, which are read with their owner: Poller.Factory. */
    @Test
    void noClassNameIsUsedTwice() {
        Map<String, List<JavaClass>> byName = PRODUCT.stream()
                .filter(type ->
                        !type.isAnonymousClass() && !type.getSimpleName().equals("package-info"))
                .collect(Collectors.groupingBy(JavaClass::getSimpleName));

        assertThat(byName.values())
                .filteredOn(namesakes -> namesakes.size() > 1)
                .allSatisfy(namesakes -> assertThat(namesakes)
                        .allMatch(type ->
                                type.isNestedClass() && type.getPackageName().equals(API)));
    }

    @Test
    void internalCodeUsesOnlyThePluginHalfOfTheApi() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + "..")
                .should()
                .dependOnClassesThat(resideInAPackage(API)
                        .and(not(belongToAnyOf(
                                Message.class,
                                Outcome.class,
                                Plugin.class,
                                Poller.class,
                                Processor.class,
                                Transformer.class))))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "config,",
        "poller,",
        "transformer,",
        "memory,",
        "queue, config",
        "job, queue",
        "sharing,",
        "engine, job memory poller queue sharing",
        "trace, config job queue",
        "processor, config tls job queue trace",
        "store, config memory queue sharing",
        "tls, config",
        "broker.forge,",
        "broker.selfhosted, config tls queue broker.forge",
        "broker.sqs, config queue",
        "broker.pubsub, config queue",
        "broker.redis, config queue broker.selfhosted broker.forge",
        "broker.rabbitmq, config tls queue broker.selfhosted",
        "broker.nats, config queue broker.selfhosted",
        "broker.builtin, config queue store",
        "deadletter, config memory queue",
        "schedule, config queue store",
        "replica, engine queue store",
        "server, config deadletter job memory queue store engine trace replica schedule broker.builtin",
    })
    void aPackageImportsOnlyThese(String name, String imports) {
        noClasses()
                .that()
                .resideInAnyPackage(internal(name))
                .should()
                .dependOnClassesThat(resideInAPackage(INTERNAL + "..")
                        .and(not(resideInAnyPackage(internal(imports == null ? name : name + " " + imports)))))
                .check(PRODUCT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"intake", "ledger", "admission"})
    void thePartsOfTheSchedulerDoNotKnowEachOther(String part) {
        noClasses()
                .that()
                .resideInAnyPackage(internal("engine." + part))
                .should()
                .dependOnClassesThat(resideInAnyPackage(internal("engine"))
                        .and(not(resideInAnyPackage(internal("engine.step engine." + part)))))
                .check(PRODUCT);
    }

    @Test
    void internalPackagesFormNoCycle() {
        SlicesRuleDefinition.slices()
                .matching(INTERNAL + ".(**)")
                .should()
                .beFreeOfCycles()
                .check(PRODUCT);
    }

    /** Picocli and Logback are absent from an embedding program, and the others must load only on demand. */
    @ParameterizedTest
    @CsvSource({
        "software.amazon, broker.sqs processor.auth",
        "com.nimbusds, processor.auth",
        "com.cronutils, schedule",
        "org.apache.hc, broker.sqs processor.transport",
        "com.google.cloud, broker.pubsub",
        "com.google.pubsub, broker.pubsub",
        "io.grpc, broker.pubsub",
        "redis.clients, broker.redis",
        "com.rabbitmq, broker.rabbitmq",
        "io.nats, broker.nats",
        "nl.altindag, tls",
        "org.bouncycastle, tls",
        "org.conscrypt, tls",
        "java.sql, store",
        "io.javalin, server daemon",
        "io.micrometer, server.metrics",
        "io.opentelemetry, trace",
        "com.fasterxml.jackson.dataformat.yaml, config",
        "picocli, cli",
        "ch.qos.logback, cli",
    })
    void aLibraryStaysInItsPackages(String library, String names) {
        noClasses()
                .that()
                .resideOutsideOfPackages(internal(names))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(PRODUCT);
    }

    @Test
    void theSchedulerHasNoThreadsClockOrIo() {
        noClasses()
                .that()
                .resideInAnyPackage(internal("engine sharing"))
                .and()
                .resideOutsideOfPackage(INTERNAL + ".engine.runtime")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.util.concurrent.locks", "java.io", "java.net..", "java.nio..", "org.slf4j")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Executor.class, Executors.class, Clock.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callMethod(Instant.class, "now")
                .check(PRODUCT);
    }

    private static String[] internal(String names) {
        return Stream.of(names.split(" "))
                .map(name -> INTERNAL + "." + name + "..")
                .toArray(String[]::new);
    }

    private static Stream<JavaClass> typesShownBy(JavaClass type) {
        Stream<JavaType> supertypes = Stream.concat(type.getSuperclass().stream(), type.getInterfaces().stream());
        Stream<JavaClass> inMembers = type.getMembers().stream()
                .filter(LayoutTest::visible)
                .flatMap(member -> member.getAllInvolvedRawTypes().stream());
        return Stream.concat(supertypes.flatMap(supertype -> supertype.getAllInvolvedRawTypes().stream()), inMembers);
    }

    private static boolean visible(HasModifiers declaration) {
        return declaration.getModifiers().contains(JavaModifier.PUBLIC)
                || declaration.getModifiers().contains(JavaModifier.PROTECTED);
    }
}
