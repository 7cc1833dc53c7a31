#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace mayfly::detail {

/// An invalid schema. Thrown only while building a model or generating code.
class SchemaError : public std::runtime_error {
 public:
  /// `declaration` is a full Protobuf name, or empty when the fault lies with the whole file.
  SchemaError(std::string file, std::string declaration, const std::string& cause)
      : std::runtime_error(cause), file_(std::move(file)), declaration_(std::move(declaration)) {}

  explicit SchemaError(const std::string& cause) : std::runtime_error(cause) {}

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::string& declaration() const { return declaration_; }

 private:
  std::string file_;
  std::string declaration_;
};

/// `cause` continues a sentence that starts with the declaration's name.
template <class Descriptor>
[[noreturn]] void refuse(const Descriptor& declaration, const std::string& cause) {
  const auto name = std::string(declaration.full_name());
  throw SchemaError(std::string(declaration.file()->name()), name, name + " " + cause);
}

}  // namespace mayfly::detail
