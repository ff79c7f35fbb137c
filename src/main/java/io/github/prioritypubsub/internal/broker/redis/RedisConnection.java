package io.github.prioritypubsub.internal.broker.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;

/** A connection that can wait for a new entry without holding it. XREAD sends the entry whole, whatever its size. */
final class RedisConnection extends Connection {
    private static final int CHUNK = 8192;
    private static final int LINE_END = 2;

    private final Socket socket;

    RedisConnection(Socket socket, JedisClientConfig login) {
        super(() -> socket, login);
        this.socket = socket;
    }

    /** Returns the streams that have an entry after the id given for them, as soon as there is one. */
    List<String> awaitEntries(Map<String, String> afterIds, long millis) {
        sendCommand(new CommandArguments(Protocol.Command.XREAD)
                .addObjects("COUNT", 1, "BLOCK", millis, "STREAMS")
                .addObjects(afterIds.keySet())
                .addObjects(afterIds.values()));
        flush();
        try {
            // Jedis has read every earlier reply whole, so its own buffer is empty.
            return streamNames(new RedisInputStream(socket.getInputStream(), CHUNK));
        } catch (JedisDataException e) {
            // A primary that becomes a replica ends each wait with an error, and then closes the connection.
            setBroken();
            throw e;
        } catch (IOException | JedisConnectionException e) {
            setBroken();
            throw new JedisConnectionException(e);
        }
    }

    private static List<String> streamNames(RedisInputStream in) {
        List<String> names = new ArrayList<>();
        if (in.peek(Protocol.MINUS_BYTE)) {
            throw new JedisDataException(in.readLine().substring(1));
        }
        for (int streams = length(in); streams > 0; streams--) {
            length(in);
            int length = length(in);
            names.add(new String(readFully(in, length + LINE_END), 0, length, UTF_8));
            skip(in);
        }
        return names;
    }

    private static void skip(RedisInputStream in) {
        boolean array = in.peek(Protocol.ASTERISK_BYTE);
        int length = length(in);
        if (array) {
            for (int i = 0; i < length; i++) {
                skip(in);
            }
        } else if (length >= 0) {
            for (long left = (long) length + LINE_END; left > 0; left -= CHUNK) {
                readFully(in, (int) Math.min(left, CHUNK));
            }
        }
    }

    /** {@code readNBytes} ends with a read of no bytes, on which this stream blocks. */
    private static byte[] readFully(RedisInputStream in, int count) {
        byte[] bytes = new byte[count];
        for (int filled = 0; filled < count; ) {
            filled += in.read(bytes, filled, count - filled);
        }
        return bytes;
    }

    /** Reads the line that starts an array or a string. It is -1 for none. */
    private static int length(RedisInputStream in) {
        in.readByte();
        return in.readIntCrLf();
    }
}
