FROM debian:bookworm-slim AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN cmake --preset default && cmake --build --preset default --parallel "$(nproc)" \
      --target fleet-host fleet-bots mayfly mayfly-server

FROM debian:bookworm-slim
# curl is for the health check, and ca-certificates for an identity provider's key set.
RUN apt-get update && apt-get install --yes --no-install-recommends \
      ca-certificates curl libcpp-httplib0.11 libfmt9 libgnutls30 libhwy1 libnats3.4 libngtcp2-9 \
      libngtcp2-crypto-gnutls2 libpq5 libprometheus-cpp-core1.0 libprotobuf32 libspdlog1.10 libsqlite3-0 libssl3 libwslay1 \
      libstdc++6 libtomlplusplus3 libutf8proc2 libzstd1 zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/build/bin/fleet-* /source/build/bin/mayfly /source/build/bin/mayfly-server /usr/local/bin/
COPY deploy/make-secrets /usr/local/bin/
# A new volume takes its owner from these. The other containers run as the same user, so they can read the secrets.
RUN install --directory --owner=65534 --group=65534 /store /secrets/server /secrets/clients /secrets/admin
USER 65534:65534
EXPOSE 7777 9090
CMD ["fleet-host", "--help"]
