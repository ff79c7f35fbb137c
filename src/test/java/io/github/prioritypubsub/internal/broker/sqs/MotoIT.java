package io.github.prioritypubsub.internal.broker.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.contract.BrokerContract;
import io.github.prioritypubsub.contract.Reader;
import io.github.prioritypubsub.contract.Trait;
import io.github.prioritypubsub.internal.broker.selfhosted.ServerProcess;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.transformer.SnsEnvelope;
import io.github.prioritypubsub.testing.ExtraProgram;
import io.github.prioritypubsub.testing.Ports;
import io.github.prioritypubsub.testing.TestBroker;
import io.github.prioritypubsub.testing.TestQueue;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract on a second stand-in for SQS, which also has SNS and tells a queue's retention. */
@Tag("slow")
class MotoIT extends BrokerContract {
    @TempDir
    private static Path directory;

    private URI endpoint;

    @Override
    protected TestBroker startBroker() {
        Path program = ExtraProgram.fromConda("moto", "moto_server");
        int port = Ports.free();
        ServerProcess moto = new ServerProcess(directory, Map.of(), "env", program, "-H", "127.0.0.1", "-p", port);
        moto.start(port);
        endpoint = URI.create("http://127.0.0.1:" + port);
        return new SqsTestBroker(endpoint, moto::close);
    }

    /** Like SQS itself, and unlike ElasticMQ, it accepts an old receipt. Unlike both, it forgets a key early. Its receives take no lock. */
    @Override
    protected Set<Trait> lacks() {
        return Set.of(Trait.BINARY_BODIES, Trait.FENCED_RECEIPTS, Trait.LASTING_KEYS, Trait.ATOMIC_RECEIVES);
    }

    @Test
    void aNotificationIsUnwrappedWithAllThatItsPublisherGaveAndARawOneIsLeftAlone() throws Exception {
        TestQueue enveloped = queue("enveloped");
        TestQueue raw = queue("raw");
        String topic = sns("CreateTopic", "TopicArn", Map.of("Name", "orders"));
        subscribe(topic, enveloped, false);
        subscribe(topic, raw, true);
        String body = "{\"Message\": \"Your code is 7 🗼\", \"To\": \"a@example.com\"}";
        String id = sns(
                "Publish",
                "MessageId",
                Map.of(
                        "TopicArn",
                        topic,
                        "Subject",
                        "Paid",
                        "Message",
                        body,
                        "MessageAttributes.entry.1.Name",
                        "count",
                        "MessageAttributes.entry.1.Value.DataType",
                        "Number",
                        "MessageAttributes.entry.1.Value.StringValue",
                        "7"));

        for (TestQueue queue : new TestQueue[] {enveloped, raw}) {
            try (Reader reader = new Reader(queue)) {
                Message message = new SnsEnvelope().transform(reader.take().message());
                assertThat(message.text()).isEqualTo(body);
                assertThat(message.attributes()).isEqualTo(Map.of("count", "7"));
                assertThat(message.attributeTypes()).isEqualTo(Map.of("count", "Number"));
                if (queue.equals(enveloped)) {
                    assertThat(message.metadata())
                            .containsAllEntriesOf(Map.of("topic_arn", topic, "subject", "Paid", "message_id", id));
                }
            }
        }
    }

    @Test
    void theDefaultRetentionCanLoseLettersAndThatOfACreatedQueueIsTheLongest() {
        TestQueue usual = queue("retention");
        assertThat(usual.address().admin(usual.clients()).inspect().lossesIfUnread())
                .asString()
                .contains("4 days");

        QueueAdmin made = usual.address().sibling(usual.name() + "-made").admin(usual.clients());
        made.create();
        assertThat(made.inspect().facts()).contains("retention 14 days");
        assertThat(made.inspect().lossesIfUnread()).isEmpty();
    }

    private void subscribe(String topic, TestQueue queue, boolean raw) throws IOException, InterruptedException {
        sns(
                "Subscribe",
                "SubscriptionArn",
                Map.of(
                        "TopicArn",
                        topic,
                        "Protocol",
                        "sqs",
                        "Endpoint",
                        "arn:aws:sqs:us-east-1:123456789012:" + queue.name(),
                        "Attributes.entry.1.key",
                        "RawMessageDelivery",
                        "Attributes.entry.1.value",
                        Boolean.toString(raw)));
    }

    /** Calls SNS, and returns one field of its answer. moto reads the service from the signature, and checks none. */
    private String sns(String action, String field, Map<String, String> parameters)
            throws IOException, InterruptedException {
        Map<String, String> all = new HashMap<>(parameters);
        all.put("Action", action);
        String form = all.entrySet().stream()
                .map(parameter -> parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                .collect(Collectors.joining("&"));
        HttpRequest request = HttpRequest.newBuilder(endpoint)
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/sns/aws4_request")
                .header("Content-Type", "application/x-www-form-urlencoded")
                .POST(HttpRequest.BodyPublishers.ofString(form))
                .build();
        String answer = HttpClient.newHttpClient()
                .send(request, HttpResponse.BodyHandlers.ofString())
                .body();
        Matcher value = Pattern.compile("<" + field + ">(.*?)</").matcher(answer);
        assertThat(value.find()).as(answer).isTrue();
        return value.group(1);
    }
}
