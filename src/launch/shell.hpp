#pragma once

#include <functional>
#include <span>

#include "variables.hpp"

// As much of the POSIX shell as it takes to find a script's commands and their arguments. Nothing is run.
namespace gpuspec::launch {

struct Command {
    std::span<const Word> words;
    Variables& variables;
    bool is_certain = true;  ///< It stands in no branch, loop or function.
};

using CommandSink = std::function<void(const Command& command)>;

/// Gives each simple command to `sink`, in order, with the variables as they then are.
void read_script(const Word& script, Variables& variables, const CommandSink& sink);

/// The length of NAME in `NAME=VALUE`; 0 for any other word.
std::size_t assigned_name_length(std::string_view word);

}  // namespace gpuspec::launch
