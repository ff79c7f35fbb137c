package io.github.prioritypubsub.internal.queue;

import io.github.prioritypubsub.api.Message;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A message that was given up on, with the attributes it was published with.
 *
 * @param reply the start of the subscriber's last reply, or empty. It may be secret, and is never logged.
 * @param at when it was given up on, or null if nothing tells
 */
public record DeadLetter(
        Message message,
        String sourceQueue,
        String sourceId,
        int attempts,
        String reason,
        String reply,
        @Nullable Instant at) {
    private static final String QUEUE = "dead_letter_queue";
    private static final String ID = "dead_letter_id";
    private static final String ATTEMPTS = "dead_letter_attempts";
    private static final String REASON = "dead_letter_reason";
    private static final String AT = "dead_letter_at";
    private static final String REPLY = "dead_letter_reply";
    private static final Set<String> NOTES = Set.of(QUEUE, ID, ATTEMPTS, REASON, AT, REPLY);

    /** Keeps a note within Pub/Sub's 1,024 bytes per value, at three bytes a character. */
    private static final int MAX_NOTE = 300;

    /** {@code replyStart} is empty if there was no reply, and is cut here if it is long. */
    public static DeadLetter of(Message message, String reason, String replyStart, Instant at) {
        return new DeadLetter(
                message,
                message.queue(),
                message.id(),
                message.attempt(),
                reason,
                asNote(replyStart).strip(),
                at.truncatedTo(ChronoUnit.MILLIS));
    }

    /**
     * Reads a message from a dead-letter target. Notes that are absent, as after a broker's own redrive, are empty, and
     * the time is then the one that the broker gives the message.
     */
    public static DeadLetter fromNotes(Message stored) {
        return fromNotes(stored, stored.id());
    }

    /** The same, with the id to give a letter whose notes have none. */
    public static DeadLetter fromNotes(Message stored, String otherwiseId) {
        Map<String, String> all = stored.attributes();
        String attempts = all.getOrDefault(ATTEMPTS, "");
        Message bare = withoutNotes(stored);
        return new DeadLetter(
                all.containsKey(QUEUE) ? CarriedMetadata.restoreCopy(bare) : CarriedMetadata.restore(bare),
                all.getOrDefault(QUEUE, ""),
                all.getOrDefault(ID, otherwiseId),
                attempts.matches("\\d{1,9}") ? Integer.parseInt(attempts) : 0,
                all.getOrDefault(REASON, ""),
                all.getOrDefault(REPLY, ""),
                Optional.ofNullable(all.get(AT))
                        .flatMap(DeadLetter::parseTime)
                        .or(stored::publishedAt)
                        .orElse(null));
    }

    /** Removes the notes that a message has from an earlier time as a dead letter. */
    static Message withoutNotes(Message message) {
        Map<String, String> own = new HashMap<>(message.attributes());
        own.keySet().removeAll(NOTES);
        return message.toBuilder().attributes(own).build();
    }

    public DeadLetter withMessage(Message other) {
        return new DeadLetter(other, sourceQueue, sourceId, attempts, reason, reply, at);
    }

    public long size() {
        return Footprint.of(message);
    }

    /** The notes for {@link Publisher#forward}, the most needed first. */
    public Map<String, String> notes() {
        Map<String, String> notes = new LinkedHashMap<>();
        notes.put(QUEUE, sourceQueue);
        notes.put(REASON, asNote(reason));
        notes.put(ID, sourceId);
        notes.put(ATTEMPTS, Integer.toString(attempts));
        notes.putAll(CarriedMetadata.notes(message));
        if (!reply.isEmpty()) {
            notes.put(REPLY, reply);
        }
        if (at != null) {
            notes.put(AT, at.toString());
        }
        return notes;
    }

    /** Leaves out the reply. */
    @Override
    public String toString() {
        return "DeadLetter[" + sourceId + " of " + sourceQueue + ", " + reason + "]";
    }

    private static String asNote(String text) {
        return text.substring(0, Math.min(text.length(), MAX_NOTE)).replaceAll("\\p{C}", " ");
    }

    private static Optional<Instant> parseTime(String text) {
        try {
            return Optional.of(Instant.parse(text));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
