#include <iterator>
#include <sstream>

#include "mayfly/server_options.h"

namespace mayfly {

Result<Identity> grant_what_is_asked(const JoinRequest& request) {
  if (request.identity) return *request.identity;
  std::istringstream words(request.payload);
  Identity identity;
  words >> identity.name;
  identity.attributes.assign(std::istream_iterator<std::string>(words), {});
  return identity;
}

}  // namespace mayfly
