#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "net/url.h"

namespace mayfly::detail {

/// Whether other hosts can send clients to these URLs.
inline Result<> check_public_url(const std::string& text) {
  const Result<std::vector<Url>> urls = Url::parse_list(text);
  if (!urls) return urls.error();
  if (std::ranges::any_of(*urls,
                          [](const Url& url) { return url.host == "0.0.0.0" || url.host == "::" || url.port == 0; }))
    return Error{ErrorCode::InvalidArgument, "other hosts cannot send clients to " + text + ": give --public-url"};
  return {};
}

}  // namespace mayfly::detail
