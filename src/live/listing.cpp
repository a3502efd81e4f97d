// Which kinds are listed, and where.
#include <fmt/core.h>

#include "kubectl.hpp"

namespace gpuspec::live {

using cluster::KindRow;
using cluster::ObjectKind;

Listed list_cluster(const Order& order) {
    std::vector<const KindRow*> kinds;
    std::size_t done = 0;
    const Kubectl kubectl(order, [&] {
        if (order.on_progress) {
            order.on_progress(kinds.empty() ? "kubectl" : kinds[done]->resource(), done,
                              std::max<std::size_t>(kinds.size(), 1));
        }
    });
    const Strings served = kubectl.served_resources();
    Listed listed{.own_namespace =
                      order.namespace_name.empty() ? kubectl.own_namespace() : order.namespace_name};
    const std::string fallback = listed.own_namespace.empty() ? "default" : listed.own_namespace;
    for (const KindRow& row : cluster::kind_rows()) {
        if (is_among(row.resource(), served) &&
            (order.includes_controllers || !is_kept_only_while_waiting(row.id()))) {
            kinds.push_back(&row);
        }
    }
    for (; done < kinds.size(); ++done) {
        const KindRow& row = *kinds[done];
        std::optional<std::string> refusal = kubectl.list(row, std::string(row.only_namespace));
        if (!refusal) {
            listed.saved.note_listing(row.id());
            continue;
        }
        listed.saved.note_refusal(row.id());
        if (row.scope == cluster::Scope::Namespace) {
            refusal = kubectl.list(row, fallback);
        }
        if (!refusal) {
            listed.saved.note_listing(row.id(), fallback);
        } else if (row.id() == ObjectKind::Pod && !listed.saved.has(ObjectKind::Node)) {
            throw Failure{
                fmt::format("kubectl may list neither nodes nor pods: {}; name a namespace of yours with "
                            "--namespace, or in the context",
                            *refusal)};
        }
    }
    return listed;
}

}  // namespace gpuspec::live
