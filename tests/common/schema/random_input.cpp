#include "random_input.h"

#include <everything.mayfly.h>
#include <google/protobuf/dynamic_message.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <array>
#include <bit>
#include <set>

#include "schema/descriptor_set.h"
#include "schema/message_type.h"
#include "schema/model.h"

namespace mayfly::test {
namespace {

namespace protobuf = google::protobuf;
using protobuf::FieldDescriptor;

const detail::SchemaModel& model() { return *detail::SchemaAccess::model(everything::schema()); }

std::unique_ptr<protobuf::Message> make_message(const std::string& name) {
  static const detail::DescriptorSet set(model().descriptors());
  static protobuf::DynamicMessageFactory factory;
  const protobuf::Descriptor* type = set.files().front()->pool()->FindMessageTypeByName(name);
  return std::unique_ptr<protobuf::Message>(factory.GetPrototype(type)->New());
}

class Filler {
 public:
  explicit Filler(Random& random) : random_(random) {}

  void fill(protobuf::Message& message, int depth) {
    const protobuf::Descriptor& type = *message.GetDescriptor();
    for (int index = 0; index < type.field_count(); ++index) {
      const FieldDescriptor& field = *type.field(index);
      if (random_.below(6) < static_cast<std::uint64_t>(depth) + 1) continue;
      if (field.is_map()) {
        fill_map(message, field, depth);
        continue;
      }
      for (auto count = field.is_repeated() ? random_.below(4) : 1; count != 0; --count) put(message, field, depth);
      drop_if_empty(message, field);
    }
  }

 private:
  /// A struct cannot tell a plain message that is empty from one that is absent.
  static void drop_if_empty(protobuf::Message& message, const FieldDescriptor& field) {
    const detail::MessageType& type = *model().find_message(message.GetDescriptor()->full_name());
    if (!type.find(static_cast<std::uint32_t>(field.number()))->flattens()) return;
    const protobuf::Reflection& reflection = *message.GetReflection();
    if (reflection.GetMessage(message, &field).ByteSizeLong() == 0) reflection.ClearField(&message, &field);
  }

  void fill_map(protobuf::Message& message, const FieldDescriptor& field, int depth) {
    std::set<std::string> keys;
    for (auto count = random_.below(4); count != 0; --count) {
      protobuf::Message& entry = *message.GetReflection()->AddMessage(&message, &field);
      put(entry, *field.message_type()->map_key(), depth);
      if (keys.insert(entry.SerializeAsString()).second) {
        put(entry, *field.message_type()->map_value(), depth);
      } else {
        message.GetReflection()->RemoveLast(&message, &field);
      }
    }
  }

  void put(protobuf::Message& message, const FieldDescriptor& field, int depth) {
    using protobuf::Reflection;
    const Reflection& reflection = *message.GetReflection();
    const auto store = [&](auto add, auto set, auto value) {
      (reflection.*(field.is_repeated() ? add : set))(&message, &field, value);
    };
    const std::uint64_t wide = edgy_bits(64);
    const auto narrow = static_cast<std::uint32_t>(edgy_bits(32));
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_BOOL:
        return store(&Reflection::AddBool, &Reflection::SetBool, wide % 2 != 0);
      case FieldDescriptor::CPPTYPE_ENUM:
        return store(&Reflection::AddEnumValue, &Reflection::SetEnumValue, static_cast<int>(narrow));
      case FieldDescriptor::CPPTYPE_INT32:
        return store(&Reflection::AddInt32, &Reflection::SetInt32, static_cast<std::int32_t>(narrow));
      case FieldDescriptor::CPPTYPE_INT64:
        return store(&Reflection::AddInt64, &Reflection::SetInt64, static_cast<std::int64_t>(wide));
      case FieldDescriptor::CPPTYPE_UINT32:
        return store(&Reflection::AddUInt32, &Reflection::SetUInt32, narrow);
      case FieldDescriptor::CPPTYPE_UINT64:
        return store(&Reflection::AddUInt64, &Reflection::SetUInt64, wide);
      case FieldDescriptor::CPPTYPE_FLOAT:
        return store(&Reflection::AddFloat, &Reflection::SetFloat, std::bit_cast<float>(narrow));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return store(&Reflection::AddDouble, &Reflection::SetDouble, std::bit_cast<double>(wide));
      case FieldDescriptor::CPPTYPE_STRING:
        return field.is_repeated() ? reflection.AddString(&message, &field, text(field))
                                   : reflection.SetString(&message, &field, text(field));
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return fill(field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                        : *reflection.MutableMessage(&message, &field),
                    depth + 1);
    }
  }

  /// Mostly 0, -1, the extremes, -0 and NaN, and numbers of each length.
  std::uint64_t edgy_bits(unsigned width) {
    const std::uint64_t sign = std::uint64_t{1} << (width - 1);
    const std::uint64_t any = random_.bits();
    const std::array<std::uint64_t, 7> choices{0, 1, ~0ULL, sign, sign - 1, any, any >> random_.below(64)};
    return choices.at(random_.below(choices.size()));
  }

  std::string text(const FieldDescriptor& field) {
    using namespace std::string_view_literals;
    constexpr std::array letters{"a"sv, "Z"sv, "\0"sv, "\u00E9"sv, "\u20AC"sv, "\U0010FFFF"sv};
    std::string text;
    for (auto count = random_.below(random_.below(20) == 0 ? 200 : 4); count != 0; --count) {
      if (field.type() == FieldDescriptor::TYPE_BYTES) {
        text += static_cast<char>(random_.bits());
      } else {
        text += letters.at(random_.below(letters.size()));
      }
    }
    return text;
  }

  Random& random_;
};

}  // namespace

std::string Random::mutate(std::string bytes) {
  for (auto count = 1 + below(3); count != 0 && !bytes.empty(); --count) {
    const std::size_t place = below(bytes.size());
    const std::uint64_t accident = below(8);
    if (accident == 0) {
      bytes.erase(place, 1 + below(8));
    } else if (accident == 1) {
      const std::size_t from = below(bytes.size());
      bytes.insert(place, bytes.substr(from, 1 + below(16)));
    } else if (accident == 2) {
      bytes[place] = static_cast<char>(bits());
    } else {
      bytes[place] = static_cast<char>(bytes[place] ^ (1 << below(8)));
    }
  }
  return bytes;
}

std::unique_ptr<protobuf::Message> dynamic_message(const std::string& name) {
  return make_message("everything." + name);
}

std::string serialise(const protobuf::Message& message) {
  std::string bytes;
  {
    protobuf::io::StringOutputStream output(&bytes);
    protobuf::io::CodedOutputStream coded(&output);
    coded.SetSerializationDeterministic(true);
    message.SerializeToCodedStream(&coded);
  }
  return bytes;
}

std::string random_message(const std::string& name, Random& random) {
  const auto message = make_message(name);
  Filler(random).fill(*message, 0);
  return serialise(*message);
}

}  // namespace mayfly::test
