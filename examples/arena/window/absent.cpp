#include "play.h"

namespace arena {

mayfly::Result<> play_in_window(mayfly::ClientOptions /*client_options*/, const PlayOptions& /*options*/) {
  return mayfly::Error{mayfly::ErrorCode::InvalidArgument, "this client was built without a window (MAYFLY_BUILD_SDL)"};
}

}  // namespace arena
