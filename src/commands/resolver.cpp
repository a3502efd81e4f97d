#include "resolver.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/pools.hpp"

namespace gpuspec::commands {
namespace {

bool hardware_failed(const spec::Faults& faults) {
    constexpr std::array fields{Field::Gpu,         Field::Quantity, Field::Partition,   Field::Key,
                                Field::Resource,    Field::Pool,     Field::Sharing,     Field::MaxClients,
                                Field::GpuMemory,   Field::Machine,  Field::Platform,    Field::Allocator,
                                Field::MigStrategy, Field::GpuLabel, Field::MinGpuMemory};
    return std::ranges::any_of(fields, [&](Field field) { return faults.failed(field); });
}

}  // namespace

std::optional<platform::Resolution> Resolver::resolve(Task& task) {
    spec::Order order = site_.read_order(task.settings, task.faults, task.diagnostics);
    cluster::Learned learned;
    if (cluster_ != nullptr && order.request.wants_accelerator && !hardware_failed(task.faults)) {
        if (!learner_) {
            learner_ = std::make_unique<cluster::TargetLearner>(*cluster_, site_.catalog());
        }
        learned = learner_->learn(order.request, task.faults);
        task.settings.add({spec::Rank::Cluster, learned.settings});
    }
    spec::Target target = spec::read_target(task.faults, order.request);
    if (order.pool && !hardware_failed(task.faults)) {
        spec::check_against_pool(task.faults, order.request, target, *order.pool);
    }
    if (hardware_failed(task.faults) || (task.settings.has(Field::Pool) && !order.pool)) {
        return std::nullopt;
    }
    target.seen = std::move(learned.seen);
    if (order.pool) {
        platform::join_pool(*order.pool, task.settings, order.request, target);
    }
    platform::Resolution resolution = platform::resolve(order.request, target, site_.catalog(), task.faults);
    order.explanation.insert(order.explanation.end(), learned.explanation.begin(), learned.explanation.end());
    order.explanation.push_back(fmt::format("target: platform {}, allocator {}",
                                            catalog::platforms[target.platform],
                                            spec::allocators[target.allocator]));
    resolution.explanation.insert(resolution.explanation.begin(), order.explanation.begin(),
                                  order.explanation.end());
    return task.faults.any() ? std::nullopt : std::optional(std::move(resolution));
}

}  // namespace gpuspec::commands
