package io.github.prioritypubsub.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.config.Spelling;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.testing.Json;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the reference and the schema to the code, which lists a section's keys and words when it refuses one. */
class ConfigReferenceTest {
    private static final JsonNode SCHEMA = Json.parse(Manual.read(Path.of("docs/config.schema.json")));
    private static final List<KeyRow> ROWS = Manual.files(".*\\.md").stream()
            .flatMap(ConfigReferenceTest::keyRows)
            .toList();

    /** The sections that have a page of their own. Any other is a heading of configuration.md. */
    private static final Map<String, String> OWN_PAGES = Map.of(
            "aws_sqs", "sqs.md",
            "gcp_pubsub", "pubsub.md",
            "redis", "brokers.md",
            "rabbitmq", "brokers.md",
            "nats", "brokers.md",
            "builtin", "store.md",
            "store", "store.md");

    /** These are read only beside a plug-in's name. */
    private static final Set<String> PLUGIN_SECTIONS = Set.of("poller", "transformer");

    private static final Map<String, String> BROKERS = Map.of(
            "aws_sqs", "'name': 'NAME'",
            "gcp_pubsub", "'subscription_id': 'projects/shop/subscriptions/NAME'",
            "redis", "'name': 'NAME', 'url': 'redis://localhost'",
            "rabbitmq", "'name': 'NAME', 'url': 'amqp://localhost'",
            "nats", "'name': 'NAME', 'url': 'nats://localhost'",
            "builtin", "'name': 'NAME'");

    private static final Map<String, String> AUTH_TYPES = Map.of(
            "oauth2", "'token_url': 'http://localhost/', 'client_id': 'a', 'client_secret': 'b'",
            "gcp_oidc", "'audience': 'a'",
            "aws_sigv4", "'service': 'a', 'region': 'b'");

    /** A key in the first column of a table that is headed "Key". */
    record KeyRow(String page, String heading, String key) {
        boolean isIn(String section) {
            return OWN_PAGES.containsKey(section)
                    ? page.equals(OWN_PAGES.get(section))
                    : page.equals("configuration.md") && heading.equals(section);
        }
    }

    /**
     * One object of a config.
     *
     * @param definition its name in the schema; empty for the top level
     * @param sections the parts of the manual that define its keys
     */
    record Place(String definition, String pointer, String broker, List<String> sections, String authType) {
        Place(String definition, String pointer, String broker, List<String> sections) {
            this(definition, pointer, broker, sections, "gcp_oidc");
        }

        Stream<KeyRow> rowsOf(String key) {
            return ROWS.stream()
                    .filter(row -> row.key().equals(key) && sections.stream().anyMatch(row::isIn));
        }

        ObjectNode config() {
            String entry = "'type': '" + broker + "', " + BROKERS.get(broker);
            return (ObjectNode) Json.parse("""
                    {'poller': {'type': 'weighted', 'concurrency': 10000}, 'transformer': {}, 'retry': {}, 'store': {},
                     'limits': {'mail': {'rate_limit': 1}},
                     'schedules': [{'name': 'nightly', 'cron': '@every 24h', 'queue': 'jobs'}],
                     'server': {'listen': ':0'}, 'processor': {'config': {
                       'subscriber_url': 'http://localhost/', 'tls': {}, 'auth': {'type': '%s', %s}}},
                     'queues': {'config': [{%s, 'dead_letter': {%s}, 'tenants': {'key': 'k'}}]}}
                    """.formatted(
                            authType,
                            AUTH_TYPES.get(authType),
                            entry.replace("NAME", "jobs"),
                            entry.replace("NAME", "dead"))
                    .replace('\'', '"'));
        }

        /** The error for a config that has this value here, or empty text. */
        String fault(String key, Object value) {
            ObjectNode config = config();
            if (key.equals("poll_concurrency")) {
                config.remove("poller");
            }
            config.withObject(pointer).set(key, Json.MAPPER.valueToTree(value));
            try {
                Config.parse(config.toString(), Map.of());
                return "";
            } catch (ConfigException e) {
                return e.getMessage();
            }
        }

        List<String> keys() {
            List<String> keys = new ArrayList<>(expected(fault("no_such_key", 1)));
            assertThat(keys).isNotEmpty();
            if (PLUGIN_SECTIONS.contains(definition)) {
                keys.add("config");
            }
            return keys;
        }

        JsonNode schemaOf(String key) {
            JsonNode schema = properties(definition).path(key);
            return schema.has("$ref") ? SCHEMA.at(schema.get("$ref").asText().substring(1)) : schema;
        }
    }

    static Stream<Place> places() {
        Stream<Place> sections = Stream.of("poller", "queues", "processor", "transformer", "retry", "store", "server")
                .map(name -> new Place(name, "/" + name, "builtin", List.of(name)));
        Stream<Place> queues = BROKERS.keySet().stream().sorted().flatMap(broker -> {
            List<String> ofQueue = List.of("Any queue", broker);
            return Stream.of(
                    new Place("queue", "/queues/config/0", broker, ofQueue),
                    new Place("address", "/queues/config/0/dead_letter", broker, ofQueue));
        });
        Stream<Place> others = Stream.of(
                new Place("", "", "builtin", List.of("Top level")),
                new Place("limit", "/limits/mail", "builtin", List.of("limits")),
                new Place("tenants", "/queues/config/0/tenants", "builtin", List.of("tenants")),
                new Place("schedule", "/schedules/0", "builtin", List.of("schedules")),
                new Place("http", "/processor/config", "builtin", List.of("processor.config")),
                new Place("tls", "/processor/config/tls", "builtin", List.of("processor.config.tls")),
                new Place("async", "/processor/config/async", "builtin", List.of("processor.config.async")),
                new Place("batch", "/processor/config/batch", "builtin", List.of("processor.config.batch")));
        Stream<Place> auths = AUTH_TYPES.keySet().stream()
                .sorted()
                .map(type ->
                        new Place("auth", "/processor/config/auth", "builtin", List.of("processor.config.auth"), type));
        return Stream.of(sections, queues, others, auths).flatMap(places -> places);
    }

    @ParameterizedTest
    @MethodSource("places")
    void theManualDefinesEachKeyOnce(Place place) {
        for (String key : place.keys()) {
            assertThat(place.rowsOf(key))
                    .as("rows for %s in %s", key, place.sections())
                    .hasSize(1);
        }
    }

    @Test
    void theManualDefinesNoKeyAnywhereElse() {
        assertThat(ROWS)
                .isSubsetOf(places().flatMap(place -> place.keys().stream().flatMap(place::rowsOf))
                        .toList());
    }

    @Test
    void theSchemaHasExactlyTheKeysThatAreRead() {
        Map<String, Set<String>> read = places().collect(Collectors.groupingBy(
                Place::definition, Collectors.flatMapping(place -> place.keys().stream(), Collectors.toSet())));
        Map<String, Set<String>> described = Stream.concat(
                        Stream.of(""),
                        SCHEMA.get("definitions").propertyStream().map(Map.Entry::getKey))
                .filter(name -> properties(name).isObject())
                .collect(Collectors.toMap(
                        name -> name,
                        name -> properties(name)
                                .propertyStream()
                                .map(Map.Entry::getKey)
                                .collect(Collectors.toSet())));

        assertThat(described).containsExactlyInAnyOrderEntriesOf(read);
    }

    @Test
    void theSchemaRequiresTheKeysThatEachBrokerNeeds() {
        BROKERS.keySet().forEach(broker -> {
            Place place = new Place("queue", "/queues/config/0", broker, List.of());
            List<String> needed = place.keys().stream()
                    .filter(key -> !key.equals("type") && place.fault(key, null).contains("\"" + key + "\" is missing"))
                    .toList();

            assertThat(requiredOf(broker, "keysOfBroker", "/then/required")).hasSameElementsAs(needed);
            assertThat(requiredOf(broker, "queues", "/then/properties/config/items/then/required"))
                    .hasSameElementsAs(needed);
        });
    }

    private static Stream<String> requiredOf(String broker, String definition, String pointer) {
        return SCHEMA.at("/definitions/" + definition + "/allOf")
                .valueStream()
                .filter(rule -> rule.at("/if/properties/type/enum")
                        .valueStream()
                        .anyMatch(type -> type.asText().equals(broker)))
                .flatMap(rule -> rule.at(pointer).valueStream())
                .map(JsonNode::asText);
    }

    @Test
    void everyBrokerIsProbed() {
        assertThat(SCHEMA.at("/definitions/address/properties/type/anyOf/0/enum")
                        .valueStream()
                        .map(JsonNode::asText))
                .map(Spelling::fold)
                .hasSameElementsAs(BROKERS.keySet().stream().map(Spelling::fold).toList());
    }

    @ParameterizedTest
    @MethodSource("places")
    void theSchemaHasTheWordsThatAreAccepted(Place place) {
        for (String key : place.keys()) {
            String fault = place.fault(key, "no such word");
            if (fault.contains("unknown value")) {
                assertThat(place.schemaOf(key).at("/anyOf/0/enum").valueStream().map(JsonNode::asText))
                        .as(key)
                        .containsExactlyElementsOf(expected(fault));
            }
        }
    }

    @ParameterizedTest
    @MethodSource("places")
    void theSchemaHasTheRangesThatAreAccepted(Place place) {
        for (String key : place.keys()) {
            JsonNode schema = place.schemaOf(key);
            BigDecimal step = new BigDecimal(schema.at("/type/0").asText().equals("integer") ? "1" : "0.0001");
            Map.of("minimum", step.negate(), "maximum", step).forEach((bound, beyond) -> {
                if (schema.has(bound)) {
                    BigDecimal limit = schema.get(bound).decimalValue();
                    assertThat(place.fault(key, limit)).isEmpty();
                    assertThat(place.fault(key, limit.add(beyond))).contains(key, "expected");
                }
            });
            if (schema.has("default")) {
                assertThat(place.fault(key, schema.get("default"))).isEmpty();
            }
        }
    }

    private static JsonNode properties(String definition) {
        return SCHEMA.at((definition.isEmpty() ? "" : "/definitions/" + definition) + "/properties");
    }

    private static List<String> expected(String fault) {
        return Manual.find("[Ee]xpected one of: (.*)", fault).stream()
                .flatMap(list -> Stream.of(list.split(", ")))
                .toList();
    }

    private static Stream<KeyRow> keyRows(Path page) {
        return Stream.of(Manual.read(page).split("\n#+ ")).flatMap(part -> {
            String heading = part.lines().findFirst().orElseThrow().replace("`", "");
            return Manual.find("(?m)^\\| Key \\|.*((?:\n\\|.*)+)", part).stream()
                    .flatMap(table -> Manual.find("(?m)^\\| ([^|]*)", table).stream())
                    .flatMap(cell -> Manual.find("`([^`]+)`", cell).stream())
                    .map(key -> new KeyRow(page.getFileName().toString(), heading, key));
        });
    }
}
