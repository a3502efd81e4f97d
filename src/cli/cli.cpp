// The one place that prints, and that picks an exit code.
#include "gpuspec/cli/cli.hpp"

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <system_error>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

#include "gpuspec/core/posix.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/report/terminal.hpp"
#include "interface.hpp"
#include "roles.hpp"

namespace gpuspec::cli {
namespace {

constexpr int passed = 0;
constexpr int failed = 1;
constexpr int could_not_run = 2;

int complain(std::string_view complaint) {
    write_all(STDERR_FILENO, fmt::format("gpuspec: {}\n", report::printable(complaint)));
    return could_not_run;
}

/// A reader that has gone away wanted no more, which is no fault.
int print(std::string_view output, int code = passed) {
    const int error = write_all(STDOUT_FILENO, output);
    return error == 0 || error == EPIPE
               ? code
               : complain("cannot write the output: " + std::generic_category().message(error));
}

bool has_color(int descriptor, std::string_view choice) {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string_view(value != nullptr ? value : "");
    };
    return choice == "always" || (choice == "auto" && variable("NO_COLOR").empty() &&
                                  variable("TERM") != "dumb" && isatty(descriptor) != 0);
}

/// One line on a terminal's standard error, once a run has lasted a second.
class Progress {
public:
    void show(std::string_view task, std::size_t done, std::size_t total) {
        if (const auto now = Clock::now(); now >= next_ && isatty(STDERR_FILENO) != 0) {
            next_ = now + std::chrono::milliseconds(100);
            is_shown_ = true;
            write_all(STDERR_FILENO,
                      fmt::format("\r\x1B[K{}: {}%", report::printable(task.substr(task.rfind('/') + 1)),
                                  done * 100 / total));
        }
    }
    /// A line for the user, who may have to answer it. The progress would write over that, so it stops.
    void prompt(std::string_view line) {
        clear();
        write_all(STDERR_FILENO, report::printable_start(line) + "\n");
        is_shown_ = false;
        next_ = Clock::time_point::max();
    }
    void clear() const {
        if (is_shown_) {
            write_all(STDERR_FILENO, "\r\x1B[K");
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
    bool is_shown_ = false;
};

int run_command(const Command& command, Parsed& parsed) {
    constexpr unsigned most_default_jobs = 8;
    commands::Invocation& invocation = parsed.invocation;
    Progress progress;
    invocation.on_progress = [&](std::string_view task, std::size_t done, std::size_t total) {
        progress.show(task, done, total);
    };
    if (isatty(STDERR_FILENO) != 0) {
        invocation.on_prompt = [&](std::string_view line) { progress.prompt(line); };
    }
    if (invocation.jobs == 0) {
        invocation.jobs = std::clamp(std::thread::hardware_concurrency(), 1U, most_default_jobs);
    }
    invocation.style.has_color = has_color(STDOUT_FILENO, parsed.color);
    invocation.explains = parsed.explains;
    const commands::Outcome outcome = command.run(invocation);
    progress.clear();

    std::string remarks;
    if (parsed.explains) {
        for (const std::string& line : outcome.explanation) {
            remarks += report::printable(line) + "\n";
        }
    }
    write_all(STDERR_FILENO,
              remarks + report::to_text(outcome.diagnostics,
                                        {.has_color = has_color(STDERR_FILENO, parsed.color)}));
    if (!outcome.remark.empty()) {
        write_all(STDERR_FILENO, fmt::format("gpuspec: {}\n", outcome.remark));
    }
    if (outcome.status == commands::Status::CouldNotRun) {
        return outcome.complaint.empty() ? could_not_run : complain(outcome.complaint);
    }
    return print(outcome.output, outcome.status == commands::Status::Passed ? passed : failed);
}

/// The first word, unless that is a flag: as with kubectl, flags may come before the command.
Strings::const_iterator find_command_name(const Strings& arguments) {
    if (!arguments.front().starts_with('-')) {
        return arguments.begin();
    }
    std::vector<Option> of_any_command;
    for (const Command& command : all_commands()) {
        const std::vector<Option> own = command.options();
        of_any_command.insert(of_any_command.end(), own.begin(), own.end());
    }
    const std::vector<Role> roles = roles_of(arguments, of_any_command);
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        if (roles[at] != Role::Value && find_command(arguments[at]) != nullptr) {
            return arguments.begin() + static_cast<std::ptrdiff_t>(at);
        }
    }
    return arguments.end();
}

}  // namespace

int run(const Strings& arguments, std::string_view version) {
    std::signal(SIGPIPE, SIG_IGN);
    // A limit on the size of files is then a failed write, like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    if (arguments.empty()) {
        write_all(STDERR_FILENO, help_text(nullptr));
        return could_not_run;
    }
    const std::string& first = arguments.front();
    if (first == "__complete" || first == "__interface") {
        return print(first == "__complete" ? complete({arguments.begin() + 1, arguments.end()})
                                           : describe_interface());
    }
    if (first == "--help" || first == "-h" || first == "help") {
        return print(help_text(arguments.size() > 1 ? find_command(arguments[1]) : nullptr));
    }
    const std::string version_line = fmt::format("gpuspec {}\n", version);
    if (first == "--version" || first == "version") {
        return print(version_line);
    }
    const auto name = find_command_name(arguments);
    const Command* command = name != arguments.end() ? find_command(*name) : nullptr;
    if (command == nullptr) {
        Strings names;
        for (const Command& known : all_commands()) {
            names.emplace_back(known.name);
        }
        return complain(fmt::format("unknown command {}; {}", quote(first),
                                    did_you_mean(first, names, "use " + enumerate(names))));
    }
    Strings rest(arguments.begin(), name);
    rest.insert(rest.end(), name + 1, arguments.end());
    Parsed parsed = parse(*command, std::move(rest));
    if (parsed.wants_help || parsed.wants_version) {
        return print(parsed.wants_help ? help_text(command) : version_line);
    }
    parsed.invocation.style.version = version;
    return parsed.complaint.empty() ? run_command(*command, parsed) : complain(parsed.complaint);
}

}  // namespace gpuspec::cli
