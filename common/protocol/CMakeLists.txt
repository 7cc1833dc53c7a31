mayfly_add_module(protocol
  SOURCES block.cpp datagram.cpp decoded_size.cpp entry_count.cpp framing.cpp goodbye_text.cpp held_rows.cpp
    identity.cpp journal.cpp memory_budget.cpp message_stream.cpp morph.cpp replica.cpp tick_changes.cpp
    tick_decoder.cpp tick_encoder.cpp
  EXPORTS blob_change.h block.h datagram.h decoded_size.h entry_count.h goodbye_text.h held_rows.h identity.h
    journal.h memory_budget.h message_stream.h morph.h parse_message.h precision.h protocol.h replica.h
    tick_changes.h tick_decoder.h tick_encoder.h wire_authority.h wire_enums.h
  PUBLIC schema)
mayfly_add_protobuf_classes(mayfly_protocol wire)
