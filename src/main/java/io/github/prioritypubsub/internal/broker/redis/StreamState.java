package io.github.prioritypubsub.internal.broker.redis;

import io.github.prioritypubsub.internal.queue.BrokerException;
import java.util.List;
import redis.clients.jedis.Protocol;

/**
 * What can be learned of a stream without changing it.
 *
 * @param expires whether its key has a time to live
 * @param deniedCommands those that receiving needs and the user may not run
 */
record StreamState(boolean exists, boolean hasOtherGroups, boolean expires, List<String> deniedCommands) {
    /** Refuses a server that is too old to receive from. */
    static StreamState of(QueueScript script) {
        requireExclusiveRanges(script);
        RespReply reply = script.run("inspect");
        long otherGroups = reply.get(0).number();
        return new StreamState(
                otherGroups >= 0,
                otherGroups > 0,
                reply.get(1).number() == 1,
                reply.get(2).list().stream().map(RespReply::text).toList());
    }

    String denial() {
        return "the user may not run " + String.join(", ", deniedCommands) + ", which receiving needs";
    }

    /** Tests for Redis 6.2 by a feature that came with it, since this user may not be allowed to read the version. */
    private static void requireExclusiveRanges(QueueScript script) {
        try {
            script.redis().call(Protocol.Command.XRANGE, script.layout().stream(), "(0-1", "(0-2");
        } catch (BrokerException e) {
            if (!e.getMessage().matches("(?s).*(Invalid stream ID|unknown command).*")) {
                throw e;
            }
            RedisInfo info = RedisInfo.of(script.redis());
            if (info.get("redis_mode").equals("sentinel")
                    || info.get("server_mode").equals("sentinel")) {
                throw e;
            }
            throw script.settings()
                    .refused(script.settings().server() + " runs "
                            + info.product().orElse("an older version")
                            + ", and Redis 6.2 or newer is needed; upgrade it");
        }
    }
}
