#include <set>

#include <fmt/core.h>

#include "formats.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/report/terminal.hpp"

namespace gpuspec::report {
namespace {

constexpr Choices<Severity, 3> severity_colors{{"1;36", "1;33", "1;31"}};

std::string paint(std::string_view text, std::string_view code, const Style& style) {
    return style.has_color ? fmt::format("\x1B[{}m{}\x1B[0m", code, text) : std::string(text);
}

std::string describe_queue(const std::optional<verdict::QueuePlace>& queue) {
    if (!queue) {
        return "";
    }
    const std::string flavors =
        queue->flavors.empty() ? "" : " with flavor " + enumerate(queue->flavors, "and");
    return printable(
        fmt::format(" through {}{}{}", queue->title, flavors, queue->borrows ? ", on borrowed quota" : ""));
}

/// Follows the count of replicas.
std::string describe_room(const verdict::Judgement& workload) {
    if (workload.after.empty()) {
        return fmt::format("; {} could take one now", count_of(workload.node_count, "node"));
    }
    Strings steps;
    std::string_view pool;
    for (const verdict::ScaleUp& step : workload.new_nodes) {
        const std::string nodes = step.machine.empty() ? count_of(step.count, "node")
                                                       : fmt::format("{} {}", step.count, step.machine);
        steps.push_back(step.pool_title == pool ? nodes : step.pool_title + " starts " + nodes);
        pool = step.pool_title;
    }
    return steps.empty() ? ", on nodes that start for other pods"
                         : ", after " + printable(enumerate(steps, "and"));
}

/// An object with an error, or with any other verdict, gets no such line.
std::string describe_fits(const Report& report, const Style& style) {
    std::set<decltype(ObjectRef().identity())> failing;
    for (const Diagnostic& diagnostic : report.diagnostics) {
        if (diagnostic.severity == Severity::Error) {
            failing.insert(diagnostic.object.identity());
        }
    }
    for (const verdict::Judgement& workload : report.workloads) {
        if (workload.verdict != verdict::Verdict::Fits) {
            failing.insert(workload.object.identity());
        }
    }
    std::string out;
    for (const verdict::Judgement& workload : report.workloads) {
        const ObjectRef& object = workload.object;
        if (!failing.contains(object.identity())) {
            out +=
                fmt::format("{}{}: {}: {}{}{}\n",
                            object.position.file.empty() ? "" : printable_start(object.position.file) + ": ",
                            paint("fits", "1;32", style), printable(object.title()),
                            workload.role.empty() ? "" : printable(workload.role) + ": ",
                            count_of(workload.replicas, "replica") + describe_queue(workload.queue),
                            describe_room(workload));
        }
    }
    return out;
}

}  // namespace

std::string headline(const Diagnostic& diagnostic) {
    return diagnostic.object.kind.empty() ? diagnostic.message
                                          : diagnostic.object.title() + ": " + diagnostic.message;
}

std::string summary_line(const Report& report) {
    const auto count = [&](Severity severity) {
        return count_of(static_cast<std::int64_t>(count_severity(report.diagnostics, severity)),
                        to_string(severity));
    };
    Strings subjects;
    if (!report.files.empty()) {
        subjects.push_back(fmt::format("{} in {}", count_of(report.documents, "document"),
                                       count_of(std::ssize(report.files), "file")));
    }
    if (report.waiting) {
        subjects.push_back(count_of(*report.waiting, "waiting workload"));
    }
    return fmt::format(
        "{}{}{}, {}{}\n", join(subjects, " and "), subjects.empty() ? "" : ": ", count(Severity::Error),
        count(Severity::Warning),
        report.baselined > 0 ? fmt::format(", beside {} in the baseline", report.baselined) : "");
}

std::string to_text(const Diagnostics& diagnostics, const Style& style) {
    std::string out;
    for (const Diagnostic& diagnostic : diagnostics) {
        const Position& at = diagnostic.position;
        const std::string_view color = severity_colors[diagnostic.severity];
        if (!at.file.empty()) {
            out += paint(printable_start(at.file) +
                             (at.line > 0 ? fmt::format(":{}:{}", at.line, at.column) : ""),
                         "1", style) +
                   ": ";
        }
        out += fmt::format("{}: {} [{}]\n", paint(to_string(diagnostic.severity), color, style),
                           printable(headline(diagnostic)), diagnostic.rule->name);
        if (!at.excerpt.empty()) {
            const std::string number = fmt::format("{:5}", at.line);
            out += fmt::format("{} | {}\n{:{}} | {:{}}{}\n", number, printable(at.excerpt), "", number.size(),
                               "", display_width(printable(std::string_view(at.excerpt).substr(0, at.caret))),
                               paint("^", color, style));
        }
        out += fmt::format("  {}: {}\n", paint("help", "1", style), printable(diagnostic.help));
        // Only `validate` says which document a fix is for, and no other command can make it.
        if (diagnostic.fix && diagnostic.fix->source) {
            out +=
                fmt::format("  {}: {}\n", paint("--fix", "1", style), printable(diagnostic.fix->description));
        }
    }
    return out;
}

std::string write(const Report& report, Format format, const Style& style) {
    switch (format) {
    case Format::Json:
        return to_json(report);
    case Format::Sarif:
        return to_sarif(report, style);
    case Format::Github:
        return to_github(report);
    case Format::Junit:
        return to_junit(report, style);
    case Format::Text:
        break;
    }
    return to_text(report.diagnostics, style) + describe_fits(report, style) + summary_line(report);
}

}  // namespace gpuspec::report
