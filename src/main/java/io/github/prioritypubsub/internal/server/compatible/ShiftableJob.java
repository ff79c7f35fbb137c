package io.github.prioritypubsub.internal.server.compatible;

import io.github.prioritypubsub.internal.store.StoredMessage;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message as Shiftable Queue lists it. */
record ShiftableJob(
        long id,
        String name,
        JobStatus status,
        int failures,
        Instant createdAt,
        Instant updatedAt,
        @Nullable Instant failedAt) {
    /** By status, then by when each joined the back of the queue. */
    static final Comparator<ShiftableJob> ORDER = Comparator.comparing(ShiftableJob::status)
            .thenComparing(job -> Objects.requireNonNullElse(job.failedAt, job.createdAt))
            .thenComparing(ShiftableJob::id);

    /** Go's zero time. */
    private static final String NEVER = "0001-01-01T00:00:00Z";

    enum JobStatus {
        PENDING(0),
        PROCESSING(1),
        FAILED(2),
        COMPLETED(3);

        private final int code;

        JobStatus(int code) {
            this.code = code;
        }
    }

    static ShiftableJob of(StoredMessage message) {
        JobStatus status = switch (message.state()) {
            case LEASED -> JobStatus.PROCESSING;
            case COMPLETED -> JobStatus.COMPLETED;
            case READY, DELAYED, BLOCKED, DEAD -> message.failures() > 0 ? JobStatus.FAILED : JobStatus.PENDING;
        };
        return new ShiftableJob(
                message.id(),
                Objects.toString(message.name(), ""),
                status,
                message.failures(),
                message.publishedAt(),
                Objects.requireNonNullElse(
                        message.finishedAt(), Objects.requireNonNullElse(message.failedAt(), message.publishedAt())),
                message.failedAt());
    }

    /** Has the fields that Shiftable Queue's code sends, and the two that its README promises. */
    Map<String, @Nullable Object> json() {
        Map<String, @Nullable Object> json = new LinkedHashMap<>();
        json.put("ID", id);
        json.put("CreatedAt", createdAt.toString());
        json.put("UpdatedAt", updatedAt.toString());
        json.put("DeletedAt", null);
        json.put("Name", name);
        json.put("Status", status.code);
        json.put("LastRetryAt", Map.of("Time", Objects.toString(failedAt, NEVER), "Valid", failedAt != null));
        json.put("RetryCount", failures);
        json.put("id", id);
        json.put("name", name);
        return json;
    }
}
