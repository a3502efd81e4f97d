#pragma once

#include "gpuspec/commands/commands.hpp"

namespace gpuspec::fuzz {

/// A command line with `input` on standard input, no project file, and these settings as flags.
inline commands::Invocation piping(std::string_view input, document::Node flags = document::Node::map()) {
    return {.overrides = {{spec::Rank::Flag, std::move(flags)}},
            .no_config = true,
            .standard_input = std::string(input)};
}

}  // namespace gpuspec::fuzz
