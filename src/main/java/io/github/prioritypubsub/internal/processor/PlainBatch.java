package io.github.prioritypubsub.internal.processor;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.processor.transport.Body;
import io.github.prioritypubsub.internal.processor.transport.Redaction;
import io.github.prioritypubsub.internal.processor.transport.Reply;
import io.github.prioritypubsub.internal.queue.Utf8;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A list of {@code messages}, of which all are done but those that the reply lists as {@code failed}. */
final class PlainBatch implements BatchFormat {
    private static final ReplyList FAILED = new ReplyList("failed", "id");

    @Override
    public Body write(List<Message> messages) {
        List<Body> entries = messages.stream().map(PlainBatch::entry).toList();
        return JsonText.aroundList(entries, json -> json.writeFieldName("messages"));
    }

    @Override
    public Map<String, Outcome> failures(Reply reply, List<Message> messages, Redaction redaction) throws UnclearReply {
        Map<String, Outcome> failures = new HashMap<>();
        FAILED.read(reply, messages, (id, entry) -> {
            String reason = redaction.excerpt(entry.getOrDefault("reason", ""));
            String text = reply.summary() + " that lists it as failed" + (reason.isEmpty() ? "" : ": " + reason);
            switch (entry.getOrDefault("fatal", "false")) {
                case "false" -> failures.put(id, reply.retry(text));
                case "true" -> failures.putIfAbsent(id, Outcome.fatal(text));
                default -> throw new UnclearReply("a \"fatal\" that is neither true nor false");
            }
        });
        return failures;
    }

    private static Body entry(Message message) {
        boolean text = Utf8.isValid(message.body());
        Body content = Body.of(message.body(), text ? Body.Encoding.JSON_STRING : Body.Encoding.BASE64);
        return JsonText.around(content, json -> {
            json.writeStringField("id", message.id());
            json.writeNumberField("attempt", message.attempt());
            JsonText.writeObject("attributes", message.attributes(), json);
            json.writeFieldName(text ? "body" : "body_base64");
        });
    }
}
