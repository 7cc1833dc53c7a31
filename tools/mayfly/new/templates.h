#pragma once

#include <string_view>
#include <vector>

namespace mayfly::tool {

struct TemplateFile {
  std::string_view path;
  std::string_view text;
};

/// The files of a project that is called "minimal". They are embedded in the program.
std::vector<TemplateFile> template_files(std::string_view language);

}  // namespace mayfly::tool
