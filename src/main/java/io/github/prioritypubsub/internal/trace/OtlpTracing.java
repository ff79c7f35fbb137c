package io.github.prioritypubsub.internal.trace;

import io.github.prioritypubsub.api.Message;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.job.JobResult;
import io.github.prioritypubsub.internal.job.JobRunner;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Outgoing;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.AutoConfiguredOpenTelemetrySdk;
import io.opentelemetry.sdk.autoconfigure.spi.ConfigurationException;
import io.opentelemetry.sdk.resources.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Spans named as OpenTelemetry's messaging conventions have it, exported as the standard variables say. */
final class OtlpTracing implements Tracing, AutoCloseable {
    private static final String NAME = "priority-pubsub";
    private static final AttributeKey<String> SERVICE = AttributeKey.stringKey("service.name");
    /** An absent collector must not use up the time that a supervisor gives for shutdown. */
    private static final Duration LAST_EXPORT = Duration.ofSeconds(3);

    private static final TextMapGetter<Map<String, String>> ATTRIBUTES =
            (attributes, name) -> attributes == null ? null : attributes.get(name);

    private final OpenTelemetrySdk sdk;
    private final Tracer tracer;

    private OtlpTracing() {
        sdk = AutoConfiguredOpenTelemetrySdk.builder()
                .disableShutdownHook()
                .addPropertiesSupplier(() -> Map.of("otel.exporter.otlp.protocol", "http/protobuf"))
                .addPropertiesCustomizer(given -> Map.of(
                        "otel.metrics.exporter",
                        "none",
                        "otel.logs.exporter",
                        "none",
                        "otel.propagators",
                        "tracecontext"))
                .addResourceCustomizer((resource, given) -> named(resource))
                .build()
                .getOpenTelemetrySdk();
        tracer = sdk.getTracer(NAME);
    }

    static Tracing shared(Clients clients) {
        try {
            return clients.shared(OtlpTracing.class, NAME, OtlpTracing::new);
        } catch (ConfigurationException e) {
            throw new ConfigException("the OTEL_* variables cannot be used: " + e.getMessage());
        }
    }

    /** One span covers the call. A message that belongs to another trace than the first one keeps its own context. */
    @Override
    public Publication publishing(String destination, String broker, TraceContext caller, List<Outgoing> messages) {
        List<Outgoing> carrying =
                messages.stream().map(message -> caller.addTo(message, broker)).toList();
        Map<String, String> parent =
                carrying.isEmpty() ? Map.of() : carrying.get(0).attributes();
        SpanBuilder builder =
                span("publish", "send", destination, broker, parent).setSpanKind(SpanKind.PRODUCER);
        if (messages.size() > 1) {
            builder.setAttribute("messaging.batch.message_count", messages.size());
        }
        Span span = builder.startSpan();
        TraceContext own = TraceContext.read(fields(span)::get);
        return new Publication(
                carrying.stream()
                        .map(message ->
                                Objects.equals(message.attributes().get("traceparent"), parent.get("traceparent"))
                                        ? own.addTo(message.withAttributes(withoutTrace(message.attributes())), broker)
                                        : message)
                        .toList(),
                failure -> end(span, ErrorType.of(failure)));
    }

    /** Each message of a batch gets a span in its own trace. An async job's span lasts until its callback. */
    @Override
    public JobRunner processing(String queue, String broker, JobRunner runner) {
        return (messages, cancellation) -> {
            List<Span> spans = new ArrayList<>(messages.size());
            List<Message> traced = new ArrayList<>(messages.size());
            for (Message message : messages) {
                Span span = startProcessing(queue, broker, message, messages.size());
                spans.add(span);
                traced.add(within(span, message));
            }
            try {
                return Context.current()
                        .with(spans.get(0))
                        .wrap(() -> runner.start(traced, cancellation))
                        .call()
                        .whenComplete((result, failure) -> endAll(spans, result));
            } catch (Exception | Error e) {
                endAll(spans, null);
                throw e;
            }
        };
    }

    @Override
    public void close() {
        sdk.shutdown().join(LAST_EXPORT.toMillis(), TimeUnit.MILLISECONDS);
    }

    private Span startProcessing(String queue, String broker, Message message, int batchSize) {
        SpanBuilder builder = span("process", "process", queue, broker, message.attributes())
                .setSpanKind(SpanKind.CONSUMER)
                .setAttribute("messaging.message.id", message.id())
                .setAttribute("priority_pubsub.attempt", message.attempt());
        if (batchSize > 1) {
            builder.setAttribute("messaging.batch.message_count", batchSize);
        }
        return builder.startSpan();
    }

    /** {@code result} is null for a processor that threw, which the engine retries. */
    private static void endAll(List<Span> spans, @Nullable JobResult result) {
        for (int place = 0; place < spans.size(); place++) {
            end(spans.get(place), result == null ? "retry" : ErrorType.of(result.outcomeOf(place)));
        }
    }

    private SpanBuilder span(String operation, String type, String queue, String broker, Map<String, String> parent) {
        return tracer.spanBuilder(operation + " " + queue)
                .setParent(W3CTraceContextPropagator.getInstance()
                        .extract(Context.root(), TraceContext.read(parent::get).fields(), ATTRIBUTES))
                .setAttribute("messaging.system", broker)
                .setAttribute("messaging.destination.name", queue)
                .setAttribute("messaging.operation.name", operation)
                .setAttribute("messaging.operation.type", type);
    }

    private static Message within(Span span, Message message) {
        Map<String, String> attributes = withoutTrace(message.attributes());
        attributes.putAll(fields(span));
        return message.toBuilder().attributes(attributes).build();
    }

    private static Map<String, String> fields(Span span) {
        Map<String, String> fields = new HashMap<>();
        W3CTraceContextPropagator.getInstance()
                .inject(Context.root().with(span), fields, (carrier, name, value) -> fields.put(name, value));
        return fields;
    }

    private static Map<String, String> withoutTrace(Map<String, String> attributes) {
        Map<String, String> rest = new LinkedHashMap<>(attributes);
        W3CTraceContextPropagator.getInstance().fields().forEach(rest::remove);
        return rest;
    }

    private static void end(Span span, String errorType) {
        if (!errorType.isEmpty()) {
            span.setStatus(StatusCode.ERROR).setAttribute("error.type", errorType);
        }
        span.end();
    }

    private static Resource named(Resource resource) {
        return Objects.equals(
                        resource.getAttribute(SERVICE), Resource.getDefault().getAttribute(SERVICE))
                ? resource.toBuilder().put(SERVICE, NAME).build()
                : resource;
    }
}
