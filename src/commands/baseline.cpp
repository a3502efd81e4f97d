#include "baseline.hpp"

#include <fmt/core.h>

#include "files.hpp"
#include "gpuspec/report/identity.hpp"

namespace gpuspec::commands {
namespace {

using document::Node;

[[noreturn]] void refuse(const std::string& path, const Position& at, std::string_view fault) {
    throw CannotRun{
        fmt::format("the baseline {} is no report: {}{}; make one with 'gpuspec validate PATH -o json'",
                    quote(path), at.line > 0 ? fmt::format("line {}: ", at.line) : "", fault)};
}

Node read_report(const std::string& path, const Source& source) {
    Node report;
    for (const document::Piece& piece : document::split_documents(source)) {
        document::Parsed parsed = document::parse(source, piece);
        if (parsed.fault) {
            refuse(path, parsed.fault->position, parsed.fault->message);
        }
        if (parsed.root.is_set() && report.is_set()) {
            refuse(path, source.position(parsed.root.offset()), "a second document follows");
        }
        if (parsed.root.is_set()) {
            report = std::move(parsed.root);
        }
    }
    if (!report["diagnostics"].is_list()) {
        refuse(path, {}, report.is_set() ? "it has no list of diagnostics" : "it is empty");
    }
    return report;
}

}  // namespace

Baseline::Baseline(const Invocation& invocation) {
    if (!invocation.baseline) {
        return;
    }
    const std::string& path = *invocation.baseline;
    const document::Decoded decoded = read_input(path, invocation);
    if (decoded.fault) {
        refuse(path, decoded.fault->position, decoded.fault->message);
    }
    const Node report = read_report(path, *decoded.source);
    for (const Node& finding : report["diagnostics"].items()) {
        if (!finding["rule"].is_string() || !finding["message"].is_string()) {
            refuse(path, decoded.source->position(finding.offset()),
                   "a finding lacks its rule or its message");
        }
        ++counts_[report::identity_of(finding["file"].text(), finding["rule"].text(),
                                      finding["object"].text(), finding["message"].text())];
    }
}

std::int64_t Baseline::remove_known(Diagnostics& diagnostics) const {
    auto left = counts_;
    return static_cast<std::int64_t>(std::erase_if(diagnostics, [&](const Diagnostic& diagnostic) {
        const auto known = left.empty() ? left.end() : left.find(report::identity_of(diagnostic));
        return known != left.end() && known->second-- > 0;
    }));
}

}  // namespace gpuspec::commands
