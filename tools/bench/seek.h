#pragma once

#include <string>

namespace bench {

/// Records a minute and an hour of one workload into `folder`, replays both, and prints one line of JSON. Returns
/// whether every seek gave the recorded state.
bool run_seek(const std::string& folder);

}  // namespace bench
