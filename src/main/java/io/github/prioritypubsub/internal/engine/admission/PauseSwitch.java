package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Step;

/** {@code pause} and {@code resume}, on this replica and everywhere. Neither kind undoes the other. */
final class PauseSwitch implements StartLimit {
    private boolean paused;
    private SharedPause shared = SharedPause.NONE;

    void set(boolean paused) {
        this.paused = paused;
    }

    /** On this replica. */
    boolean paused() {
        return paused;
    }

    boolean pausedHereOrEverywhere() {
        return paused || shared == SharedPause.PAUSED;
    }

    void set(SharedPause shared) {
        this.shared = shared;
    }

    @Override
    public int room(Step step) {
        return paused || shared != SharedPause.NONE ? 0 : UNLIMITED;
    }

    @Override
    public Cause cause() {
        if (shared == SharedPause.PAUSED) {
            return Cause.PAUSED_EVERYWHERE;
        }
        return shared == SharedPause.UNKNOWN && !paused ? Cause.STARTING : Cause.PAUSED;
    }

    @Override
    public String words() {
        return switch (cause()) {
            case PAUSED_EVERYWHERE -> "paused on every replica";
            case STARTING -> "waiting for the store to say whether it is paused everywhere";
            default -> "paused on this replica";
        };
    }
}
