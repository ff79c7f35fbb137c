package io.github.prioritypubsub.internal.server.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.prioritypubsub.internal.engine.EngineStatus.Counts;
import io.github.prioritypubsub.internal.engine.EngineStatus.LaneStatus;
import io.github.prioritypubsub.internal.engine.EngineStatus.LastAttempts;
import io.github.prioritypubsub.internal.engine.EngineStatus.RunningJob;
import io.github.prioritypubsub.internal.engine.EngineStatus.WaitingWork;
import io.github.prioritypubsub.internal.engine.QueuePolicy;
import io.github.prioritypubsub.internal.engine.admission.Caps;
import io.github.prioritypubsub.internal.engine.step.Cause;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiagnosesTest {
    private final Diagnoses diagnoses = new Diagnoses();
    private final Scene hi = new Scene("hi");
    private final Scene mid = new Scene("mid");
    private final Scene lo = new Scene("lo");
    private long seconds;

    /** An idle queue, until a test changes it. */
    private static final class Scene {
        private final String name;
        private Cause cause = Cause.NONE;
        private Duration startWithin;
        private int running;
        private Duration jobAge = Duration.ofSeconds(1);
        private int buffered;
        private int inBackoff;
        private long received;
        private boolean moreAtBroker;
        private Duration waited = Duration.ZERO;
        private LastAttempts last = LastAttempts.NONE;
        private Progress progress = new Progress(0, 0, null, null, null, Duration.ZERO);
        private BrokerCount count;

        Scene(String name) {
            this.name = name;
        }

        void waits(Cause why, int seconds) {
            cause = why;
            waited = Duration.ofSeconds(seconds);
            counted(5, null);
        }

        void counted(long ready, Duration sinceEmpty) {
            count = new BrokerCount(ready, null, lane(), Duration.ofSeconds(8), sinceEmpty);
        }

        LaneStatus lane() {
            return new LaneStatus(
                    name,
                    new QueuePolicy(
                            new QueuePolicy.Precedence(1, null, startWithin), Caps.NONE, false, false, false, null),
                    cause,
                    "its reason",
                    running,
                    new WaitingWork(
                            buffered,
                            inBackoff,
                            moreAtBroker,
                            buffered == 0 ? null : waited,
                            waited,
                            List.of(),
                            List.of()),
                    new Counts(received, 0, 0, 0, 0, 0, 0, 0, 0, 0),
                    last,
                    null,
                    null);
        }

        Evidence evidence() {
            return new Evidence(lane(), Waiting.of(lane(), count), progress);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "HIGHER_HAS_WORK, 3600, none, ''",
        "SLOTS_BUSY, 3600, none, ''",
        "SLOTS_RESERVED, 3600, none, ''",
        "MAX_CONCURRENCY, 9, none, ''",
        "MAX_CONCURRENCY, 11, late, `max_concurrency`",
        "RATE_LIMIT, 11, late, `rate_limit`",
        "MEMORY, 11, late, more memory",
        "HOST_LIMIT, 11, late, host's limit",
        "HIGHER_UNREADABLE, 11, late, on_error",
    })
    void aLowerQueueIsLateByDefaultOnlyForWhatPriorityDoesNotExplain(
            Cause cause, int wait, String problem, String step) {
        hi.running = 4;
        mid.waits(cause, wait);

        assertThat(of(1).problem()).isEqualTo(problem);
        assertThat(of(1).nextStep()).contains(step).doesNotContain("`reserved`");
    }

    @Test
    void startWithinReplacesTheDefaultsBothWays() {
        lo.running = 4;
        hi.waits(Cause.SLOTS_BUSY, 50);
        hi.startWithin = Duration.ofMinutes(1);
        mid.waits(Cause.HIGHER_HAS_WORK, 2);
        mid.startWithin = Duration.ofSeconds(1);

        assertThat(diagnose().queues()).extracting(Diagnoses.OfQueue::late).containsExactly(false, true, false);
    }

    @Test
    void waitingBehindLowerJobsIsLateWithinThreeSecondsUnlessTheQueueGetsItsShare() {
        lo.running = 4;
        mid.waits(Cause.SLOTS_BUSY, 3);
        mid.progress = new Progress(9, 0, Duration.ofMillis(100), Duration.ofMillis(100), null, Duration.ZERO);
        assertThat(of(1).problem()).isEqualTo("none");

        mid.progress = lo.progress;
        assertThat(of(1).headline()).isEqualTo("mid is late, behind lower queues' jobs");
        assertThat(of(1).explanation()).contains("5 messages waiting, the oldest for up to 3 s", "held by lo (4)");
    }

    @Test
    void jobsFarLongerThanUsualPointAtTheSubscriber() {
        hi.waits(Cause.SLOTS_BUSY, 3);
        lo.running = 4;
        lo.jobAge = Duration.ofSeconds(30);
        lo.progress = new Progress(0, 0, lo.jobAge, lo.jobAge, null, Duration.ofSeconds(20));
        assertThat(of(0).problem()).isEqualTo("late");

        lo.progress = new Progress(0, 0, lo.jobAge, lo.jobAge, null, Duration.ofMillis(50));
        assertThat(of(0).problem()).isEqualTo("subscriber_stalled");
        assertThat(of(0).nextStep()).doesNotContain("`reserved`");
    }

    @Test
    void withoutABacklogAQueueThatIsNotReadMayBeLate() {
        lo.running = 4;
        hi.cause = Cause.SLOTS_BUSY;
        hi.waited = Duration.ofSeconds(5);
        assertThat(of(0).problem()).isEqualTo("none");

        hi.waited = Duration.ofMinutes(4);
        assertThat(of(0).problem()).isEqualTo("unread");
        assertThat(of(0).explanation()).contains("4 min", "tells no backlog");
        assertThat(diagnose().queues().get(0).late()).isFalse();
    }

    @Test
    void failuresAreReportedForAsLongAsTheirRetriesWait() {
        hi.last = new LastAttempts(500, 10, "HTTP 500");
        hi.progress = new Progress(0, 0, null, null, Duration.ofMinutes(10), Duration.ZERO);
        assertThat(of(0).problem()).isEqualTo("none");

        hi.inBackoff = 10;
        assertThat(of(0).explanation()).contains("HTTP 500", "10 messages waiting (10 in backoff)");
    }

    @Test
    void aMessageCountsOnceAsItMovesAndAnOldCountYieldsToTheEngine() {
        hi.waits(Cause.SLOTS_BUSY, 60);
        hi.received = hi.buffered = 5;
        assertThat(hi.evidence().waiting().total()).isEqualTo(5);

        hi.buffered = 0;
        assertThat(hi.evidence().waiting().oldest()).as("all have started").isNull();

        hi.counted(1, Duration.ofSeconds(9));
        assertThat(hi.evidence().waiting().oldest()).isEqualTo(Duration.ofSeconds(9));

        hi.moreAtBroker = true;
        hi.counted(0, null);
        assertThat(hi.evidence().waiting().oldest())
                .as("another replica took them")
                .isNull();
    }

    @Test
    void theSummaryHasEachProblemOnceAndTheGravestFirst() {
        hi.cause = Cause.PAUSED;
        mid.cause = lo.cause = Cause.SUBSCRIBER_DOWN;

        assertThat(diagnose().summary())
                .extracting(Diagnosis::headline)
                .containsExactly("The subscriber is down for mid and lo", "hi is paused");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void noDiagnosisGivesWayToAMilderOneBeforeACalm(long seed) {
        Random random = new Random(seed);
        List<Consumer<Scene>> moods = List.of(
                queue -> queue.waits(Cause.NONE, 0),
                queue -> queue.waits(Cause.RATE_LIMIT, 11),
                queue -> queue.waits(Cause.SLOTS_BUSY, 11),
                queue -> queue.waits(Cause.SUBSCRIBER_BUSY, 0),
                queue -> queue.waits(Cause.BROKER_ERROR, 0));
        List<String> byGravity = Stream.of(Problem.values()).map(Problem::word).toList();
        Diagnosis shown = of(0);
        long shownAt = 0;
        for (; seconds < 500; seconds++) {
            moods.get(random.nextInt(moods.size())).accept(hi);
            Diagnosis next = of(0);
            if (!next.headline().equals(shown.headline())) {
                if (byGravity.indexOf(next.problem()) >= byGravity.indexOf(shown.problem())) {
                    assertThat(seconds - shownAt).isGreaterThanOrEqualTo(Steadiness.CALM.toSeconds());
                }
                shown = next;
                shownAt = seconds;
            }
        }

        moods.get(0).accept(hi);
        seconds += Steadiness.CALM.toSeconds();
        assertThat(diagnose().summary()).extracting(Diagnosis::level).containsExactly("ok");
    }

    private Diagnosis of(int rank) {
        return diagnose().queues().get(rank).diagnosis();
    }

    private Diagnoses.Diagnosed diagnose() {
        List<Scene> queues = List.of(hi, mid, lo);
        return diagnoses.diagnose(
                queues.stream().map(Scene::evidence).toList(),
                queues.stream()
                        .filter(queue -> queue.running > 0)
                        .map(queue -> new RunningJob(queue.name, "1", 1, queue.jobAge))
                        .toList(),
                Duration.ofSeconds(seconds).toNanos());
    }
}
