package io.github.prioritypubsub.internal.engine.admission;

import io.github.prioritypubsub.api.Outcome;
import io.github.prioritypubsub.internal.engine.step.Cause;
import io.github.prioritypubsub.internal.engine.step.Nanos;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Outage;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.Subscriber;
import java.util.Optional;

/** Whether a subscriber takes connections. Queues whose subscribers go down together share one. */
final class SubscriberHealth implements StartLimit {
    /** A proxy answers 502 for a dead application, so failures prompt a probe, at most this often. */
    private static final long DOUBT_GAP = Nanos.millis(1000);

    private static final long IDLE_GAP = Nanos.millis(3000);

    private final Outage outage = new Outage(Nanos.millis(100), Nanos.millis(2000));
    private final Crashes crashes = new Crashes();
    private Subscriber subscriber;
    private boolean known;
    private boolean up;
    private boolean probing;
    private boolean doubted;
    private long nextDoubtAt;
    private long upSince;
    private long heardAt;
    private String problem = "";

    SubscriberHealth(Subscriber subscriber) {
        this.subscriber = subscriber;
    }

    void use(Subscriber current) {
        subscriber = current;
    }

    /** Returns the subscriber if it is to be probed now. */
    Optional<Subscriber> beginProbeIfDue(boolean watchIdle, Step step) {
        doubted |= watchIdle && up && !probing && step.dueOrWakeAt(heardAt + IDLE_GAP);
        if (probing || !(up ? doubted && step.dueOrWakeAt(nextDoubtAt) : step.dueOrWakeAt(outage.retryAt()))) {
            return Optional.empty();
        }
        probing = true;
        doubted = false;
        nextDoubtAt = up ? step.now() + DOUBT_GAP : 0;
        return Optional.of(subscriber);
    }

    void probed(Optional<String> found, Step step) {
        probing = false;
        known = true;
        heardAt = step.now();
        if (found.isPresent()) {
            down(found.get(), step);
        } else if (!up) {
            up = true;
            upSince = step.now();
            // The backoff ends only with a delivery: a port can be open while every request fails to connect.
            if (outage.active()) {
                step.notice(Notice.Event.SUBSCRIBER_BACK, subscriber.name(), "is back; intake resumes");
            }
        }
    }

    /** Whether the first probe has answered. */
    boolean known() {
        return known;
    }

    Crashes crashes() {
        return crashes;
    }

    @Override
    public int room(Step step) {
        return up ? UNLIMITED : 0;
    }

    @Override
    public void started(Permit permit) {
        crashes.started();
    }

    @Override
    public void ended(Permit permit, JobResult result, Step step) {
        crashes.ended(permit, result, step.now());
        Outcome outcome = result.outcome();
        if (outcome instanceof Outcome.Unavailable unavailable) {
            if (up && permit.startedAt >= upSince && !result.saysNothingOfSubscriber()) {
                down(unavailable.reason(), step);
            }
            return;
        }
        if (up) {
            outage.end();
        }
        heardAt = step.now();
        doubted |= outcome instanceof Outcome.Retry || outcome instanceof Outcome.Busy;
    }

    @Override
    public Cause cause() {
        return known ? Cause.SUBSCRIBER_DOWN : Cause.STARTING;
    }

    @Override
    public String words() {
        return known ? subscriber.name() + " is unavailable: " + problem : "waiting for the subscriber's first answer";
    }

    private void down(String reason, Step step) {
        up = false;
        problem = reason;
        outage.failed(step.now());
        step.notice(
                Notice.Event.SUBSCRIBER_DOWN, subscriber.name(), "is unavailable, so intake waits for it: " + reason);
    }
}
