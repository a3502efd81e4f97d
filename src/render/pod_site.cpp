#include "pod_site.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/rules.hpp"

namespace gpuspec::render {

void PodSite::report(const Rule& rule, Severity severity, Offset offset, std::string message,
                     std::string help) const {
    Diagnostic found{
        &rule,          severity, source.position(offset), kube::ref_of(object, source), std::move(message),
        std::move(help)};
    // Containers of one pod come upon the same things.
    const auto is_same = [&](const Diagnostic& other) {
        return other.message == found.message && other.position.line == found.position.line &&
               other.object.identity() == found.object.identity();
    };
    if (std::ranges::none_of(diagnostics, is_same)) {
        diagnostics.push_back(std::move(found));
    }
}

void PodSite::warn(Offset offset, std::string message, std::string help) const {
    report(platform::unreadable_request, Severity::Warning, offset, std::move(message), std::move(help));
}

void PodSite::refuse(Offset offset, std::string message, std::string help) const {
    report(platform::unreadable_request, Severity::Error, offset, std::move(message), std::move(help));
}

void PodSite::obstruct(Offset offset, const std::string& what) const {
    if (reading.replaces_model()) {
        warn(offset, "the new request replaces " + what, "check that it asks for all that you need");
    } else {
        refuse(offset, fmt::format("cannot read back {}, so it cannot be carried over", what),
               "give the whole request with --gpu and its flags, or change the manifest");
    }
}

}  // namespace gpuspec::render
