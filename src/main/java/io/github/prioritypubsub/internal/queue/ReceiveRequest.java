package io.github.prioritypubsub.internal.queue;

import java.time.Duration;

/**
 * One receive.
 *
 * @param max the most messages
 * @param longPoll about how long to wait for the first
 * @param unwanted cancelled when the queue is being shut down. A source ends the receive early only where that hides no
 *     message for long.
 * @param passingOver run on the receiving thread each time the source skips a batch of messages that are expired or not
 *     yet due. Ready messages may be behind them, so the wait so far does not show that the queue is empty.
 */
public record ReceiveRequest(
        int max,
        Duration longPoll,
        ReceiveRoom room,
        Cancellation unwanted,
        Runnable passingOver,
        TenantRound tenants) {
    /** For a caller that draws no conclusion from silence. */
    public ReceiveRequest(int max, Duration longPoll, ReceiveRoom room, Cancellation unwanted) {
        this(max, longPoll, room, unwanted, () -> {}, TenantRound.NONE);
    }
}
