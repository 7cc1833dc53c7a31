#include "key_set_fetcher.h"

#include <httplib.h>

#include "base/letter_case.h"
#include "sessions/key_set.h"

namespace mayfly::detail {

Result<std::string> fetch_key_set(const std::string& url) {
  const std::string scheme = "https://";
  if (!lower_case(url).starts_with(scheme))
    return Error{ErrorCode::InvalidArgument, "its URL must be https://, or anyone on the way could add a key"};
  const std::size_t path = std::min(url.find('/', scheme.size()), url.size());
  httplib::Client client(scheme + url.substr(scheme.size(), path - scheme.size()));
  client.set_connection_timeout(3);
  client.set_read_timeout(3);
  std::string body;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{6};
  const httplib::Result result =
      client.Get(path < url.size() ? url.substr(path) : "/", [&](const char* bytes, std::size_t size) {
        return body.append(bytes, size).size() <= max_key_set_bytes && std::chrono::steady_clock::now() < deadline;
      });
  if (body.size() > max_key_set_bytes) return Error{ErrorCode::LimitExceeded, "it is over 1 MiB"};
  if (result.error() == httplib::Error::SSLServerVerification)
    return Error{ErrorCode::Unavailable, "its server's certificate is not trusted"};
  if (!result)
    return Error{ErrorCode::Unavailable, "its server cannot be reached (" + httplib::to_string(result.error()) + ")"};
  if (result->status != 200)
    return Error{ErrorCode::Unavailable, "its server answered " + std::to_string(result->status)};
  return body;
}

}  // namespace mayfly::detail
