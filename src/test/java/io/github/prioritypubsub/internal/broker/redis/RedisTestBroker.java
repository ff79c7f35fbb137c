package io.github.prioritypubsub.internal.broker.redis;

import io.github.prioritypubsub.internal.broker.selfhosted.SelfHostedTestBroker;
import io.github.prioritypubsub.internal.broker.selfhosted.ServerProcess;
import io.github.prioritypubsub.testing.Ports;
import io.github.prioritypubsub.testing.Wait;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;

/** A private redis-server. */
public final class RedisTestBroker extends SelfHostedTestBroker {
    private final int tlsPort = Ports.free();
    private final ServerProcess process;

    private RedisTestBroker(String program, String settings) {
        super(new RedisBroker(), "redis", "rediss");
        // With the default user off instead, Redis 7.0 skips transactions and scripts when it replays its log.
        // With appendfsync everysec, it holds confirmed writes in memory while the disk is busy, and a kill loses them.
        Path config = write(
                "redis.conf",
                """
                bind 127.0.0.1
                port %d
                tls-port %d
                tls-cert-file %s
                tls-key-file %s
                tls-ca-cert-file %s
                tls-auth-clients no
                appendonly yes
                appendfsync always
                save ""
                requirepass unused
                user %s on >%s ~* &* +@all
                """.formatted(port, tlsPort, certificateFile, keyFile, caFile, USER, PASSWORD) + settings);
        process = new ServerProcess(directory, Map.of(), program, config);
    }

    public static RedisTestBroker start() {
        return start("redis-server", "");
    }

    public static RedisTestBroker startWithoutPersistence() {
        return start("redis-server", "appendonly no");
    }

    /** {@code settings} are more lines of its config. */
    static RedisTestBroker start(String program, String settings) {
        RedisTestBroker broker = new RedisTestBroker(program, settings);
        broker.up();
        return broker;
    }

    /** How many commands the server has run, those inside scripts included. */
    public long commands() {
        try (Jedis client = connect()) {
            return count(client.info("stats"), "total_commands_processed:");
        }
    }

    /** The number after {@code label} in an answer to INFO, or 0. */
    static long count(String info, String label) {
        Matcher number = Pattern.compile(label + "(\\d+)").matcher(info);
        return number.find() ? Long.parseLong(number.group(1)) : 0;
    }

    /** An ordinary client. */
    Jedis connect() {
        return new Jedis(
                new HostAndPort("127.0.0.1", port),
                DefaultJedisClientConfig.builder()
                        .serverDefaultProtocol()
                        .timeoutMillis((int) Wait.LIMIT.toMillis())
                        .user(USER)
                        .password(PASSWORD)
                        .build());
    }

    @Override
    public void up() {
        process.start("Ready to accept connections");
    }

    @Override
    public int tlsPort() {
        return tlsPort;
    }

    @Override
    protected ServerProcess process() {
        return process;
    }
}
