# The build image needs JDK 25. The runtime image needs bash and glibc.
ARG BUILD_IMAGE=eclipse-temurin:25-jdk
ARG RUNTIME_IMAGE=debian:13-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /src
COPY . .
# The launcher's own start-up cache fits only this stage's JVM.
RUN scripts/install /opt/priority-pubsub && rm /opt/priority-pubsub/lib/*.jsa
RUN jlink --output /opt/java --strip-java-debug-attributes --no-header-files --no-man-pages \
    --add-modules java.se,jdk.charsets,jdk.httpserver,jdk.management,jdk.naming.dns,jdk.net,jdk.unsupported
# Native libraries would otherwise be written to /tmp at each start, and /tmp may be read-only or noexec.
# SQLite would then fail, and TLS would fall back to the JDK's slower ciphers.
RUN sqlite=org/sqlite/native/Linux/$(uname -m) \
    && jar -xf target/priority-pubsub.jar "$sqlite" META-INF/native \
    && find "$sqlite" META-INF/native \( -name libsqlitejdbc.so -o -name "*$(uname -m | sed s/aarch64/aarch_64/).so" \) \
        -exec install -D -m 644 -t /opt/native {} +

FROM ${RUNTIME_IMAGE}
COPY --from=build /opt/java /opt/java
# On the JVM's default library path.
COPY --from=build /opt/native /usr/java/packages/lib
COPY --from=build /opt/priority-pubsub /opt/priority-pubsub
ENV JAVA_HOME=/opt/java PATH=/opt/priority-pubsub/bin:$PATH LANG=C.UTF-8
# A rehearsed delivery trains the start-up cache, which fits only this JVM, this jar and these flags.
# Left to itself, the JVM would turn compressed pointers off on a large host, and then reject the cache.
RUN lib=/opt/priority-pubsub/lib \
    && echo "-XX:-UsePerfData -XX:+UseCompressedOops -Dorg.sqlite.lib.path=/usr/java/packages/lib" >$lib/priority-pubsub.options \
    && /opt/java/bin/java @$lib/priority-pubsub.options -XX:AOTCacheOutput=$lib/priority-pubsub.aot -Xlog:aot=error \
        -XX:+UseSerialGC -XX:TieredStopAtLevel=1 --enable-native-access=ALL-UNNAMED -Dpriority-pubsub.native-aes=true \
        -cp $lib/priority-pubsub.jar io.github.prioritypubsub.internal.cli.Rehearsal \
    && echo "-XX:AOTCache=$lib/priority-pubsub.aot" >>$lib/priority-pubsub.options \
    && useradd --uid 10001 --home-dir /data --no-create-home priority-pubsub \
    && install -d -o 10001 /data
USER 10001
# Mount the config at /data/config.json. A SQLite store is kept here too.
WORKDIR /data
# The launcher replaces itself with Java, so signals reach the daemon.
ENTRYPOINT ["priority-pubsub"]
