package io.github.prioritypubsub.internal.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import io.github.prioritypubsub.internal.config.ConfigException;
import io.github.prioritypubsub.internal.daemon.Config;
import io.github.prioritypubsub.internal.server.ReloadRoute;
import io.github.prioritypubsub.internal.server.ServerSettings;
import io.github.prioritypubsub.internal.server.status.Status;
import java.io.IOException;
import java.net.Proxy;
import java.time.Duration;
import java.util.Optional;
import okhttp3.HttpUrl;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** Calls the HTTP API of the running daemon that listens where a config says. */
final class ReplicaClient {
    private static final long LONGEST_REPLY = 32 << 20;
    private static final ObjectMapper MAPPER = new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            // The daemon may be of a later version.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private final ServerSettings server;
    private final String url;

    ReplicaClient(Config config) {
        this(config.origin(), config.server());
    }

    ReplicaClient(String origin, Optional<ServerSettings> settings) {
        server = settings.orElseThrow(() -> new UsageException(origin + " opens no port, so its daemon cannot be"
                + " asked; add \"server\": {\"listen\": \"127.0.0.1:9090\"} and restart the daemon"));
        if (server.port() == 0) {
            throw new UsageException(
                    "server.listen has port 0, so the daemon's port is not known; set the one that its log names");
        }
        url = server.url(server.port());
    }

    String url() {
        return url;
    }

    Status status() {
        return call(new Request.Builder().url(path("status").build()), Status.class);
    }

    Status.Switched setPaused(String queue, boolean paused) {
        boolean fitsPath = !queue.equals(".") && !queue.equals("..");
        HttpUrl.Builder target =
                path("queues").addPathSegment(fitsPath ? queue : "-").addPathSegment(paused ? "pause" : "resume");
        if (!fitsPath) {
            target.addQueryParameter("queue", queue);
        }
        return call(new Request.Builder().url(target.build()).post(RequestBody.EMPTY), Status.Switched.class);
    }

    /** @throws ConfigException if the daemon refuses its file */
    ReloadRoute.Reloaded reload() {
        return call(
                new Request.Builder().url(path("reload").build()).post(RequestBody.EMPTY), ReloadRoute.Reloaded.class);
    }

    private HttpUrl.Builder path(String first) {
        return HttpUrl.get(url).newBuilder().addPathSegment("v1").addPathSegment(first);
    }

    private <T> T call(Request.Builder request, Class<T> type) {
        if (server.token() != null) {
            request.header("Authorization", "Bearer " + server.token());
        }
        OkHttpClient client = new OkHttpClient.Builder()
                .proxy(Proxy.NO_PROXY)
                .followRedirects(false)
                .callTimeout(Duration.ofSeconds(10))
                .build();
        try (Response response = client.newCall(request.build()).execute()) {
            return read(response, type);
        } catch (IOException e) {
            throw new CommandException(
                    "no daemon answers at " + url + " (" + e.getMessage() + "); run this on the daemon's host or in"
                            + " its container, with the server section that it started with",
                    e);
        } finally {
            client.connectionPool().evictAll();
        }
    }

    private <T> T read(Response response, Class<T> type) throws IOException {
        if (response.code() == 401) {
            throw new CommandException("the daemon at " + url + " wants another token; set server.token to its own");
        }
        try {
            JsonNode body = MAPPER.readTree(response.peekBody(LONGEST_REPLY).bytes());
            if (response.isSuccessful() && (body.has("replica") || body.has("changes"))) {
                return MAPPER.treeToValue(body, type);
            } else if (body.path("error").path("code").asText().equals(ReloadRoute.REFUSED)) {
                throw new ConfigException("nothing was changed: "
                        + body.path("error").path("message").asText());
            } else if (body.path("error").has("message")) {
                throw new CommandException(
                        url + ": " + body.path("error").path("message").asText());
            }
            throw new CommandException(notOurDaemon(response));
        } catch (JsonProcessingException e) {
            throw new CommandException(notOurDaemon(response), e);
        }
    }

    private String notOurDaemon(Response response) {
        return "what listens at " + url + " is not this daemon (it answered HTTP " + response.code()
                + "); check server.listen";
    }
}
