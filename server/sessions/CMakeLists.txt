mayfly_add_module(sessions
  SOURCES acceptor.cpp authenticator.cpp handshake_queue.cpp key_set.cpp key_set_cache.cpp
    per_address_limiter.cpp public_key_forms.cpp session_table.cpp
    token_key.cpp tokens.cpp
  EXPORTS acceptor.h authenticator.h handshake_queue.h incoming_link.h key_set.h token_key.h
  PUBLIC log options peers)
target_link_libraries(mayfly_sessions PRIVATE OpenSSL::Crypto "$<BUILD_INTERFACE:cpp-jwt::cpp-jwt>")
