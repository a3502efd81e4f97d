#include "process.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "gpuspec/core/posix.hpp"

#ifdef __APPLE__
extern char** environ;
#endif

namespace gpuspec::live {
namespace {

using Clock = std::chrono::steady_clock;

class Pipe {
public:
    Pipe() {
        if (pipe(ends_.data()) != 0) {
            throw std::system_error(errno, std::generic_category());
        }
        for (const int end : ends_) {
            fcntl(end, F_SETFD, FD_CLOEXEC);
        }
        fcntl(reading_end(), F_SETFL, O_NONBLOCK);
    }
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;
    ~Pipe() { std::ranges::for_each(ends_, close_end); }

    /// Below 0 once all has been read.
    [[nodiscard]] int reading_end() const { return ends_[0]; }
    [[nodiscard]] int writing_end() const { return ends_[1]; }
    void leave_writing_to_child() { close_end(ends_[1]); }

    /// Returns whether there was anything.
    bool pass_on(const std::function<void(std::string_view)>& take) {
        std::array<char, std::size_t{1} << 16U> block;
        const ssize_t count = reading_end() < 0 ? -1 : read(reading_end(), block.data(), block.size());
        if (count == 0) {
            close_end(ends_[0]);
        } else if (count > 0) {
            take({block.data(), static_cast<std::size_t>(count)});
        }
        return count > 0;
    }

private:
    static void close_end(int& end) {
        if (end >= 0) {
            close(std::exchange(end, -1));
        }
    }

    std::array<int, 2> ends_{-1, -1};
};

/// The terminal of which this process is in the foreground, if any. Only that group may ask the user
/// anything.
std::optional<int> find_terminal() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (tcgetpgrp(descriptor) == getpgrp()) {
            return descriptor;
        }
    }
    return std::nullopt;
}

/// A process and all that it has started, as far as Linux's /proc shows them.
std::vector<pid_t> family_of(pid_t head) {
    std::multimap<pid_t, pid_t> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
         entry.increment(error)) {
        const std::optional<std::int64_t> id = parse_integer(entry->path().filename().string());
        std::string line;
        if (id && std::getline(std::ifstream(entry->path() / "stat"), line)) {
            // "ID (NAME) STATE PARENT ..."
            const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
            children.emplace(fields.size() > 2 ? parse_integer(fields[2]).value_or(0) : 0, *id);
        }
    }
    std::vector<pid_t> family{head};
    for (std::size_t at = 0; at < family.size(); ++at) {
        for (auto [child, end] = children.equal_range(family[at]); child != end; ++child) {
            append_unique(family, child->second);
        }
    }
    return family;
}

/// Is ended, with the programs that it has started, unless it has ended by itself.
class Child {
public:
    Child(Strings arguments, Pipe& output, Pipe& errors)
        : terminal_(find_terminal()), has_own_group_(!terminal_) {
        if (terminal_) {
            tcgetattr(*terminal_, &modes_);
        }
        std::vector<char*> words;
        std::ranges::transform(arguments, std::back_inserter(words),
                               [](std::string& word) { return word.data(); });
        words.push_back(nullptr);

        posix_spawn_file_actions_t files;
        posix_spawn_file_actions_init(&files);
        posix_spawn_file_actions_adddup2(&files, output.writing_end(), STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&files, errors.writing_end(), STDERR_FILENO);
        if (has_own_group_ || isatty(STDIN_FILENO) == 0) {
            posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        }
        sigset_t ignored_here;
        sigemptyset(&ignored_here);
        sigaddset(&ignored_here, SIGPIPE);
        posix_spawnattr_t attributes;
        posix_spawnattr_init(&attributes);
        posix_spawnattr_setsigdefault(&attributes, &ignored_here);
        posix_spawnattr_setflags(
            &attributes,
            static_cast<short>(POSIX_SPAWN_SETSIGDEF | (has_own_group_ ? POSIX_SPAWN_SETPGROUP : 0)));
        // Where the caller ignores this signal, a child's status would be lost.
        std::signal(SIGCHLD, SIG_DFL);
        const int error = posix_spawnp(&id_, words.front(), &files, &attributes, words.data(), environ);
        posix_spawnattr_destroy(&attributes);
        posix_spawn_file_actions_destroy(&files);
        if (error != 0) {
            throw std::system_error(error, std::generic_category());
        }
        output.leave_writing_to_child();
        errors.leave_writing_to_child();
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (!has_ended_ || SignalDelay::caught() != 0) {
            end_group();
        }
    }

    /// Nothing while it runs.
    std::optional<Ending> ending() {
        int status = 0;
        has_ended_ = waitpid(id_, &status, WNOHANG) == id_;
        return has_ended_ ? std::optional(status == 0 ? Ending::Succeeded : Ending::Failed) : std::nullopt;
    }

private:
    void end_group() {
        constexpr int steps_of_grace = 30;
        constexpr int step_ms = 10;
        std::vector<pid_t> targets{-id_};
        if (!has_own_group_) {
            targets = has_ended_ ? std::vector<pid_t>() : family_of(id_);
        }
        const auto send = [&](int number) {
            for (const pid_t target : targets) {
                kill(target, number);
            }
        };
        send(SIGTERM);
        for (int step = 0; step < steps_of_grace && !has_ended_ && !ending(); ++step) {
            poll(nullptr, 0, step_ms);
        }
        send(SIGKILL);
        while (!has_ended_ && waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
        }
        // A prompt for a password has turned the echo off.
        if (terminal_ && find_terminal()) {
            tcsetattr(*terminal_, TCSANOW, &modes_);
        }
    }

    std::optional<int> terminal_;
    termios modes_{};
    bool has_own_group_;
    bool has_ended_ = false;
    pid_t id_ = 0;
};

}  // namespace

Ending run_program(const Strings& arguments, std::chrono::seconds patience, const Listener& listener) {
    constexpr int tick_ms = 100;
    const SignalDelay delay;
    Pipe output;
    Pipe errors;
    Child child(arguments, output, errors);
    Clock::duration silence{};
    // The pipes' ends tell nothing: a browser that a login has opened may hold them for hours.
    std::optional<Ending> ending;
    for (Clock::time_point last = Clock::now(); SignalDelay::caught() == 0 && silence < patience;) {
        const bool has_output = output.pass_on(listener.on_output);
        const bool has_errors = errors.pass_on(listener.on_errors);
        listener.on_tick();
        // A longer round shows that the user has suspended both.
        const Clock::time_point earlier = std::exchange(last, Clock::now());
        const Clock::duration round =
            std::min<Clock::duration>(last - earlier, std::chrono::milliseconds(5 * tick_ms));
        silence = has_output ? Clock::duration() : silence + round;
        if (has_output || has_errors) {
            continue;
        }
        if (ending) {
            return *ending;
        }
        ending = child.ending();
        std::array<pollfd, 2> ends{{{output.reading_end(), POLLIN, 0}, {errors.reading_end(), POLLIN, 0}}};
        poll(ends.data(), ends.size(), ending || output.reading_end() < 0 ? 1 : tick_ms);
    }
    return Ending::FellSilent;
}

}  // namespace gpuspec::live
