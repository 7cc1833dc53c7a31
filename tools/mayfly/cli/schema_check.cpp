#include <ostream>

#include "json/type_names.h"
#include "schema/compatibility.h"
#include "subcommands.h"

namespace mayfly::tool {
namespace {

/// The handshake treats a renumbered type as a removal and an addition, which is rarely intended.
void note_renumbered_types(const detail::SchemaModel& old_model, const detail::SchemaModel& new_model,
                           std::ostream& out) {
  const detail::TypeNames old_names(old_model);
  const detail::TypeNames new_names(new_model);
  for (const auto& [name, now] : new_names.by_full_name()) {
    const Result<detail::NamedType> before = old_names.find(name, now.kind);
    if (!before || (before->component_id == now.component_id && before->id == now.id)) continue;
    out << "note: " << name << " has another id or component now, so the two versions do not share it\n";
  }
}

}  // namespace

int check_schemas(const detail::SchemaFiles& old_files, const detail::SchemaFiles& new_files, std::ostream& out,
                  std::ostream& errors) {
  const auto old_model = load_schema(old_files);
  const auto new_model = load_schema(new_files);
  if (!old_model) errors << old_model.error().message << '\n';
  if (!new_model) errors << new_model.error().message << '\n';
  if (!old_model || !new_model) return usage_status;

  const std::vector<std::string> conflicts =
      find_conflicts(**old_model, **new_model, {"in the old schema", "in the new"});
  out << (conflicts.empty() ? "compatible\n" : "incompatible\n");
  for (const std::string& conflict : conflicts) out << conflict << '\n';
  note_renumbered_types(**old_model, **new_model, out);
  return conflicts.empty() ? 0 : 1;
}

}  // namespace mayfly::tool
