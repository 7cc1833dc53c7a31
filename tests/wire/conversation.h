#pragma once

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <fstream>
#include <ostream>
#include <string>
#include <vector>

namespace mayfly {

/// The preamble, one message or one datagram, and the step of the script in which it was sent.
struct Utterance {
  int step = 0;
  /// "server" or "client".
  std::string speaker;
  /// "stream" or "datagram".
  std::string lane;
  std::string bytes;

  bool operator==(const Utterance&) const = default;
};

/// As in a file, which has one on each line.
inline std::ostream& operator<<(std::ostream& out, const Utterance& said) {
  const std::vector<unsigned char> bytes(said.bytes.begin(), said.bytes.end());
  return out << fmt::format("{} {} {} {:02x}", said.step, said.speaker, said.lane, fmt::join(bytes, ""));
}

using Conversation = std::vector<Utterance>;

inline Conversation read_conversation(const std::string& path) {
  Conversation conversation;
  std::ifstream file(path);
  std::string hex;
  for (Utterance said; file >> said.step >> said.speaker >> said.lane >> hex; said = {}) {
    for (std::size_t at = 0; at < hex.size(); at += 2) said.bytes += char(std::stoi(hex.substr(at, 2), nullptr, 16));
    conversation.push_back(said);
  }
  return conversation;
}

}  // namespace mayfly
