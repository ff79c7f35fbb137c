package io.github.prioritypubsub.internal.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.api.Processor;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget;
import io.github.prioritypubsub.internal.engine.EngineSettings;
import io.github.prioritypubsub.internal.engine.Pipeline;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.engine.RetryPolicy;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.job.Subscriber;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.testing.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Configs are written with single quotes here, for legibility. */
class ConfigTest {
    private static final String PROCESSOR = "'processor': {'config': {'subscriber_url': 'http://localhost:1/jobs'}}";
    private static final String FULL = """
            {'poller': {'type': 'weighted', 'concurrency': 8, 'prefetch': 0, 'drain_timeout': '1m'},
             'store': {'url': 'postgres://ann:hunter2@localhost/jobs'},
             'queues': {'type': 'aws_sqs', 'config': [
               {'name': 'a', 'label': 'top', 'weight': 2.5, 'max_wait': '250ms', 'max_concurrency': 4,
                'rate_limit': 10, 'reserved': 1, 'on_error': 'block', 'dead_letter': 'dead',
                'retry': {'max_attempts': 3}, 'transformer': {'type': ''},
                'processor': {'config': {'timeout': 5}}},
               {'type': 'gcp_pubsub', 'subscription_id': 'projects/p/subscriptions/sub',
                'dead_letter': {'type': 'builtin', 'name': 'kept'}}]},
             'processor': {'type': 'http', 'config': {'subscriber_url': 'http://ann:hunter2@localhost:1/jobs?k=hunter2',
               'fatal_codes': [410], 'headers': {'Authorization': 'hunter2'}}},
             'transformer': {'type': 'sns'},
             'retry': {'initial_delay': 2, 'multiplier': 3, 'max_delay': '1h'}}
            """;

    @Test
    void everyKeyReachesItsRecord() {
        Config config = parse(FULL);
        QueueConfig top = config.queues().get(0);
        assertThat(config.poller().engine()).isEqualTo(new EngineSettings(8, 0, Duration.ofMinutes(1)));
        assertThat(top.policy())
                .isEqualTo(new QueuePolicy(
                        new QueuePolicy.Precedence(2.5, Duration.ofMillis(250), null),
                        new Caps(4, 10, 1, List.of()),
                        true,
                        false,
                        false,
                        null));
        assertThat(config.addresses().keySet()).containsExactly("top", "sub", "dead", "kept");
        assertThat(config.addresses().values())
                .map(QueueAddress::type)
                .containsExactly("aws_sqs", "gcp_pubsub", "aws_sqs", "builtin");
    }

    @Test
    void absentKeysTakeTheirDefaults() {
        Config config = parse(config("{'name': 'a'}", ""));
        assertThat(config.poller().type()).isEqualTo("simple");
        assertThat(config.poller().engine())
                .isEqualTo(new EngineSettings(1, EngineSettings.AUTOMATIC, Duration.ofSeconds(25)));
        assertThat(config.queues().get(0).policy()).isEqualTo(QueuePolicy.DEFAULT);
        assertThat(config.queues().get(0).delivery().retry()).isEqualTo(RetryPolicy.DEFAULT);
    }

    @Test
    void aQueueOverridesTheTopLevelSectionsKeyByKey() throws Exception {
        Config config = parse(FULL);
        Message envelope =
                Message.builder("1", "{\"Message\": \"inner\"}".getBytes(UTF_8)).build();
        try (Clients clients = new Clients()) {
            List<Pipeline> pipelines = config.wire(clients);
            assertThat(pipelines.get(0).retry())
                    .isEqualTo(new RetryPolicy(Duration.ofSeconds(2), 3, Duration.ofHours(1), 3));
            assertThat(pipelines.get(1).retry().maxAttempts()).isEqualTo(RetryPolicy.UNLIMITED);
            assertThat(pipelines.get(0).transformer().transform(envelope).text())
                    .isEqualTo(envelope.text());
            assertThat(pipelines.get(1).transformer().transform(envelope).text())
                    .isEqualTo("inner");
        }
        JsonNode effective = Json.MAPPER.valueToTree(config.effective());
        assertThat(effective.at("/queues/config/0/processor/config/timeout").asText())
                .isEqualTo("5s");
        assertThat(effective.at("/queues/config/0/processor/config/fatal_codes"))
                .hasToString("[410]");
        assertThat(effective.at("/processor/config/timeout").asText()).isEqualTo("2m");
    }

    @Test
    void theEffectiveSettingsHoldNoSecret() {
        assertThat(Json.write(parse(FULL).effective()))
                .contains("Authorization")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'poll_concurrency': 4, 'queues': {'type': 'awssqs'",
                "'poll_concurrency': 4, 'poller': {'type': 'simple'}, 'queues': {'type': 'aws_sqs'",
                "'poller': {'type': 'simple', 'concurrency': '4'}, 'transformer': {'type': ''}, 'queues': {'type': 'aws_sqs'",
                "'Poller': {'Type': 'Simple', 'CONCURRENCY': 4}, 'transformer': null, 'Queues': {'type': 'AWS_SQS'"
            })
    void theGoProgramsSpellingsMeanTheSame(String start) {
        Config config =
                parse("{" + start + ", 'config': [{'name': 'a', 'visibility_timeout': 0}]}, " + PROCESSOR + "}");
        assertThat(config.poller().engine().concurrency()).isEqualTo(4);
        assertThat(config.queues().get(0).address().type()).isEqualTo("aws_sqs");
    }

    @Test
    void distinctQueuesThatShareANameGetDistinctLabels() {
        Config config = parse(config(
                "{'name': 'a'}, {'name': 'a', 'region': 'eu-west-1'}, {'name': 'a-2'}, {'name': 'a', 'type': 'builtin'}",
                ""));
        assertThat(config.queues()).map(QueueConfig::label).containsExactly("a", "a-3", "a-2", "a-4");
    }

    @Test
    void aTargetKnowsWhetherItIsShared() {
        Config config = parse(config(
                "{'name': 'a', 'dead_letter': 'x'}, {'name': 'b', 'dead_letter': {'name': 'x'}},"
                        + " {'name': 'c', 'dead_letter': 'y'}, {'name': 'd', 'dead_letter': 'a'}",
                ""));
        assertThat(config.queues())
                .map(queue -> queue.deadLetter().orElseThrow().sharedWith() != DeadLetterTarget.SharedWith.NONE)
                .containsExactly(true, true, false, true);
    }

    @Test
    void aTargetThatIsListedTooKeepsItsEntrysSettings() {
        List<QueueConfig> queues = parse(config(
                        "{'type': 'redis', 'url': 'redis://127.0.0.1', 'name': 'a', 'dead_letter': 'b'},"
                                + " {'type': 'redis', 'url': 'redis://127.0.0.1', 'name': 'b', 'body_field': 'job',"
                                + " 'dead_letter': {'type': 'builtin', 'name': 'c'}}, {'type': 'builtin', 'name': 'c', 'retain': true}",
                        ""))
                .queues();
        for (int i = 0; i < 2; i++) {
            assertThat(queues.get(i).deadLetter().orElseThrow().address())
                    .isSameAs(queues.get(i + 1).address());
        }
    }

    @Test
    void equalSettingsShareAProcessorAndOneServerIsOneSubscriber() {
        Config config = parse(config("""
                {'name': 'a'}, {'name': 'b', 'processor': {'config': {'method': 'post'}}},
                {'name': 'c', 'processor': {'config': {'subscriber_url': 'http://localhost:1/other'}}},
                {'name': 'd', 'processor': {'config': {'subscriber_url': 'http://localhost:2/jobs'}}},
                {'name': 'e', 'processor': {'config': {'health_url': 'http://localhost:1/ready'}}}
                """, ""));
        try (Clients clients = new Clients()) {
            List<Subscriber> all =
                    config.wire(clients).stream().map(Pipeline::subscriber).toList();
            assertThat(all.get(0).runner())
                    .isSameAs(all.get(1).runner())
                    .isNotSameAs(all.get(2).runner());
            assertThat(all)
                    .map(subscriber -> subscriber.name().equals("http://localhost:1"))
                    .containsExactly(true, true, true, false, false);
        }
    }

    @Test
    void aProcessorIsNeededOnlyToRunAndMayBeALambda() {
        Config config =
                parse("{'queues': {'type': 'builtin', 'config': [{'name': 'a', 'retry': {'max_attempts': 2}}]}}");
        Processor lambda = message -> Outcome.done();
        try (Clients clients = new Clients()) {
            assertThatThrownBy(() -> config.wire(clients)).hasMessageContaining("\"processor\" is missing");
            Pipeline pipeline = config.withProcessor(lambda).wire(clients).get(0);
            assertThat(pipeline.subscriber().sharing().health()).isSameAs(lambda);
            assertThat(pipeline.deadLetters()).isNotNull();
        }
    }

    @ParameterizedTest
    @CsvSource({"initial_delay, 10m, PT10M, PT10M", "max_delay, 100ms, PT0.1S, PT0.1S", "initial_delay, 0, PT0S, PT5M"})
    void aRetryDelayThatIsLeftOutGivesWay(String key, String value, Duration initial, Duration max) {
        Config config = parse(config("{'name': 'a'}", "'retry': {'" + key + "': '" + value + "'}"));
        assertThat(config.queues().get(0).delivery().retry())
                .isEqualTo(new RetryPolicy(initial, 2, max, RetryPolicy.UNLIMITED));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
                    {'name': 'a'} | 'poler': {} | unknown key 'poler'; did you mean 'poller'?
                    {'name': 'a'} | 'poller': {'concurency': 2} | poller: unknown key 'concurency'; did you mean 'concurrency'?
                    {'name': 'a'} | 'poller': {'type': 'wieghted'} | poller.type: unknown value 'wieghted'; did you mean 'weighted'?
                    {'name': 'a'} | 'poller': {'concurrency': 0} | poller.concurrency: expected a whole number from 1
                    {'name': 'a'} | 'poller': {'concurrency': 2}, 'poll_concurrency': 3 | poller.concurrency: contradicts
                    {'name': 'a'} | 'poller': 'simple' | poller: expected an object
                    {'name': 'a'} | 'poller': {}, 'Poller': {} | 'poller' and 'Poller' are the same key
                    {'name': 'a'} | 'transformer': {'type': 'dapr'} | transformer.type: unknown value
                    {'name': 'a'} | 'retry': {'max_attempts': 3} | queues.config[0]: retry.max_attempts needs a 'dead_letter'
                    {'name': 'a'} | 'retry': {'initial_delay': 9, 'max_delay': 8} | retry.max_delay: is shorter
                    {'name': 'a'} | 'retry': {'multiplier': 0.5} | retry.multiplier: expected a number from 1
                    {'name': 'a', 'retry': {}} | 'retry': {'max_dely': 1} | retry: unknown key 'max_dely'
                    {'name': 'a', 'retry': {'max_delay': 1}} | 'retry': {'multiplier': 'x'} | retry.multiplier: expected
                    {'name': 'a', 'dead_leter': 'x'} | 'retry': {'max_attempts': 3} | queues.config[0]: unknown key 'dead_leter'
                    `` | | queues.config: expected from 1 to 1000 queues
                    {'nmae': 'a'} | | queues.config[0]: the key 'name' is missing; is 'nmae' a misspelling
                    {'name': 'a', 'type': 'aws_sq'} | | queues.config[0].type: unknown value 'aws_sq'; did you mean 'aws_sqs'?
                    {'name': 'a'}, {'name': 'a', 'label': 'b'} | | queues.config[1]: is the same queue as queues.config[0]
                    {'name': 'a', 'label': 'x'}, {'name': 'b', 'label': 'x'} | | queues.config[1]: another queue has the label
                    {'name': 'a', 'label': 'x\\ny'} | | queues.config[0].label: expected at most
                    {'name': 'a', 'dead_letter': 'a'} | | queues.config[0].dead_letter: is the queue itself
                    {'name': 'a', 'dead_letter': {'name': 'a'}} | | queues.config[0].dead_letter: is the queue itself
                    {'name': 'a', 'dead_letter': 'no good'} | | queues.config[0].dead_letter:
                    {'name': 'a', 'dead_letter': 'b'}, {'name': 'b', 'dead_letter': 'a'} | | queues.config[0]: its dead_letter leads back
                    {'name': 'a', 'weight': 3} | | queues.config[0].weight: the simple poller has no weights
                    {'name': 'a', 'rate_limit': 0} | | queues.config[0].rate_limit: expected a number from 0.001
                    {'name': 'a', 'reserved': 2, 'max_concurrency': 1} | 'poll_concurrency': 4 | queues.config[0].reserved: is more than
                    {'name': 'a', 'reserved': 5} | 'poll_concurrency': 4 | queues.config[0]: reserved slots add up to 5
                    {'name': 'a', 'reserved': 4}, {'name': 'b'} | 'poll_concurrency': 4 | queues.config[1]: could never run
                    {'name': 'a', 'processor': {'config': {'timeot': 1}}} | | queues.config[0].processor.config: unknown key 'timeot'
                    """)
    void aFaultNamesItsKeyAndWhatToDo(String queues, String more, String message) {
        assertThatThrownBy(() -> parse(config(queues, Objects.toString(more, ""))))
                .isInstanceOf(ConfigException.class)
                .hasMessageStartingWith(message.replace('\'', '"'));
    }

    @Property(seed = "1", tries = 400)
    void aDamagedConfigIsReadOrRefusedButNeverCrashes(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> values =
                List.of("null", "true", "-1", "0", "1e999", "''", "' '", "'${'", "[]", "[null]", "{}", "'?@:/'");
        List<MatchResult> scalars = Pattern.compile("(?<=': )('[^']*'|[\\d.]+|\\{[^{}]*})")
                .matcher(FULL)
                .results()
                .toList();
        MatchResult scalar = scalars.get(random.nextInt(scalars.size()));
        int cut = random.nextInt(FULL.length());
        String damaged = random.nextInt(4) == 0
                ? FULL.substring(0, cut) + FULL.substring(cut + 1)
                : FULL.substring(0, scalar.start())
                        + values.get(random.nextInt(values.size()))
                        + FULL.substring(scalar.end());
        try {
            assertThat(parse(damaged).queues()).isNotEmpty();
        } catch (ConfigException e) {
            assertThat(e.getMessage()).doesNotContain("hunter2", "Exception");
        }
    }

    private static String config(String queues, String more) {
        return "{'queues': {'type': 'aws_sqs', 'config': [" + queues + "]}, " + PROCESSOR + ", " + more + "}";
    }

    private static Config parse(String singleQuoted) {
        return Config.parse(singleQuoted.replace('\'', '"'), Map.of("AWS_REGION", "us-east-1"));
    }
}
