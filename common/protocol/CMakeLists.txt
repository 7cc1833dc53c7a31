mayfly_add_module(protocol
  SOURCES bit_planes.cpp blob_change.cpp block_decoder.cpp block_encoder.cpp change_set_builder.cpp client_replica.cpp
    datagram_decoder.cpp datagram_encoder.cpp decoded_size.cpp entry_count.cpp framing.cpp goodbye_text.cpp group.cpp
    held_rows.cpp identity.cpp journal.cpp latest_lane.cpp memory_budget.cpp message_stream.cpp pending_requests.cpp
    recent_movement.cpp replica.cpp replica_diff.cpp room_messages.cpp row_updates.cpp tick_changes.cpp tick_decoder.cpp tick_encoder.cpp
    tick_parser.cpp
  EXPORTS byte_io.h authors.h blob_change.h block.h change_set.h client_replica.h datagram.h decoded_size.h entry_count.h event_payload.h frame_expansion.h
    goodbye_text.h held_rows.h identity.h journal.h memory_budget.h message_stream.h parse_message.h pending_requests.h
    precision.h protocol.h recent_movement.h replica.h room_messages.h row_batch.h row_list.h tick_changes.h tick_encoder.h wire_authority.h
    wire_enums.h wrapping.h
  PUBLIC schema)
mayfly_add_protobuf_classes(mayfly_protocol wire)
mayfly_add_vector_source(mayfly_protocol bit_planes_vector.cpp)
