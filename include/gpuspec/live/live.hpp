#pragma once

#include <chrono>
#include <functional>

#include "gpuspec/cluster/kinds.hpp"

// Reads a cluster through the user's kubectl. The only module that starts a program.
namespace gpuspec::live {

/// Empty texts leave the choice to kubectl.
struct Access {
    std::string context;
    std::string kubeconfig;
    std::chrono::seconds patience{20};  ///< With each request.
};

/// kubectl cannot be started, fails or does not answer.
struct Failure {
    std::string message;
};

struct Order {
    Access access;
    /// Where a kind is listed that the user may not list throughout. Empty for that of the context.
    std::string namespace_name;
    bool includes_controllers = false;  ///< The kinds that count only while they wait.

    /// Gets the JSON text of each object, with the resource that it is of.
    std::function<void(const std::string& resource, std::string text)> take;
    /// Called often, with the resource that is being listed. This and the next may be empty.
    std::function<void(std::string_view resource, std::size_t done, std::size_t total)> on_progress;
    /// Gets each line that kubectl writes to its user while it keeps them waiting, such as a login's prompt.
    std::function<void(std::string_view line)> on_prompt;
};

struct Listed {
    cluster::SavedKinds saved;
    std::string own_namespace;  ///< Empty if the context names none.
};

/// Lists each kind that verdicts use and the cluster serves. Throws a Failure.
Listed list_cluster(const Order& order);

}  // namespace gpuspec::live
