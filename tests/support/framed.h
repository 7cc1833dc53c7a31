#pragma once

#include <string>

#include "protocol/framing.h"

namespace mayfly {

inline std::string framed(detail::MessageKind kind, const std::string& body) {
  detail::MessageHeader::Buffer buffer{};
  return std::string(detail::MessageHeader::write(kind, body.size(), buffer)) + body;
}

}  // namespace mayfly
