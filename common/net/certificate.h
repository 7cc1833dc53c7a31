#pragma once

#include <span>
#include <string>

#include "mayfly/core/result.h"

namespace mayfly::detail {

struct Certificate {
  std::string pem;
  std::string key_pem;
  std::string fingerprint;
};

/// A self-signed one for these host names and addresses, which cannot vouch for any other. It ends `days` from now.
Result<Certificate> make_certificate(std::span<const std::string> hosts, int days);

}  // namespace mayfly::detail
