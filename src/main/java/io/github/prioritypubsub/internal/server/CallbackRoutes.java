package io.github.prioritypubsub.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.prioritypubsub.internal.job.Callbacks;
import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;

/** Where an application reports on a job that it took with 202. The job's token is all the credentials they need. */
public final class CallbackRoutes implements Router.Routes {
    private static final int LONGEST_REASON = 4096;

    /** The rest of a reason is read up to here, since most clients send all of it before they read the answer. */
    private static final int LONGEST_BODY = 1 << 20;

    @Override
    public void addTo(Router router) {
        for (Callbacks.CallbackKind report : Callbacks.CallbackKind.values()) {
            router.openPost(Callbacks.PATH + "{token}/" + report.word(), context -> take(report, context));
        }
    }

    private static void take(Callbacks.CallbackKind report, Context context) throws IOException {
        String token = context.pathParam("token");
        // Only the job's own application may keep a thread waiting for a body.
        String reason = Callbacks.PROCESS.isWaiting(token) ? reason(context) : "";
        if (!Callbacks.PROCESS.report(token, report, reason)) {
            throw new ApiException(
                    409,
                    "lease_lost",
                    "the job is no longer yours: it has ended or timed out, or the daemon has stopped since");
        }
        context.status(204);
    }

    /** Not charged to the memory budget: waiting jobs may have filled it, and only their callbacks can free it. */
    private static String reason(Context context) throws IOException {
        InputStream body = context.req().getInputStream();
        byte[] start = body.readNBytes(LONGEST_REASON);
        if (start.length == LONGEST_REASON) {
            long unused = body.skip(LONGEST_BODY);
        }
        return new String(start, UTF_8);
    }
}
