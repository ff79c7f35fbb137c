package io.github.prioritypubsub.internal.processor.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.prioritypubsub.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import okhttp3.HttpUrl;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class HttpConnectionsTest {
    @AutoClose
    private final ServerSocket server = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());

    private final HttpUrl url = HttpUrl.get("http://127.0.0.1:" + server.getLocalPort());

    HttpConnectionsTest() throws IOException {}

    @Test
    void everyConnectionThatStaysIdleIsClosed() throws IOException {
        try (HttpConnections pool = new HttpConnections(Duration.ofMillis(10))) {
            for (int round = 0; round < 2; round++) {
                HttpConnection connection = pool.take(null);
                connection.connect(url);
                try (Socket accepted = server.accept()) {
                    accepted.setSoTimeout((int) Wait.LIMIT.toMillis());
                    pool.giveBack(connection);

                    assertThat(accepted.getInputStream().read()).isEqualTo(-1);
                }
            }
        }
    }

    @Test
    void aClosedPoolOpensNoConnection() {
        HttpConnections pool = new HttpConnections(Duration.ofMinutes(1));
        pool.close();

        assertThatThrownBy(() -> pool.take(null).connect(url)).hasMessage("Socket closed");
    }
}
