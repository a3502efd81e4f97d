#include "gpuspec/core/posix.hpp"

#include <algorithm>
#include <cerrno>

#include <unistd.h>

namespace gpuspec {
namespace {

volatile std::sig_atomic_t caught_signal = 0;

extern "C" void note_signal(int number) {
    caught_signal = number;
}

}  // namespace

Descriptor::~Descriptor() {
    if (is_open()) {
        close(number_);
    }
}

int write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = write(descriptor, text.data(), text.size());
        if (count < 0 && errno != EINTR) {
            return errno;
        }
        text.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
    return 0;
}

SignalDelay::SignalDelay() {
    struct sigaction noting{};
    noting.sa_handler = note_signal;
    for (std::size_t index = 0; index < ending_signals.size(); ++index) {
        sigaction(ending_signals[index], nullptr, &earlier_[index]);
        if (earlier_[index].sa_handler != SIG_IGN) {
            sigaction(ending_signals[index], &noting, nullptr);
        }
    }
}

SignalDelay::~SignalDelay() {
    for (std::size_t index = 0; index < ending_signals.size(); ++index) {
        sigaction(ending_signals[index], &earlier_[index], nullptr);
    }
    if (const int number = caught_signal; number != 0) {
        caught_signal = 0;
        std::raise(number);
    }
}

int SignalDelay::caught() {
    return caught_signal;
}

}  // namespace gpuspec
