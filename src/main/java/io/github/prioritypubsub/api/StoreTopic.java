package io.github.prioritypubsub.api;

import static java.util.Objects.requireNonNull;

import io.github.prioritypubsub.internal.queue.BrokerException;
import io.github.prioritypubsub.internal.store.NameTakenException;
import io.github.prioritypubsub.internal.store.QueueSettings;
import io.github.prioritypubsub.internal.store.Topics;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** One topic of a {@link QueueStore}. It copies each publish to the queues of all its subscribers, or to none. */
public final class StoreTopic {
    private final QueueStore owner;
    private final String name;

    StoreTopic(QueueStore owner, String name) {
        this.owner = owner;
        this.name = name;
    }

    /**
     * Returns the subscriber's queue, which is named {@code TOPIC.SUBSCRIBER}. Creates the topic and the subscriber if
     * they do not exist. A new subscriber gets only later messages.
     */
    public StoreQueue subscribe(String subscriber) {
        Topics topics = owner.connected().topics();
        Map<String, QueueSettings> one = Map.of(subscriber, QueueSettings.NONE);
        ensure(() -> topics.find(name).isPresent(), () -> topics.create(name, one));
        ensure(() -> subscribers().contains(subscriber), () -> topics.subscribe(name, one));
        return owner.queue(Topics.queueName(name, subscriber));
    }

    /** Deletes the subscriber's queue with its messages. Returns false if there is no such subscriber. */
    public boolean unsubscribe(String subscriber) {
        Topics topics = owner.connected().topics();
        return PriorityPubSubException.translating(
                () -> topics.find(name).isPresent() && topics.unsubscribe(name, subscriber));
    }

    /**
     * Adds a message to every subscriber's queue, and returns the id that the copies share.
     *
     * @throws PriorityPubSubException if the topic does not exist, or a subscriber's queue is full
     */
    public String publish(NewMessage message) {
        return publishBatch(List.of(message)).get(0);
    }

    /** Like {@link #publish}, for up to 1,000 messages, all or none. Returns their ids in order. */
    public List<String> publishBatch(List<NewMessage> messages) {
        return NewMessage.publish(
                messages, batch -> owner.connected().publishing().toTopic(name, batch));
    }

    /** Deletes the topic and its subscribers' queues. Returns false if it does not exist. */
    public boolean delete() {
        return PriorityPubSubException.translating(
                () -> owner.connected().topics().delete(name));
    }

    private List<String> subscribers() {
        return owner.connected().topics().subscribers(name).stream()
                .map(queue -> requireNonNull(queue.subscriber()))
                .toList();
    }

    /**
     * Checks first, because creating blocks all other writes. Checks again if the name is taken, because another
     * process may have created the same thing meanwhile.
     */
    private static void ensure(BooleanSupplier exists, Runnable create) {
        try {
            try {
                if (!exists.getAsBoolean()) {
                    create.run();
                }
            } catch (NameTakenException e) {
                if (!exists.getAsBoolean()) {
                    throw e;
                }
            }
        } catch (BrokerException e) {
            throw PriorityPubSubException.translated(e);
        }
    }
}
