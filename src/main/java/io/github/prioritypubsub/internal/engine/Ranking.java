package io.github.prioritypubsub.internal.engine;

import io.github.prioritypubsub.api.Poller;
import io.github.prioritypubsub.internal.engine.admission.Admission;
import io.github.prioritypubsub.internal.engine.step.Notice;
import io.github.prioritypubsub.internal.engine.step.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/** Leaves out the lanes that their limits refuse, and has the poller order the rest. */
final class Ranking {
    private final Lanes lanes;
    private final Admission admission;
    private final ToIntFunction<Lane> preemptible;
    private final List<Lane> admitted = new ArrayList<>();

    Ranking(Lanes lanes, Admission admission, Jobs jobs) {
        this.lanes = lanes;
        this.admission = admission;
        preemptible = jobs::preemptible;
    }

    /** Those of the {@code candidates} that no limit refuses. Each lane that runs a job must be among them. */
    List<Lane> admit(List<Lane> candidates, Step step) {
        admitted.clear();
        countSlots(candidates);
        for (Lane lane : candidates) {
            if (lane.admit(step)) {
                admitted.add(lane);
            }
        }
        return admitted;
    }

    void countSlots(List<Lane> candidates) {
        admission.countSlots(candidates, Lane::limits, preemptible);
    }

    /** The lanes that were last admitted, in the poller's order. */
    List<Lane> rank(Poller poller, Step step) {
        try {
            List<Lane> ranked = new ArrayList<>(admitted.size());
            for (Poller.Queue queue : poller.rank(new ArrayList<>(admitted))) {
                // A poller may return a lane that it kept from an earlier ranking, even one from before a reload.
                if (queue instanceof Lane lane
                        && lanes.serves(lane)
                        && lane.allowance().refusal() == null) {
                    ranked.add(lane);
                }
            }
            return ranked;
        } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
            step.notice(
                    Notice.Event.POLLER_FAILED, poller.getClass().getName(), "failed, so config order applies: " + e);
            return List.copyOf(admitted);
        }
    }
}
