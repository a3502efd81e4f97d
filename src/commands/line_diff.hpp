#pragma once

#include <string>
#include <string_view>

namespace gpuspec::commands {

/// The hunks of a unified diff, without the names of the files. Only '\n' ends a line. They hold the fewest
/// lines possible, unless over a thousand are added or removed that the other text also has somewhere.
std::string unified_hunks(std::string_view before, std::string_view after);

}  // namespace gpuspec::commands
