package io.github.prioritypubsub.internal.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.engine.TenantPolicy;
import io.github.prioritypubsub.internal.poller.DeadlinePoller;
import io.github.prioritypubsub.internal.queue.Clients;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys for tenants, deadlines and preemption. Configs are written with single quotes here. */
class SchedulingConfigTest {
    /** Has the name of a built-in poller that is younger than it. */
    public static final class OwnDeadline implements Poller.Factory, Poller {
        @Override
        public String name() {
            return "Deadline";
        }

        @Override
        public Poller create(Map<String, Object> config) {
            return this;
        }

        @Override
        public List<Queue> rank(List<Queue> queues) {
            return queues;
        }
    }

    @Test
    void everyKeyReachesTheEngine() {
        Config config = parse("deadline", """
                {'name': 'a', 'start_within': '1s', 'tenants': {'key': 'account', 'max_concurrency': 2,
                  'rate_limit': 0.5, 'weights': {'Big_One': 3}, 'overflow': 'later'}},
                {'name': 'b', 'label': 'later', 'preemptible': true, 'tenants': {}}""");

        assertThat(config.queues())
                .map(queue -> queue.policy().tenants())
                .containsExactly(
                        new TenantPolicy("account", 2, 0.5, Map.of("Big_One", 3.0), "later"),
                        new TenantPolicy(null, Integer.MAX_VALUE, Double.POSITIVE_INFINITY, Map.of(), null));
        assertThat(config.queues()).map(queue -> queue.policy().preemptible()).containsExactly(false, true);
        try (Clients clients = new Clients()) {
            assertThat(config.poller().choice().create(clients)).isInstanceOf(DeadlinePoller.class);
            assertThat(config.wire(clients))
                    .map(pipeline -> pipeline.overflow() != null)
                    .containsExactly(true, false);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'name': 'a', 'tenants': {'overflow': 'b'}}, {'type': 'builtin', 'name': 'b'}",
                "{'name': 'a.fifo', 'tenants': {'key': 'k'}}",
                "{REDIS, 'name': 'a', 'tenants': {'key': 'k', 'overflow': 'b'}}, {REDIS, 'name': 'b'}",
                "{'name': 'a', 'preemptible': false}"
            })
    void aCombinationThatWorksIsAccepted(String queues) {
        assertThat(parse("weighted", queues).queues()).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            weighted | {'name': 'a'}, {'name': 'b', 'preemptible': true} | [1].preemptible: | set poller.type to
            simple | {'name': 'a', 'preemptible': true}, {'name': 'b'} | [0].preemptible: | move it below
            deadline | {'name': 'a', 'start_within': 1, 'weight': 2} | [0].weight: | the deadline poller
            deadline | {'name': 'a'}, {'name': 'b'} | poller.type: | add start_within
            simple | {'type': 'builtin', 'name': 'a', 'tenants': {}} | [0].tenants: | name the attribute
            simple | {'name': 'a.fifo', 'tenants': {}} | [0].tenants: | name the attribute
            simple | {REDIS, 'name': 'a', 'tenants': {'kye': 'k'}} | [0].tenants: | unknown key
            simple | {'name': 'a', 'tenants': {'weights': {'x': 0}}} | [0].tenants.weights.x: | expected a number
            simple | {'name': 'a', 'tenants': {'overflow': 'b'}} | [0].tenants.overflow: | add that queue
            simple | {'name': 'a', 'tenants': {'overflow': 'a'}} | [0].tenants.overflow: | no queue below
            simple | {'name': 'b'}, {'name': 'a', 'tenants': {'overflow': 'b'}} | [1].tenants.overflow: | no queue below
            simple | {'name': 'a', 'dead_letter': 'b', 'tenants': {'overflow': 'b'}}, {'name': 'b'} | [0].tenants.overflow: | a queue of its own
            simple | {'name': 'a', 'tenants': {'overflow': 'b.fifo'}}, {'name': 'b.fifo'} | [0].tenants.overflow: | name a standard SQS queue
            simple | {'name': 'a.fifo', 'tenants': {'key': 'k', 'overflow': 'b'}}, {'name': 'b'} | [0].tenants.overflow: | never moved
            simple | {REDIS, 'name': 'a', 'tenants': {'key': 'k', 'overflow': 'b'}}, {'name': 'b'} | [0].tenants.overflow: | name a redis queue
            simple | {REDIS, 'name': 'a', 'tenants': {'key': 'k', 'overflow': 'b'}}, {REDIS, 'name': 'b', 'body_field': 'k'} | [0].tenants.overflow: | body_field
            simple | {REDIS, 'name': 'a', 'format': 'forge', 'tenants': {'key': 'k', 'overflow': 'b'}}, {REDIS, 'name': 'b'} | [0].tenants.overflow: | forge
            simple | {'type': 'builtin', 'name': 'a', 'tenants': {'key': 'k', 'overflow': 'b'}}, {'name': 'b'} | [0].tenants.overflow: | remove this key
            simple | {TOPIC, 'subscription_id': 'projects/p/subscriptions/one', 'tenants': {'key': 'k', 'overflow': 'two'}}, {TOPIC, 'subscription_id': 'projects/p/subscriptions/two'} | [0].tenants.overflow: | a topic of its own
            """)
    void aCombinationThatCannotWorkSaysWhatToDo(String poller, String queues, String key, String advice) {
        assertThatThrownBy(() -> parse(poller, queues))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(key, advice);
    }

    @Test
    void aPluginNamedDeadlineKeepsItsName(@TempDir Path classPath) throws IOException {
        Files.writeString(
                Files.createDirectories(classPath.resolve("META-INF/services")).resolve(Poller.Factory.class.getName()),
                OwnDeadline.class.getName());
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader =
                        new URLClassLoader(new URL[] {classPath.toUri().toURL()}, usual);
                Clients clients = new Clients()) {
            Thread.currentThread().setContextClassLoader(loader);
            assertThat(parse("deadline", "{'name': 'a', 'weight': 2}")
                            .poller()
                            .choice()
                            .create(clients))
                    .isInstanceOf(OwnDeadline.class);
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    private static Config parse(String poller, String queues) {
        String json = """
                {'poller': {'type': '%s'}, 'queues': {'type': 'aws_sqs', 'config': [%s]}, 'store': {'url': 'memory:'},
                 'processor': {'config': {'subscriber_url': 'http://localhost:1/'}}}""".formatted(poller, queues)
                .replace("REDIS", "'type': 'redis', 'url': 'redis://localhost'")
                .replace("TOPIC", "'type': 'gcp_pubsub', 'topic_id': 'projects/p/topics/jobs'");
        return Config.parse(json.replace('\'', '"'), Map.of("AWS_REGION", "us-east-1"));
    }
}
