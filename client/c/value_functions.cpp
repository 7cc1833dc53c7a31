#include "client_table.h"
#include "json/json_codec.h"
#include "json/json_document.h"
#include "json/world_file.h"
#include "numbers.h"
#include "options.h"

namespace mayfly::detail {
namespace {

constexpr auto writable = ValueSlot::Access::Writable;

/// Runs `work(self, value, at)` for a function that reads one field.
template <class T, class Work>
mayfly_status read_field(mayfly_client client, mayfly_value value, const mayfly_field& field, T* result, Work work) {
  return answer(client, result, [&](ApiClient& self) {
    const DynamicValue view = self.memory().find(value).view();
    return work(self, view, DynamicField(view.type(), path_of(field)));
  });
}

template <class Work>
mayfly_status write_field(mayfly_client client, mayfly_value value, const mayfly_field& field, Work work) {
  return act(client, [&](ApiClient& self) {
    const DynamicValue view = self.open_for_writing(self.memory().find(value));
    work(self, view, DynamicField(view.type(), path_of(field)));
  });
}

mayfly_status set_number(mayfly_client client, mayfly_value value, const mayfly_field& field, Number number) {
  return write_field(client, value, field,
                     [number](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) {
                       write_number(view, at, number);
                     });
}

void require_text(const DynamicField& at) {
  if (at.is_list() || is_scalar(at.field->type) || at.field->message != nullptr)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " is not a string or bytes");
}

const MessageType& message_of(const DynamicField& at) {
  if (at.is_list() || at.field->message == nullptr)
    refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " is not one message");
  return *at.field->message;
}

const DynamicType& item_of(ApiClient& self, const DynamicField& at) {
  if (!at.is_list()) refuse(MAYFLY_ERROR_INVALID_ARGUMENT, at.describe() + " is not a list or a map");
  return self.schema().item_of(*at.parent, *at.field);
}

/// By name, since the standard schema and the game's each have the standard messages.
std::string encode_as(ApiClient& self, mayfly_value value, const MessageType& expected) {
  const DynamicValue view = self.memory().find(value).view();
  const std::string& name = view.type().message->name;
  if (name != expected.name)
    refuse(MAYFLY_ERROR_BAD_HANDLE, "expected " + expected.name + ", but that value is " + name);
  return view.encode();
}

}  // namespace

extern "C" {

mayfly_status mayfly_new_value(mayfly_client client, mayfly_type type, mayfly_value* value) {
  return answer(client, value, [&](ApiClient& self) { return self.memory().add_default(self.type(type)); });
}

mayfly_status mayfly_get_double(mayfly_client client, mayfly_value value, mayfly_field field, double* number) {
  return read_field(client, value, field, number,
                    [](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) {
                      return as_double(read_number(view, at));
                    });
}

mayfly_status mayfly_get_int64(mayfly_client client, mayfly_value value, mayfly_field field, std::int64_t* number) {
  return read_field(client, value, field, number,
                    [](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) {
                      return as_int64(read_number(view, at), at);
                    });
}

mayfly_status mayfly_get_uint64(mayfly_client client, mayfly_value value, mayfly_field field, std::uint64_t* number) {
  return read_field(client, value, field, number,
                    [](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) {
                      return as_uint64(read_number(view, at), at);
                    });
}

mayfly_status mayfly_set_double(mayfly_client client, mayfly_value value, mayfly_field field, double number) {
  return set_number(client, value, field, number);
}

mayfly_status mayfly_set_int64(mayfly_client client, mayfly_value value, mayfly_field field, std::int64_t number) {
  return set_number(client, value, field, number);
}

mayfly_status mayfly_set_uint64(mayfly_client client, mayfly_value value, mayfly_field field, std::uint64_t number) {
  return set_number(client, value, field, number);
}

mayfly_status mayfly_get_string(mayfly_client client, mayfly_value value, mayfly_field field, mayfly_string* text) {
  return read_field(client, value, field, text, [](ApiClient& self, const DynamicValue& view, const DynamicField& at) {
    require_text(at);
    return self.memory().string(view.payload(at));
  });
}

mayfly_status mayfly_set_string(mayfly_client client, mayfly_value value, mayfly_field field, const char* data,
                                std::size_t size) {
  return write_field(client, value, field, [&](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) {
    require_text(at);
    view.set_payload(at, bytes_of(data, size));
  });
}

mayfly_status mayfly_get_message(mayfly_client client, mayfly_value value, mayfly_field field, mayfly_value* message) {
  return read_field(client, value, field, message,
                    [](ApiClient& self, const DynamicValue& view, const DynamicField& at) {
                      const DynamicType& type = self.schema().part(message_of(at));
                      return self.memory().add_message(type, view.payload(at), writable);
                    });
}

mayfly_status mayfly_set_message(mayfly_client client, mayfly_value value, mayfly_field field, mayfly_value message) {
  return write_field(client, value, field, [&](ApiClient& self, const DynamicValue& view, const DynamicField& at) {
    view.set_payload(at, encode_as(self, message, message_of(at)));
  });
}

mayfly_status mayfly_get_items(mayfly_client client, mayfly_value value, mayfly_field field, mayfly_values* items) {
  return read_field(client, value, field, items, [](ApiClient& self, const DynamicValue& view, const DynamicField& at) {
    const DynamicType& type = item_of(self, at);
    return self.memory().list<mayfly_values>(
        view.items(at), [&](const std::string& item) { return self.memory().add_message(type, item, writable); });
  });
}

mayfly_status mayfly_set_items(mayfly_client client, mayfly_value value, mayfly_field field, const mayfly_value* items,
                               std::size_t count) {
  return write_field(client, value, field, [&](ApiClient& self, const DynamicValue& view, const DynamicField& at) {
    const MessageType& type = *item_of(self, at).message;
    std::vector<std::string> encoded;
    for (const mayfly_value item : span_of(items, count, "the array of items"))
      encoded.push_back(encode_as(self, item, type));
    view.set_items(at, encoded);
  });
}

mayfly_status mayfly_new_item(mayfly_client client, mayfly_value value, mayfly_field field, mayfly_value* item) {
  return read_field(client, value, field, item,
                    [](ApiClient& self, const DynamicValue& /*view*/, const DynamicField& at) {
                      return self.memory().add_default(item_of(self, at));
                    });
}

mayfly_status mayfly_has_field(mayfly_client client, mayfly_value value, mayfly_field field, bool* has) {
  return read_field(client, value, field, has,
                    [](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) { return view.has(at); });
}

mayfly_status mayfly_clear_field(mayfly_client client, mayfly_value value, mayfly_field field) {
  return write_field(client, value, field,
                     [](ApiClient& /*self*/, const DynamicValue& view, const DynamicField& at) { view.clear(at); });
}

mayfly_status mayfly_get_protobuf(mayfly_client client, mayfly_value value, mayfly_string* bytes) {
  return answer(client, bytes,
                [&](ApiClient& self) { return self.memory().string(self.memory().find(value).view().encode()); });
}

mayfly_status mayfly_get_blobs(mayfly_client client, mayfly_value value, mayfly_string* bytes) {
  return answer(client, bytes,
                [&](ApiClient& self) { return self.memory().string(self.memory().find(value).view().encode_blobs()); });
}

mayfly_status mayfly_set_protobuf(mayfly_client client, mayfly_value value, const void* data, std::size_t size) {
  return act(client,
             [&](ApiClient& self) { self.open_for_writing(self.memory().find(value)).decode(bytes_of(data, size)); });
}

mayfly_status mayfly_get_json(mayfly_client client, mayfly_value value, mayfly_string* json) {
  return answer(client, json, [&](ApiClient& self) {
    const DynamicValue view = self.memory().find(value).view();
    const DynamicType& type = view.type();
    const JsonCodec& codec = self.json_for(type);
    const ComponentType* component =
        type.component != nullptr ? codec.model().find_component(type.component_id) : nullptr;
    const Result<Json> written = component != nullptr
                                     ? codec.write(*component, view.encode())
                                     : codec.write(*codec.model().find_message(type.message->name), view.encode());
    if (!written) throw ErrorException(written.error());
    return self.memory().string(to_text(*written));
  });
}

mayfly_status mayfly_set_json(mayfly_client client, mayfly_value value, const char* json) {
  return act(client, [&](ApiClient& self) {
    const DynamicValue view = self.open_for_writing(self.memory().find(value));
    const JsonCodec& codec = self.json_for(view.type());
    const MessageType& type = *codec.model().find_message(view.type().message->name);
    const std::string_view text = not_null(json, "the JSON");
    try {
      view.decode(parse_json(text).read([&](const Json& root) { return codec.read(type, root); }));
    } catch (const JsonError& error) {
      refuse(MAYFLY_ERROR_MALFORMED, describe_error("JSON", text, error));
    }
  });
}
}

}  // namespace mayfly::detail
