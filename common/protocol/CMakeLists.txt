mayfly_add_module(protocol
  SOURCES block.cpp change_set_builder.cpp client_replica.cpp datagram.cpp decoded_size.cpp entry_count.cpp framing.cpp
    goodbye_text.cpp held_rows.cpp identity.cpp journal.cpp latest_lane.cpp memory_budget.cpp message_stream.cpp
    pending_requests.cpp replica.cpp replica_diff.cpp row_updates.cpp tick_changes.cpp tick_decoder.cpp
    tick_encoder.cpp tick_parser.cpp
  EXPORTS blob_change.h change_set.h client_replica.h datagram.h decoded_size.h entry_count.h goodbye_text.h
    held_rows.h identity.h journal.h memory_budget.h message_stream.h parse_message.h pending_requests.h precision.h
    protocol.h replica.h row_batch.h tick_changes.h tick_encoder.h wire_authority.h wire_enums.h
  PUBLIC schema)
mayfly_add_protobuf_classes(mayfly_protocol wire)
