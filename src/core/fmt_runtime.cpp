// fmt's engine, compiled once. Every other file includes only <fmt/core.h> and links to this copy, which
// allows a static binary without paying for header-only fmt in each file.
#define FMT_HEADER_ONLY 1
#include <fmt/format.h>

namespace gpuspec {

using Formatter = std::string (*)(fmt::string_view, fmt::format_args);

// Taking the address makes the compiler emit the inline function.
extern const Formatter fmt_entry_point;
const Formatter fmt_entry_point = &fmt::vformat;

}  // namespace gpuspec
