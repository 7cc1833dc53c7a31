#include "macro_guard.h"

#include <regex>
#include <set>

#include "text.h"

namespace mayfly::generator {
namespace {

std::set<std::string> capitalised_names_in(std::string_view code) {
  static const std::regex capitalised(R"(\b[A-Z]\w*)");
  std::set<std::string> names;
  for (std::string line : split(code, "\n")) {
    line = line.substr(0, line.find("//"));
    names.insert(std::sregex_token_iterator(line.begin(), line.end(), capitalised), {});
  }
  return names;
}

}  // namespace

std::string guard_against_macros(std::string_view declarations) {
  std::string before = "\n#ifdef _WIN32\n";
  std::string after = before;
  for (const std::string& name : capitalised_names_in(declarations)) {
    before.append("#pragma push_macro(\"").append(name).append("\")\n#undef ").append(name).append("\n");
    after.append("#pragma pop_macro(\"").append(name).append("\")\n");
  }
  return before.append("#endif\n").append(declarations).append(after).append("#endif\n");
}

}  // namespace mayfly::generator
