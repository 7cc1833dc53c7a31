#include "schema_files.h"

#include <google/protobuf/compiler/importer.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "base/letter_case.h"
#include "base/paths.h"
#include "builtin_protos.h"
#include "read_file.h"
#include "schema/descriptor_set.h"
#include "schema/schema_error.h"

namespace mayfly::detail {
namespace {

namespace fs = std::filesystem;
namespace protobuf = google::protobuf;
using protobuf::compiler::DiskSourceTree;

#if GOOGLE_PROTOBUF_VERSION >= 4022000
using Text = absl::string_view;
#else
using Text = const std::string&;
#endif

std::string with_slashes(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

bool is_source(const std::string& path) { return lower_case(path).ends_with(".proto"); }

/// Finds built-in files first, then files on disk. Also collects the parser's errors, with their paths on disk.
class Sources final : public protobuf::compiler::SourceTree, public protobuf::compiler::MultiFileErrorCollector {
 public:
  /// As in mayfly_add_schema(), a file outside the import directories is named relative to the outermost source
  /// directory.
  explicit Sources(const SchemaFiles& files) {
    for (const std::string& directory : files.import_directories) {
      if (!fs::is_directory(to_path(directory))) throw SchemaError(directory + ": no such directory");
      disk_.MapPath("", normal(directory));
    }
    std::vector<std::string> directories;
    for (const std::string& path : files.paths) {
      if (is_source(path)) directories.push_back(with_slashes(to_path(normal(path)).parent_path()));
    }
    std::ranges::sort(directories);
    for (const std::string& directory : directories) disk_.MapPath("", directory);
  }

  std::string import_name(const std::string& path) {
    std::string name;
    std::string other;
    if (disk_.DiskFileToVirtualFile(normal(path), &name, &other) == DiskSourceTree::SHADOWED) {
      throw SchemaError(path + ": " + other + " is also imported as \"" + name + "\"; give -I a directory above both");
    }
    shown_names_[name] = path;
    return name;
  }

  /// `line` and `column` count from 0, and `line` is negative if it is not known.
  void report(const std::string& name, int line, int column, const std::string& cause) {
    constexpr int most_errors = 10;
    if (++error_count_ > most_errors) return;
    std::string path = name;
    if (const auto shown = shown_names_.find(name); shown != shown_names_.end()) {
      path = shown->second;
    } else if (find_builtin_proto(name) || !disk_.VirtualFileToDiskFile(name, &path)) {
      path = name;
    }
    if (line >= 0) path += ":" + std::to_string(line + 1) + ":" + std::to_string(column + 1);
    errors_ += (errors_.empty() ? "" : "\n") + path + ": " + cause;
  }
  [[nodiscard]] const std::string& errors() const { return errors_; }

  protobuf::io::ZeroCopyInputStream* Open(Text name) override {
    const std::optional<std::string_view> text = find_builtin_proto(name);
    return text ? new protobuf::io::ArrayInputStream(text->data(), static_cast<int>(text->size())) : disk_.Open(name);
  }
  std::string GetLastErrorMessage() override {
    return "not found; name its directory with -I, or make the descriptor set with --include_imports";
  }

 private:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(Text name, int line, int column, Text cause) override {
    report(std::string(name), line, column, std::string(cause));
  }
#else
  void AddError(Text name, int line, int column, Text cause) override { report(name, line, column, cause); }
#endif

  static std::string normal(const std::string& path) {
    return with_slashes(fs::absolute(to_path(path)).lexically_normal());
  }

  DiskSourceTree disk_;
  std::map<std::string, std::string> shown_names_;
  std::string errors_;
  int error_count_ = 0;
};

class Loader {
 public:
  explicit Loader(const SchemaFiles& files) : sources_(files) {
    parsed_.RecordErrorsTo(&sources_);
    for (const std::string& path : files.paths) {
      const Result<std::string> bytes = read_file(path);
      if (!bytes) throw SchemaError(bytes.error().message);
      if (!is_source(path)) {
        add_set(path, *bytes);
      } else if (bytes->find('\0') != std::string::npos) {
        throw SchemaError(path + ":1:1: this is UTF-16 or binary data; save it as UTF-8");
      } else {
        names_.push_back(sources_.import_name(path));
      }
    }
  }

  std::shared_ptr<const SchemaModel> load() {
    std::vector<const protobuf::FileDescriptor*> files;
    for (const std::string& name : names_) {
      files.push_back(pool_.FindFileByName(name));
      if (files.back() == nullptr) throw SchemaError(sources_.errors());
    }
    protobuf::FileDescriptorSet set;
    for (const protobuf::FileDescriptor* file : with_imports(files)) file->CopyTo(set.add_file());
    try {
      return std::make_shared<const SchemaModel>(set.SerializeAsString());
    } catch (const SchemaError& error) {
      if (error.file().empty()) throw;
      const protobuf::SourceLocation place = locate(error.declaration());
      sources_.report(error.file(), place.start_line, place.start_column, error.what());
      throw SchemaError(sources_.errors());
    }
  }

 private:
  void add_set(const std::string& path, const std::string& bytes) {
    protobuf::FileDescriptorSet set;
    if (!set.ParseFromString(bytes) || set.file().empty()) {
      throw SchemaError(path + ": this is not a descriptor set, and the name of a source must end in .proto");
    }
    for (protobuf::FileDescriptorProto& file : *set.mutable_file()) {
      if (find_builtin_proto(file.name())) continue;
      file.clear_source_code_info();
      protobuf::FileDescriptorProto earlier;
      if (!compiled_.FindFileByName(file.name(), &earlier) ? !compiled_.Add(file)
                                                           : earlier.SerializeAsString() != file.SerializeAsString()) {
        throw SchemaError(path + ": its " + file.name() + " clashes with a file that came before");
      }
      names_.push_back(file.name());
    }
  }

  protobuf::SourceLocation locate(const std::string& declaration) const {
    protobuf::SourceLocation place{};
    place.start_line = -1;
    const auto look_at = [&place](const auto* found) { return found != nullptr && found->GetSourceLocation(&place); };
    look_at(pool_.FindMessageTypeByName(declaration));
    look_at(pool_.FindFieldByName(declaration));
    look_at(pool_.FindMethodByName(declaration));
    return place;
  }

  // The parts of a compiler::Importer, which cannot load descriptor sets.
  Sources sources_;
  protobuf::compiler::SourceTreeDescriptorDatabase parsed_{&sources_};
  protobuf::SimpleDescriptorDatabase compiled_;
  protobuf::MergedDescriptorDatabase database_{&compiled_, &parsed_};
  protobuf::DescriptorPool pool_{&database_, parsed_.GetValidationErrorCollector()};
  std::vector<std::string> names_{std::string(standard_file)};
};

}  // namespace

Result<std::shared_ptr<const SchemaModel>> load_schema(const SchemaFiles& files) {
  try {
    return Loader(files).load();
  } catch (const std::runtime_error& error) {
    return Error{ErrorCode::InvalidSchema, error.what()};
  }
}

}  // namespace mayfly::detail
