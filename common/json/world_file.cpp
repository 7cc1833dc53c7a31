#include "world_file.h"

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "base/byte_order_mark.h"
#include "json_document.h"

namespace mayfly::detail {
namespace {

struct WorldEntity {
  std::uint64_t id = 0;
  ComponentBytes components{};
  /// The entity's index in the list, and its byte offset in the text.
  std::size_t index = 0;
  std::size_t offset = 0;

  [[nodiscard]] JsonError error_at(std::size_t place, const std::string& cause) const {
    const std::string name = id != 0 ? "entity " + std::to_string(id) : "entities[" + std::to_string(index) + "]";
    return {place, name + ": " + cause};
  }
};

WorldEntity read_entity(const JsonCodec& codec, const JsonDocument& document, std::size_t index) {
  const Json& value = document.root;
  WorldEntity entity{.index = index, .offset = document.offset_of(&value)};
  try {
    if (const Json* id = find_member(value, "id"); id != nullptr && !id->is_null()) {
      entity.id = within("id", [&] { return expect_positive(*id); });
      entity.offset = document.offset_of(id);
    }
    expect_object(value, {"id", "components"});
    if (const Json* components = find_member(value, "components"))
      entity.components = codec.read_components(*components);
  } catch (const JsonError& error) {
    throw entity.error_at(document.offset_of(error.place), error.explain());
  }
  return entity;
}

std::vector<WorldEntity> read_entities(const JsonCodec& codec, std::string_view text) {
  if (without_byte_order_mark(text).find_first_not_of(" \t\r\n") == std::string_view::npos) {
    throw JsonError(0U, R"(the file is empty; a world with nothing in it is {"entities": []})");
  }
  std::vector<WorldEntity> entities;
  const auto take = [&](const JsonDocument& entity) {
    entities.push_back(read_entity(codec, entity, entities.size()));
  };
  parse_json(text, {"entities", take}).read([](const Json& world) {
    if (!world.is_object()) mismatch(world, R"({"entities": [...]})");
    if (const auto store = world.find("store"); store != world.end())
      throw JsonError(&store.key(), "this is a store's export: import it, or export with --world");
    expect_object(world, {"entities"});
    if (const Json* list = find_member(world, "entities")) within("entities", [&] { expect_list(*list); });
  });

  std::ranges::sort(entities, {},
                    [](const WorldEntity& entity) { return std::tuple(entity.id == 0, entity.id, entity.index); });
  const auto first = std::ranges::adjacent_find(
      entities, [](const WorldEntity& left, const WorldEntity& right) { return left.id != 0 && left.id == right.id; });
  if (first != entities.end()) {
    const std::ptrdiff_t line = place_of(text, first->offset).line;
    throw first[1].error_at(first[1].offset, "id: the entity on line " + std::to_string(line) + " has it too");
  }
  return entities;
}

}  // namespace

std::string describe_error(std::string_view name, std::string_view text, const JsonError& error) {
  const auto [line, column] = place_of(text, error.offset());
  return std::string(name) + ":" + std::to_string(line) + ":" + std::to_string(column) + ": " + error.explain();
}

Result<> read_world(const JsonCodec& codec, std::string_view name, std::string_view text, const SpawnEntity& spawn) {
  try {
    for (WorldEntity& entity : read_entities(codec, text)) {
      const Result<> spawned = spawn(entity.id, std::move(entity.components));
      if (!spawned) throw entity.error_at(entity.offset, spawned.error().message);
    }
    return {};
  } catch (const JsonError& error) {
    return Error{ErrorCode::Malformed, describe_error(name, text, error)};
  }
}

}  // namespace mayfly::detail
