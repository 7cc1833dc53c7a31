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

/// Makes a self-signed, non-CA certificate for these host names and addresses. It expires in `days` days.
Result<Certificate> make_certificate(std::span<const std::string> hosts, int days);

}  // namespace mayfly::detail
