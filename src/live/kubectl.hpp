#pragma once

#include "gpuspec/live/live.hpp"
#include "process.hpp"

namespace gpuspec::live {

/// The three things that gpuspec asks of kubectl. None changes anything. Each throws a Failure.
class Kubectl {
public:
    /// `on_tick` is called several times a second while kubectl runs.
    Kubectl(const Order& order, std::function<void()> on_tick)
        : order_(order), on_tick_(std::move(on_tick)) {}

    /// The resources that can be listed, as "daemonsets.apps".
    [[nodiscard]] Strings served_resources() const;
    /// Empty if the context names none, or there is no context.
    [[nodiscard]] std::string own_namespace() const;
    /// Hands each object to the order's `take`. An empty `namespace_name` means all. Returns kubectl's words
    /// if the user may not list them.
    [[nodiscard]] std::optional<std::string> list(const cluster::KindRow& kind,
                                                  const std::string& namespace_name) const;

private:
    struct Reply {
        Ending ending = Ending::Failed;
        std::string errors;
    };

    Reply call(Strings arguments, std::chrono::seconds patience,
               const std::function<void(std::string_view)>& on_output) const;

    const Order& order_;
    std::function<void()> on_tick_;
};

}  // namespace gpuspec::live
