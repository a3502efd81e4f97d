#pragma once

#include "gpuspec/render/workload.hpp"
#include "gpuspec/verdict/judge.hpp"
#include "task.hpp"

namespace gpuspec::commands {

/// Gives the verdicts on the workloads of one config file. Each meets every node, so those that differ only
/// in their names are judged once, where no name can matter.
class JudgedBefore {
public:
    /// `judge` may be null.
    JudgedBefore(verdict::Judge* judge, const catalog::Catalog& catalog, const Invocation& invocation);

    [[nodiscard]] bool has_judge() const { return judge_ != nullptr; }
    std::vector<verdict::Judgement> judge(const render::Objects& objects, Task& task);

private:
    verdict::Judge* judge_;
    const catalog::Catalog& catalog_;
    bool ignores_names_;
    std::map<std::string, std::vector<verdict::Judgement>> fits_;
};

}  // namespace gpuspec::commands
