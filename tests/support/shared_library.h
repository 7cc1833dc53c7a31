#pragma once

#include <filesystem>

namespace mayfly::test {

/// A shared library, loaded while this object lives. Failures throw.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::filesystem::path& path);
  SharedLibrary(const SharedLibrary&) = delete;
  SharedLibrary& operator=(const SharedLibrary&) = delete;
  ~SharedLibrary();

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    return reinterpret_cast<Function*>(symbol(name));
  }

  static bool is_loaded(const std::filesystem::path& path);

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_;
};

}  // namespace mayfly::test
