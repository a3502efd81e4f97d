#pragma once

#include <array>
#include <csignal>
#include <string_view>

// The system's files and signals, for the modules that meet them.
namespace gpuspec {

/// Closes a file descriptor at the end of its scope.
class Descriptor {
public:
    /// Negative after a failure to open.
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    [[nodiscard]] bool is_open() const { return number_ >= 0; }
    [[nodiscard]] int get() const { return number_; }

private:
    int number_;
};

/// Returns 0, or the error.
int write_all(int descriptor, std::string_view text);

/// Puts off the signals that end this process for as long as it lives.
class SignalDelay {
public:
    SignalDelay();
    SignalDelay(const SignalDelay&) = delete;
    SignalDelay& operator=(const SignalDelay&) = delete;
    ~SignalDelay();

    /// The signal that waits, or 0.
    static int caught();

private:
    static constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    std::array<struct sigaction, ending_signals.size()> earlier_{};
};

}  // namespace gpuspec
