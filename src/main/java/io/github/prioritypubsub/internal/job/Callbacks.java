package io.github.prioritypubsub.internal.job;

import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/**
 * The jobs that an application may call back about, each under a token that cannot be guessed. They belong to the
 * process and to no processor, so they outlast a change of config.
 */
public final class Callbacks {
    public static final Callbacks PROCESS = new Callbacks();

    /** What comes before the token in a job's URL. */
    public static final String PATH = "/v1/jobs/";

    /** How many jobs that a callback ended are remembered, so that a repeat is answered as the first call was. */
    static final int REMEMBERED = 30_000;

    private static final int TOKEN_BYTES = 16;

    private final SecureRandom random = new SecureRandom();
    private final Map<String, Listener> waiting = new HashMap<>();
    private final Map<String, CallbackKind> ended = new LinkedHashMap<>();

    /** What an application can say of its job. */
    public enum CallbackKind {
        DONE,
        RETRY,
        FATAL,
        HEARTBEAT;

        /** The last part of its URL. */
        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Called on the reporting thread, for any number of heartbeats and at most one other report. */
    public interface Listener {
        void hear(CallbackKind report, String reason);
    }

    Callbacks() {}

    /** Returns the job's token. */
    public String register(Listener listener) {
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        String token = HexFormat.of().formatHex(bytes);
        synchronized (this) {
            waiting.put(token, listener);
        }
        return token;
    }

    /** Stops taking callbacks for a job. Returns false if it has ended already, or a callback is ending it. */
    public synchronized boolean withdraw(String token) {
        return waiting.remove(token) != null;
    }

    public synchronized boolean isWaiting(String token) {
        return waiting.containsKey(token);
    }

    /** Returns whether the report was accepted, now or earlier. If not, the job is unknown or has ended otherwise. */
    public boolean report(String token, CallbackKind report, String reason) {
        Listener listener;
        synchronized (this) {
            listener = waiting.get(token);
            if (listener == null) {
                return ended.get(token) == report;
            }
            if (report != CallbackKind.HEARTBEAT) {
                waiting.remove(token);
                ended.put(token, report);
                if (ended.size() > REMEMBERED) {
                    ended.remove(ended.keySet().iterator().next());
                }
            }
        }
        listener.hear(report, reason);
        return true;
    }
}
