package io.github.prioritypubsub.internal.engine.intake;

import io.github.prioritypubsub.internal.engine.step.FadingCount;
import io.github.prioritypubsub.internal.engine.step.Step;
import io.github.prioritypubsub.internal.queue.Delivery;
import io.github.prioritypubsub.internal.queue.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The receiving side of an open queue: says whether it has work, and how much to receive from it. */
public final class Intake {
    public static final int MAX_PREFETCH = 1000;
    public static final int MAX_RECEIVES = 64;

    /** Enough for a broker that fills its batches. */
    private static final int MAX_FULL_RECEIVES = 16;

    private static final Duration SHORT_POLL = Duration.ofSeconds(1);

    /** A receive that passes over tenants must end soon after they have room again. */
    private static final Duration PASSING_POLL = Duration.ofMillis(100);

    private final Limits limits;
    private final RoundTrip roundTrip;
    private final BacklogSigns signs;
    private final BacklogEstimate estimate;
    private final Batches batches;
    private final OpenReceives receives = new OpenReceives();
    private final Turnover turnover = new Turnover();
    private final FadingCount arrivals = new FadingCount();

    /** How many receives a backlog has earned. It doubles with each sign of one, and is one on a quiet queue. */
    private int earnedReceives = 1;

    private boolean scouting;

    public Intake(Limits limits) {
        this.limits = limits;
        roundTrip = new RoundTrip(limits.polling().grace());
        signs = new BacklogSigns(roundTrip);
        estimate = new BacklogEstimate(roundTrip);
        batches = new Batches(limits.batching().receive());
    }

    public void advance(Step step) {
        boolean listening = receives.open() > 0 || step.now() < receives.pausedUntil();
        estimate.advance(listening, receives.anyCold(), step);
        if (estimate.quiet()) {
            earnedReceives = 1;
        }
    }

    /**
     * Opens receives until they and the buffer cover the free slots and the prefetch.
     *
     * @param testing whether the queue is failing, so that one short receive is sent to see if it is back
     */
    public List<OpenReceive> refill(Demand demand, int concurrency, boolean testing, Step step) {
        Demand.Wanted wanted = demand.wanted();
        Demand.Holding holding = demand.holding();
        int most = testing ? 1 : mostReceives(demand.surroundings(), concurrency, step.now());
        if (receives.open() >= most || !step.dueOrWakeAt(receives.pausedUntil())) {
            return List.of();
        }
        int prefetch = prefetch(demand, step.now());
        long missing = Math.min(
                wanted.fitting(),
                Math.max(wanted.forSlots() - holding.ready(), wanted.forSlots() + prefetch - holding.buffered()));
        // With no prefetch each receive takes up slots, so it asks only for what it is likely to get.
        int size = prefetch > 0 ? batches.generous() : (int) Math.ceil(batches.typical());
        if (estimate.quiet()) {
            // One receive must not ask for all that is missing, or there would be no spare ones.
            size = (int) Math.max(1, Math.min(size, missing / most));
        }
        // Topping up one by one would cost a call for each message.
        int worthACall = Math.max(1, Math.min(Math.min(size, holding.topUpBy()), prefetch / 2));
        List<OpenReceive> opened = new ArrayList<>(0);
        while (receives.open() < most) {
            long unasked = missing - receives.requested();
            boolean starved = holding.ready() == 0 && receives.open() == 0;
            if (unasked < (starved ? 1 : worthACall)) {
                break;
            }
            OpenReceive receive = new OpenReceive(
                    (int) Math.min(unasked, size),
                    longPoll(demand, testing),
                    step.now(),
                    demand.surroundings().cold(),
                    holding.fullTenants(),
                    false);
            receives.sent(receive);
            opened.add(receive);
        }
        advance(step);
        return opened;
    }

    /** Keeps one extra receive open for tenants that are not {@code inHand}, so that a full buffer does not hide them. */
    public Optional<OpenReceive> scout(Supplier<Set<String>> inHand, Step step) {
        Set<String> known = scouting ? Set.of() : inHand.get();
        if (known.isEmpty()) {
            return Optional.empty();
        }
        scouting = true;
        return Optional.of(new OpenReceive(1, limits.polling().longPoll(), step.now(), false, known, true));
    }

    public void received(OpenReceive receive, List<Delivery> deliveries, int concurrency, Step step) {
        if (receive.scout()) {
            scouting = false;
            return;
        }
        long now = step.now();
        long took = now - receive.sentAt();
        receives.ended(receive);
        if (receive.cold()) {
            estimate.restartSilence(now);
        }
        if (deliveries.isEmpty()) {
            if (took < receive.longPoll().toNanos() / 2) {
                receives.endedEarlyAndEmpty(receive, now);
            } else {
                receives.waitedOut();
                estimate.foundEmpty(receive.sentAt());
            }
            return;
        }
        receives.broughtMessages(now);
        arrivals.add(deliveries.size(), now, arrivalWindow());
        BacklogSigns.Sign sign = signs.read(receive, deliveries, concurrency, estimate.quiet(), now);
        batches.counted(receive.max(), deliveries.size(), sign == BacklogSigns.Sign.BACKLOG, now);
        if (sign == BacklogSigns.Sign.BACKLOG || sign == BacklogSigns.Sign.LIKELY_BACKLOG) {
            if (!estimate.quiet()) {
                roundTrip.measured(took);
            }
            earnedReceives = Math.min(MAX_RECEIVES, 2 * Math.max(earnedReceives, receives.open() + 1));
        }
        estimate.read(sign, now);
    }

    public void failed(OpenReceive receive) {
        if (receive.scout()) {
            scouting = false;
        } else {
            receives.ended(receive);
        }
        earnedReceives = 1;
    }

    /** An open receive is busy with messages that are not due, so its silence does not mean that the queue is empty. */
    public void passingOver(Step step) {
        estimate.read(BacklogSigns.Sign.BACKLOG, step.now());
    }

    /** Learns from another call to the same broker. */
    public void callTook(long took) {
        roundTrip.measured(took);
    }

    public void jobEnded(long took, long now) {
        turnover.jobEnded(took, now, roundTrip.grace());
    }

    /** About how many of its messages ended in the last grace period. */
    public int recentTurnover(long now) {
        return turnover.recent(now, roundTrip.grace());
    }

    /** A time at which a queue that is now {@link #quiet} surely was empty. */
    public long surelyEmptyAt(long now) {
        return now - roundTrip.grace();
    }

    /** Whether the queue had more messages when last seen. */
    public boolean backlogSeen() {
        return estimate.backlogSeen();
    }

    /** Whether the queue is taken to be empty now. */
    public boolean quiet() {
        return estimate.quiet();
    }

    /** Whether the queue was empty when last seen, even if that is too long ago to rely on. */
    public boolean lastSeenEmpty() {
        return estimate.lastSeenEmpty();
    }

    /** Whether the queue is quiet, needs only one receive, and has that open. */
    public boolean resting(long now) {
        return quiet() && receives.open() > 0 && receivesForTrickle(true, now) == 1;
    }

    /** Whether no receive is open or about to be repeated, and the queue is not taken to be empty. */
    public boolean unwatched() {
        return openReceives() == 0 && !estimate.listening() && !quiet();
    }

    public boolean everReceived() {
        return receives.everSent();
    }

    /** Whether the last answer brought only more of the few ordered groups that are already being worked through. */
    public boolean serial() {
        return signs.serial();
    }

    /** How long the next message of an ordered group may take to come, once the broker has let the last one go. */
    public long nextOfGroupWithin() {
        return serial() ? roundTrip.grace() : roundTrip.prompt();
    }

    public int openReceives() {
        return receives.open() + (scouting ? 1 : 0);
    }

    private int mostReceives(Demand.Surroundings surroundings, int concurrency, long now) {
        // A broker that fills its batches may keep an order, which users of one slot expect to see.
        int ceiling = batches.areShort() ? MAX_RECEIVES : Math.min(MAX_FULL_RECEIVES, concurrency);
        int needed = Math.max(earnedReceives, receivesForTrickle(surroundings.contested(), now));
        return Math.min(Math.min(ceiling, surroundings.mostReceives()), needed);
    }

    /**
     * Enough receives to keep up with what has been arriving. While other queues take the slots, a message that waits
     * for the next receive is overtaken, so there are spare ones. Otherwise fewer receives make fuller batches.
     */
    private int receivesForTrickle(boolean contested, long now) {
        double perRoundTrip = arrivals.at(now, arrivalWindow()) * (double) roundTrip.mean() / (double) arrivalWindow();
        double needed = perRoundTrip / batches.typical();
        return 1 + (int) (contested ? Math.round(Math.max(2 * needed, Math.min(3, perRoundTrip))) : 1.25 * needed);
    }

    private int prefetch(Demand demand, long now) {
        if (limits.receives().limit() == 1) {
            // The broker allows each message one receive, so one that was prefetched could never be released.
            return 0;
        }
        double wanted = recentTurnover(now);
        if (estimate.quiet()) {
            // What comes to a queue that was empty takes the slots that other queues free.
            wanted = Math.max(wanted, Math.min(demand.surroundings().allTurnover(), Batches.TELLING));
        }
        // Open receives count for all that they ask for, and short batches bring only part of that.
        wanted *= batches.generous() / batches.typical();
        return (int) Math.min(wanted, Math.min(MAX_PREFETCH, demand.wanted().prefetchCap()))
                + demand.wanted().lookAhead();
    }

    private long arrivalWindow() {
        return 2 * roundTrip.grace();
    }

    private Duration longPoll(Demand demand, boolean testing) {
        Duration usual = limits.polling().longPoll();
        if (!demand.holding().fullTenants().isEmpty()) {
            return PASSING_POLL;
        }
        // A receive whose answer is waited for is kept short.
        boolean awaited = testing || demand.surroundings().cold();
        return awaited && usual.compareTo(SHORT_POLL) > 0 ? SHORT_POLL : usual;
    }
}
