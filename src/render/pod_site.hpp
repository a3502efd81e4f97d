#pragma once

#include "change.hpp"
#include "gpuspec/spec/workload.hpp"

namespace gpuspec::render {

/// A pod template as it was, the settings that change it, and where findings about it go.
struct PodSite {
    const Node& object;
    const kube::PodView& pod;
    const Source& source;
    const platform::Reading& reading;
    const spec::Workload& workload;
    Diagnostics& diagnostics;

    void report(const Rule& rule, Severity severity, Offset offset, std::string message,
                std::string help) const;
    /// Both are under the rule `unreadable-request`.
    void warn(Offset offset, std::string message, std::string help) const;
    void refuse(Offset offset, std::string message, std::string help) const;
    /// Reports a part of the old request that is lost: an error, unless the settings name other hardware.
    void obstruct(Offset offset, const std::string& what) const;
};

}  // namespace gpuspec::render
