# What quic:// links, both in Mayfly's build and once it is installed.
find_package(PkgConfig REQUIRED)
pkg_check_modules(mayfly_quic REQUIRED IMPORTED_TARGET GLOBAL libngtcp2_crypto_gnutls libngtcp2>=0.12 gnutls)
