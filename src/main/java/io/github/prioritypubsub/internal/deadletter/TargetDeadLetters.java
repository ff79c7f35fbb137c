package io.github.prioritypubsub.internal.deadletter;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.config.Wording;
import io.github.prioritypubsub.internal.deadletter.DeadLetterTarget.SharedWith;
import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.queue.CarriedMetadata;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.DeadLetter;
import io.github.prioritypubsub.internal.queue.DeadLetters;
import io.github.prioritypubsub.internal.queue.LetterVisitor;
import io.github.prioritypubsub.internal.queue.Limits;
import io.github.prioritypubsub.internal.queue.MovesDeadLetters;
import io.github.prioritypubsub.internal.queue.Publisher;
import io.github.prioritypubsub.internal.queue.QueueAddress;
import io.github.prioritypubsub.internal.queue.QueueAdmin;
import io.github.prioritypubsub.internal.queue.ScanRules;
import io.github.prioritypubsub.internal.queue.Source;
import io.github.prioritypubsub.internal.queue.StoredLetter;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One queue's letters in a dead-letter target on any broker. */
public final class TargetDeadLetters implements DeadLetters {
    private static final Logger LOG = LoggerFactory.getLogger(TargetDeadLetters.class);
    private static final Duration TURN_PATIENCE = Duration.ofSeconds(45);

    private final String queue;
    private final QueueAddress origin;
    private final DeadLetterTarget target;
    private final Clients clients;

    private enum Owner {
        THIS_QUEUE,
        ANOTHER,
        UNKNOWN
    }

    /** {@code queue} is the label of {@code origin}, by which its letters are marked. */
    public TargetDeadLetters(String queue, QueueAddress origin, DeadLetterTarget target, Clients clients) {
        this.queue = queue;
        this.origin = origin;
        this.target = target;
        this.clients = clients;
    }

    /** The letters in the target of the broker's own rule, such as an SQS redrive policy. Asks the broker. */
    public static Optional<DeadLetters> movedByBroker(String queue, QueueAddress origin, Clients clients) {
        if (!(origin instanceof MovesDeadLetters mover)) {
            return Optional.empty();
        }
        return mover.ownTarget(clients)
                .map(own -> new DeadLetterTarget(
                        own.address().name(), own.address(), own.shared() ? SharedWith.OTHER_LETTERS : SharedWith.NONE))
                .map(target -> new TargetDeadLetters(queue, origin, target, clients));
    }

    @Override
    public void scan(LetterVisitor visitor) {
        Optional<ReaderTurn> turn = ReaderTurn.await(target.address().location(), TURN_PATIENCE);
        if (turn.isEmpty()) {
            visitor.missed(
                    "another command or request is still reading " + target.label() + "; try again when it has ended");
            return;
        }
        try (Source source = target.address().scanSource(clients)) {
            Limits limits = source.open();
            QueueAdmin admin = target.address().admin(clients);
            ScanRules rules = rules(admin.scanRules(), limits.receives());
            if (rules.releaseRisk() != null
                    && (visitor.intent() != LetterVisitor.Intent.TAKE_ALL || target.sharedWith() != SharedWith.NONE)) {
                throw refusal(rules.releaseRisk());
            }
            try (QueueScan scan = new QueueScan(target.label(), source, limits, admin, rules, visitor)) {
                visit(scan, rules, visitor);
            }
        } finally {
            turn.get().close();
        }
    }

    private void visit(QueueScan scan, ScanRules rules, LetterVisitor visitor) {
        Publisher publisher = origin.publisher(clients);
        long others = 0;
        long unknown = 0;
        while (visitor.wanted() > 0) {
            QueueScan.Scanned next = scan.next().orElse(null);
            if (next == null) {
                break;
            }
            DeadLetter letter = letterOf(next.message(), rules);
            switch (ownerOf(next.message(), letter)) {
                case THIS_QUEUE ->
                    visitor.visit(new StoredLetter(
                            next.key(),
                            letter,
                            () -> scan.remove(next, () -> redrive(letter, publisher)),
                            () -> scan.remove(next, () -> {})));
                case ANOTHER -> others++;
                case UNKNOWN -> unknown++;
            }
        }
        if (others > 0) {
            LOG.info(
                    "Left {} in {} that {} did not send there",
                    Wording.counted(others, "message"),
                    target.label(),
                    queue);
        }
        if (unknown > 0) {
            visitor.missed(target.label() + " is shared, and " + unknown + " of its messages "
                    + (unknown == 1 ? "names" : "name") + " no queue; to reach those, use a config in which only "
                    + queue + " has this \"dead_letter\"");
        }
    }

    /** Leaves out an invented id, because the next scan would not find the letter by it. */
    private static DeadLetter letterOf(Message stored, ScanRules rules) {
        return DeadLetter.fromNotes(stored, rules.madeUpId().test(stored.id()) ? "" : stored.id());
    }

    private static void redrive(DeadLetter letter, Publisher publisher) {
        Message message = CarriedMetadata.withOriginalId(letter.message(), letter.sourceId());
        publisher.forward(message, CarriedMetadata.notes(message));
    }

    /** A letter has no mark if the broker itself moved it, or if its attributes left no room for one. */
    private Owner ownerOf(Message stored, DeadLetter letter) {
        Optional<Boolean> ours = (origin instanceof MovesDeadLetters mover
                        ? mover.movedFromHere(stored)
                        : Optional.<Boolean>empty())
                .or(() -> Optional.of(letter.sourceQueue())
                        .filter(mark -> !mark.isEmpty())
                        .map(queue::equals));
        return ours.map(is -> is ? Owner.THIS_QUEUE : Owner.ANOTHER).orElseGet(() -> switch (target.sharedWith()) {
            case NONE -> Owner.THIS_QUEUE;
            case OTHER_LETTERS -> Owner.UNKNOWN;
            case OWN_WORK -> Owner.ANOTHER;
        });
    }

    /** Adds a release risk if the target has a receive limit, since each look would use up one receive. */
    private static ScanRules rules(ScanRules given, Limits.Receives receives) {
        boolean limited = receives.limit() != Limits.Receives.UNLIMITED && receives.limit() != Limits.Receives.UNKNOWN;
        if (given.releaseRisk() != null || !limited || !receives.spentByRelease()) {
            return given;
        }
        return new ScanRules(
                "its broker moves or drops a message after " + receives.limit() + " receives, and each look is one;"
                        + " take that limit off the target",
                given.madeUpId(),
                given.receiptsKeepBodies());
    }

    private BrokerException refusal(String risk) {
        return new BrokerException(
                BrokerException.Kind.REFUSED,
                "reading " + target.label() + " could cost it a dead letter: " + risk
                        + (target.sharedWith() == SharedWith.NONE
                                ? ". A redrive or purge with no filter is safe"
                                : ""));
    }
}
