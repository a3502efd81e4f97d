#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace gpuspec::fuzz {

/// Tries one input. Each fuzz target defines it.
void try_input(std::string_view input);

/// Stops the run, so that libFuzzer saves the input, unless the property holds.
inline void require(bool holds, const char* property) {
    if (!holds) {
        std::fprintf(stderr, "broken property: %s\n", property);
        std::abort();
    }
}

}  // namespace gpuspec::fuzz
