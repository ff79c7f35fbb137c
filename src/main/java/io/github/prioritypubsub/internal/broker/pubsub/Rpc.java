package io.github.prioritypubsub.internal.broker.pubsub;

import com.google.iam.v1.TestIamPermissionsRequest;
import com.google.iam.v1.TestIamPermissionsResponse;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import com.google.pubsub.v1.AcknowledgeRequest;
import com.google.pubsub.v1.DeleteSubscriptionRequest;
import com.google.pubsub.v1.GetSubscriptionRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsRequest;
import com.google.pubsub.v1.ListTopicSubscriptionsResponse;
import com.google.pubsub.v1.ModifyAckDeadlineRequest;
import com.google.pubsub.v1.PublishRequest;
import com.google.pubsub.v1.PublishResponse;
import com.google.pubsub.v1.PullRequest;
import com.google.pubsub.v1.PullResponse;
import com.google.pubsub.v1.SeekRequest;
import com.google.pubsub.v1.SeekResponse;
import com.google.pubsub.v1.Subscription;
import com.google.pubsub.v1.Topic;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.ProtoUtils;

/**
 * One call of Pub/Sub's API, made directly on gRPC. Google's {@code Subscriber} would receive, buffer and renew by its
 * own rules, and its stubs add retries, threads and start-up time.
 *
 * @param routingKey the request's field that names the resource, by which Google routes the call
 */
record Rpc<Q, R>(MethodDescriptor<Q, R> method, String routingKey, Right right) {
    static final Rpc<PullRequest, PullResponse> PULL = of(
            "Subscriber/Pull",
            PullRequest.getDefaultInstance(),
            PullResponse.getDefaultInstance(),
            "subscription",
            Right.CONSUME);
    static final Rpc<AcknowledgeRequest, Empty> ACKNOWLEDGE = of(
            "Subscriber/Acknowledge",
            AcknowledgeRequest.getDefaultInstance(),
            Empty.getDefaultInstance(),
            "subscription",
            Right.CONSUME);
    static final Rpc<ModifyAckDeadlineRequest, Empty> MODIFY_ACK_DEADLINE = of(
            "Subscriber/ModifyAckDeadline",
            ModifyAckDeadlineRequest.getDefaultInstance(),
            Empty.getDefaultInstance(),
            "subscription",
            Right.CONSUME);
    static final Rpc<SeekRequest, SeekResponse> SEEK = of(
            "Subscriber/Seek",
            SeekRequest.getDefaultInstance(),
            SeekResponse.getDefaultInstance(),
            "subscription",
            Right.CONSUME);
    static final Rpc<GetSubscriptionRequest, Subscription> GET_SUBSCRIPTION = of(
            "Subscriber/GetSubscription",
            GetSubscriptionRequest.getDefaultInstance(),
            Subscription.getDefaultInstance(),
            "subscription",
            new Right("subscriptions.get", "viewer"));
    static final Rpc<Subscription, Subscription> CREATE_SUBSCRIPTION = of(
            "Subscriber/CreateSubscription",
            Subscription.getDefaultInstance(),
            Subscription.getDefaultInstance(),
            "name",
            new Right("subscriptions.create", "editor"));
    static final Rpc<DeleteSubscriptionRequest, Empty> DELETE_SUBSCRIPTION = of(
            "Subscriber/DeleteSubscription",
            DeleteSubscriptionRequest.getDefaultInstance(),
            Empty.getDefaultInstance(),
            "subscription",
            new Right("subscriptions.delete", "editor"));
    static final Rpc<PublishRequest, PublishResponse> PUBLISH = of(
            "Publisher/Publish",
            PublishRequest.getDefaultInstance(),
            PublishResponse.getDefaultInstance(),
            "topic",
            new Right("topics.publish", "publisher"));
    static final Rpc<Topic, Topic> CREATE_TOPIC = of(
            "Publisher/CreateTopic",
            Topic.getDefaultInstance(),
            Topic.getDefaultInstance(),
            "name",
            new Right("topics.create", "editor"));
    static final Rpc<ListTopicSubscriptionsRequest, ListTopicSubscriptionsResponse> LIST_TOPIC_SUBSCRIPTIONS = of(
            "Publisher/ListTopicSubscriptions",
            ListTopicSubscriptionsRequest.getDefaultInstance(),
            ListTopicSubscriptionsResponse.getDefaultInstance(),
            "topic",
            new Right("topics.get", "viewer"));

    /** Needs no right itself. Errors name the right to publish, which is the only one that it is asked about. */
    static final Rpc<TestIamPermissionsRequest, TestIamPermissionsResponse> TEST_PERMISSIONS = named(
            "google.iam.v1.IAMPolicy/TestIamPermissions",
            TestIamPermissionsRequest.getDefaultInstance(),
            TestIamPermissionsResponse.getDefaultInstance(),
            "resource",
            PUBLISH.right());

    /** An IAM permission, and the narrowest predefined role that has it. */
    record Right(String permission, String role) {
        static final Right CONSUME = new Right("subscriptions.consume", "subscriber");

        @Override
        public String toString() {
            return "pubsub." + permission + " (in roles/pubsub." + role + ")";
        }
    }

    /** The same call, with its reply read by {@code reader}. */
    <T> Rpc<Q, T> readBy(MethodDescriptor.Marshaller<T> reader) {
        return new Rpc<>(method.toBuilder(method.getRequestMarshaller(), reader).build(), routingKey, right);
    }

    private static <Q extends Message, R extends Message> Rpc<Q, R> of(
            String name, Q request, R response, String routingKey, Right right) {
        return named("google.pubsub.v1." + name, request, response, routingKey, right);
    }

    private static <Q extends Message, R extends Message> Rpc<Q, R> named(
            String fullName, Q request, R response, String routingKey, Right right) {
        return new Rpc<>(
                MethodDescriptor.newBuilder(ProtoUtils.marshaller(request), ProtoUtils.marshaller(response))
                        .setType(MethodDescriptor.MethodType.UNARY)
                        .setFullMethodName(fullName)
                        .build(),
                routingKey,
                right);
    }
}
