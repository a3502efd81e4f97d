#include "gpuspec/core/edit.hpp"

namespace gpuspec {

std::string apply_edit(std::string_view text, const Edit& edit, Offset base) {
    std::string out;
    std::size_t size = text.size();
    for (const Replacement& replacement : edit) {
        size += replacement.text.size();
    }
    out.reserve(size);
    std::size_t copied = 0;
    for (const Replacement& replacement : edit) {
        out.append(text.substr(copied, replacement.begin - base - copied)).append(replacement.text);
        copied = replacement.end - base;
    }
    return out.append(text.substr(copied));
}

}  // namespace gpuspec
