#pragma once

#include <map>
#include <string>
#include <string_view>

#include "../names.h"

namespace mayfly::generator::typescript {

/// The names that one file's module exports. `Outer.Inner` is `Outer_Inner`, and a name that is reserved or taken gains
/// a trailing `$`, which no Protobuf name has.
class Exports {
 public:
  explicit Exports(const FileDescriptor& file);

  template <class Declaration>
  [[nodiscard]] const std::string& of(const Declaration& declaration) const {
    return names_.at(std::string(declaration.full_name()));
  }
  /// How the module refers to a global such as Map, which one of its own names may hide.
  [[nodiscard]] std::string global(const std::string& name) const;

 private:
  [[nodiscard]] bool is_taken(const std::string& name) const;
  void add(std::string_view full_name, std::string name);

  /// By full name.
  std::map<std::string, std::string> names_;
};

/// The properties of one message's objects. client/web/src/schema/names.ts derives the same names at run time.
class Properties {
 public:
  explicit Properties(const Descriptor& message);

  /// For a case of a oneof, the oneof's property.
  [[nodiscard]] const std::string& of(const FieldDescriptor& field) const { return properties_.at(&field); }
  [[nodiscard]] const std::string& case_of(const FieldDescriptor& field) const { return cases_.at(&field); }

 private:
  std::map<const FieldDescriptor*, std::string> properties_;
  std::map<const FieldDescriptor*, std::string> cases_;
};

/// The path of a file's module, to which ".ts" or ".js" is added.
std::string module_stem(const FileDescriptor& file);

/// The specifier with which the module of `from` imports `path`, which is relative to the output folder.
std::string relative_specifier(const FileDescriptor& from, const std::string& path);

}  // namespace mayfly::generator::typescript
