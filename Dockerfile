FROM debian:bookworm-slim AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN cmake --preset default && cmake --build --preset default --parallel "$(nproc)" \
      --target arena-server arena-worker arena-client mayfly mayfly-server

FROM debian:bookworm-slim
# curl is for the health check.
RUN apt-get update && apt-get install --yes --no-install-recommends \
      curl libbox2d2 libcpp-httplib0.11 libfmt9 libgnutls30 libhwy1 libngtcp2-9 libngtcp2-crypto-gnutls2 \
      libprometheus-cpp-core1.0 libprotobuf32 libsdl2-2.0-0 libsdl2-image-2.0-0 \
      libsdl2-ttf-2.0-0 libspdlog1.10 libsqlite3-0 libssl3 libstdc++6 libtomlplusplus3 libzstd1 zlib1g \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/build/bin/arena-* /source/build/bin/mayfly /source/build/bin/mayfly-server /usr/local/bin/
COPY deploy/make-secrets /usr/local/bin/
# A new volume takes its owner from these. Prometheus's image has the same user, so it can read the admin token.
RUN install --directory --owner=65534 --group=65534 /store /captures /secrets/server /secrets/clients /secrets/admin
USER 65534:65534
EXPOSE 7777 9090
CMD ["arena-server", "--help"]
