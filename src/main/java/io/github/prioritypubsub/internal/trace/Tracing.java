package io.github.prioritypubsub.internal.trace;

import io.github.prioritypubsub.internal.job.JobRunner;
import io.github.prioritypubsub.internal.queue.Clients;
import io.github.prioritypubsub.internal.queue.Outgoing;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Makes spans, or does nothing. Only {@link OtlpTracing} touches OpenTelemetry. */
public interface Tracing {
    Tracing OFF = new Tracing() {};

    /**
     * What this process's environment asks for. Closing {@code clients} sends the last spans.
     *
     * @throws ConfigException if a variable has a value that cannot be used
     */
    static Tracing shared(Clients clients) {
        return isAsked(System.getenv()) ? OtlpTracing.shared(clients) : OFF;
    }

    /** Tracing is on only if an endpoint or an exporter is set. The SDK alone would export to localhost by default. */
    static boolean isAsked(Map<String, String> environment) {
        UnaryOperator<String> value = name -> environment.getOrDefault(name, "").strip();
        String exporter = value.apply("OTEL_TRACES_EXPORTER");
        return !value.apply("OTEL_SDK_DISABLED").equalsIgnoreCase("true")
                && !exporter.equalsIgnoreCase("none")
                && !(exporter.isEmpty()
                        && value.apply("OTEL_EXPORTER_OTLP_ENDPOINT").isEmpty()
                        && value.apply("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").isEmpty());
    }

    /** Begins a publish on behalf of {@code caller}. */
    default Publication publishing(String destination, String broker, TraceContext caller, List<Outgoing> messages) {
        return new Publication(
                messages.stream().map(message -> caller.addTo(message, broker)).toList(), failure -> {});
    }

    /** {@code runner}, with a span around each attempt. */
    default JobRunner processing(String queue, String broker, JobRunner runner) {
        return runner;
    }
}
