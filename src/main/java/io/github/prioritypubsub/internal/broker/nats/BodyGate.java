package io.github.prioritypubsub.internal.broker.nats;

import io.github.prioritypubsub.internal.queue.ReceiveRoom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides, as a message starts to arrive, whether there is memory to read it. It never waits for room, since the acks
 * that make room come over the same connection.
 */
final class BodyGate {
    /** A full batch of these is too small to matter. */
    private static final int TINY = 2048;

    private final Map<String, OpenPulls> byStream = new HashMap<>();

    /** The bytes that have arrived beyond what their pulls reserved. */
    private long overdrawn;

    private int openPulls;

    /**
     * One open pull.
     *
     * @param reserved what its receive holds in the room
     * @param mayPutBack whether a message can be left unread and asked for again
     */
    record Pass(String stream, ReceiveRoom room, long reserved, boolean mayPutBack) {}

    /** A message does not say which pull it answers, so those of one stream pool what they reserved. */
    private final class OpenPulls {
        private final List<Pass> passes = new ArrayList<>();
        private long balance;

        void add(long bytes) {
            overdrawn += overdraftAfter(bytes);
            balance += bytes;
        }

        long overdraftAfter(long bytes) {
            return Math.min(0, balance) - Math.min(0, balance + bytes);
        }
    }

    synchronized int openPulls() {
        return openPulls;
    }

    synchronized void open(Pass pass) {
        openPulls++;
        OpenPulls pulls = byStream.computeIfAbsent(pass.stream(), stream -> new OpenPulls());
        pulls.passes.add(pass);
        pulls.add(pass.reserved());
    }

    /** {@code bodyBytes} are those that the pull brought, which its caller accounts for from now on. */
    synchronized void close(Pass pass, long bodyBytes) {
        openPulls--;
        byStream.computeIfPresent(pass.stream(), (stream, pulls) -> {
            pulls.passes.remove(pass);
            pulls.add(pulls.passes.isEmpty() ? -pulls.balance : bodyBytes - pass.reserved());
            return pulls.passes.isEmpty() ? null : pulls;
        });
    }

    /** {@code size} includes the headers. What is not a stream's message is always read. */
    boolean admits(String replySubject, long size, long bodyBytes) {
        if (!replySubject.startsWith("$JS.ACK.")) {
            return true;
        }
        // $JS.ACK.STREAM and six more, or $JS.ACK.DOMAIN.ACCOUNT.STREAM and at least six more.
        String[] tokens = replySubject.split("\\.", -1);
        return admitsTo(tokens[tokens.length > 9 ? 4 : 2], size, bodyBytes);
    }

    private synchronized boolean admitsTo(String stream, long size, long bodyBytes) {
        OpenPulls pulls = byStream.get(stream);
        if (pulls == null) {
            // Its pull was given up on.
            return false;
        }
        Pass pass = pulls.passes.get(0);
        long overdraft = pulls.overdraftAfter(-bodyBytes);
        boolean fitsNow = size <= TINY
                || overdraft == 0
                || overdrawn + overdraft <= pass.room().free();
        if (size > pass.room().largest() || (!fitsNow && pass.mayPutBack())) {
            return false;
        }
        pulls.add(-bodyBytes);
        return true;
    }
}
