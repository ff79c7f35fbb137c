package io.github.prioritypubsub.internal.broker.nats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.internal.broker.selfhosted.ClientCertificates;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.testing.Json;
import io.github.prioritypubsub.testing.Product;
import io.github.prioritypubsub.testing.TestQueue;
import io.nats.client.NKey;
import io.nats.client.support.JwtUtils;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logins and limits that need a server set up for them. */
@Tag("slow")
class NatsServerSettingsIT {
    @TempDir
    Path directory;

    @Test
    void aClientCertificateIsSent() throws Exception {
        try (NatsTestBroker server = NatsTestBroker.start(NatsTestBroker.LOGIN + """
                jetstream { store_dir: $STORE }
                tls { cert_file: $CERT, key_file: $KEY, ca_file: $CA, verify: true, timeout: 30 }
                """)) {
            TestQueue queue = server.overTls(server.absentQueue("mutual", Map.of()));
            ClientCertificates.assertDemandedAndRenewable(server, queue, directory);
        }
    }

    @Test
    void aCredentialsFileLogsInAndIsReadAnewAfterARefusal() throws Exception {
        NKey operator = NKey.createOperator(null);
        NKey system = NKey.createAccount(null);
        NKey shop = NKey.createAccount(null);
        String limits = """
                "limits": {"subs": -1, "data": -1, "payload": -1, "conn": -1, "disk_storage": -1, "streams": -1, "consumer": -1}\
                """;
        String settings = """
                jetstream { store_dir: $STORE }
                operator: "%s"
                system_account: "%s"
                resolver: MEMORY
                resolver_preload { %2$s: "%s", %s: "%s" }
                """.formatted(
                        jwt(operator, operator, "\"type\": \"operator\""),
                        id(system),
                        jwt(operator, system, "\"type\": \"account\""),
                        id(shop),
                        jwt(operator, shop, "\"type\": \"account\", " + limits));
        try (NatsTestBroker server = NatsTestBroker.start(settings)) {
            Path file = Files.writeString(directory.resolve("user.creds"), credentials(NKey.createAccount(null)));
            TestQueue queue = server.absentQueue(
                    "creds", Map.of("url", "nats://127.0.0.1:" + server.port(), "credentials_file", file.toString()));
            QueueAdmin admin = queue.address().admin(queue.clients());
            assertThatThrownBy(admin::create).hasMessageContaining("check credentials_file");

            Files.writeString(file, credentials(shop).replace("\n", "\r\n"));

            assertThat(admin.create()).isTrue();
            assertThat(queue.address().sibling("dead").admin(queue.clients()).create())
                    .isTrue();
            queue.publish("signed");
            try (Reader reader = new Reader(queue)) {
                assertThat(reader.take().message().text()).isEqualTo("signed");
            }

            // The runnable jar has only part of the library that signs the login.
            Path config =
                    Product.write(directory, Json.object("queues", Json.object("config", List.of(queue.entry()))));
            Product publish = Product.run(directory, "publish", "--config", config.toString(), queue.name(), "hello");
            assertThat(publish.awaitExit()).as(publish::log).isZero();
        }
    }

    @Test
    void aMessageThatFileStorageWouldLoseIsRefusedAndCheckWarnsOfOtherProducers() {
        try (NatsTestBroker server = NatsTestBroker.startWithMaxPayload(64 << 20)) {
            TestQueue queue = server.newQueue("huge");
            assertThatThrownBy(() -> queue.publish(List.of(Outgoing.of(new byte[32 << 20]))))
                    .hasMessageContaining("the file storage's limit");
            assertThat(queue.stats().ready()).isZero();
            assertThat(queue.address().admin(queue.clients()).inspect().warnings())
                    .anyMatch(warning -> warning.contains("32 MiB or more"));
        }
    }

    @Test
    void aQueueRunsWithinTheServersLimitsAndCheckNamesTheOneThatCanStopIt() {
        try (NatsTestBroker server = NatsTestBroker.start(NatsTestBroker.LOGIN + """
                jetstream { store_dir: $STORE, limits { max_ack_pending: 10000, max_request_batch: 5 } }
                """)) {
            TestQueue queue = server.newQueue("limited");
            queue.fill("m", 12);

            try (Reader reader = new Reader(queue)) {
                assertThat(reader.poll()).hasSize(5);
                reader.take(7);
            }
            assertThat(queue.address().admin(queue.clients()).inspect().warnings())
                    .singleElement()
                    .asString()
                    .contains("10000", "max_ack_pending");
        }
    }

    @Test
    void anAccountWithoutStorageIsFullAndStillDrains() {
        try (NatsTestBroker server =
                NatsTestBroker.start("""
                jetstream { store_dir: $STORE }
                accounts { shop { jetstream { max_file: 10000 }, users: [{user: "%s", password: "%s"}] } }
                """.formatted(NatsTestBroker.USER, NatsTestBroker.PASSWORD))) {
            TestQueue queue = server.newQueue("quota");
            queue.publish("x".repeat(6000));

            assertThatThrownBy(() -> queue.publish("y".repeat(6000)))
                    .isInstanceOfSatisfying(
                            BrokerException.class, e -> assertThat(e.kind()).isEqualTo(BrokerException.Kind.FULL));
            try (Reader reader = new Reader(queue)) {
                reader.ack(reader.take());
            }
        }
    }

    private static String credentials(NKey account) throws Exception {
        NKey user = NKey.createUser(null);
        String jwt = jwt(account, user, "\"type\": \"user\", \"subs\": -1, \"data\": -1, \"payload\": -1");
        return JwtUtils.NATS_USER_JWT_FORMAT.formatted(jwt, new String(user.getSeed()));
    }

    private static String jwt(NKey issuer, NKey subject, String claims) throws Exception {
        String payload = Json.write(Json.object(
                "iat",
                1,
                "iss",
                id(issuer),
                "sub",
                id(subject),
                "nats",
                Json.parse("{\"version\": 2, " + claims + "}")));
        String signed = base64("{\"typ\":\"JWT\",\"alg\":\"ed25519-nkey\"}".getBytes(UTF_8)) + "."
                + base64(payload.getBytes(UTF_8));
        return signed + "." + base64(issuer.sign(signed.getBytes(UTF_8)));
    }

    private static String id(NKey key) throws Exception {
        return new String(key.getPublicKey());
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
