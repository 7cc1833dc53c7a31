#!/usr/bin/env bash
# Fails if a program that links only mayfly::session uses sockets, TLS, compression, logging or threads.
set -euo pipefail

uses=$(nm --demangle "$1" && ldd "$1")
# Without this, a stripped program would pass.
grep -q 'ClientSession::receive' <<<"$uses"
if grep -E 'asio::|SSL_|EVP_|ZSTD_|spdlog::|std::j?thread|pthread_create| U (socket|connect)@|lib(ssl|crypto|gnutls|zstd|spdlog)' <<<"$uses"; then
  exit 1
fi
