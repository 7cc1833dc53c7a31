// The converter for the records of capture format 1.

#include "capture/container.h"
#include "capture/format_1/convert.h"
#include "capture/records.h"
#include "fuzz/fuzz.h"

namespace mayfly::fuzz {

std::vector<std::string> examples() {
  std::vector<std::string> made;
  for (const std::string name : {"server", "client"}) {
    detail::ChunkReader file(MAYFLY_TEST_DATA "/captures/version-1/" + name + ".mayfly");
    std::string content;
    for (std::uint64_t offset = detail::capture_lead().size(); !file.end_of_index_at(offset);) {
      offset = file.read(offset, file.size(), content).value();
      std::string_view rest = content;
      while (const auto record = detail::take_record(rest)) made.emplace_back(*record);
    }
  }
  return made;
}

void try_input(std::string_view input) {
  const std::optional<std::string> converted = detail::format_1::convert_record(input);
  require(!converted || converted->size() <= 64 + 128 * input.size(), "a record grows by a bounded factor");
}

}  // namespace mayfly::fuzz
