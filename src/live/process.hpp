#pragma once

#include <chrono>
#include <functional>

#include "gpuspec/core/text.hpp"

namespace gpuspec::live {

struct Listener {
    std::function<void(std::string_view bytes)> on_output;
    std::function<void(std::string_view bytes)> on_errors;
    std::function<void()> on_tick;  ///< Several times a second.
};

enum class Ending { Succeeded, Failed, FellSilent };

/// Runs a program from the PATH, without a shell, until it ends or has given no output for `patience`. It
/// gets standard input only if that is a terminal. A signal that ends this process ends the program first.
/// Throws std::system_error if it cannot be started.
Ending run_program(const Strings& arguments, std::chrono::seconds patience, const Listener& listener);

}  // namespace gpuspec::live
