// The ClusterPolicy of NVIDIA's GPU Operator.
#include "fixes.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::check {
namespace {

const Rule invalid_mig_strategy({
    .name = "invalid-mig-strategy",
    .summary = "A ClusterPolicy has a MIG strategy that the GPU Operator does not know",
    .explanation = "Its schema allows `none`, `single` and `mixed`, so the API server rejects any other.",
    .source = "The ClusterPolicy CRD of NVIDIA's GPU Operator",
    .failing = "apiVersion: nvidia.com/v1\n"
               "kind: ClusterPolicy\n"
               "metadata: {name: cluster-policy}\n"
               "spec:\n"
               "  mig: {strategy: Mixed}\n"
               "  daemonsets: {}\n"
               "  dcgm: {}\n"
               "  dcgmExporter: {}\n"
               "  devicePlugin: {}\n"
               "  driver: {}\n"
               "  gfd: {}\n"
               "  nodeStatusExporter: {}\n"
               "  operator: {}\n"
               "  toolkit: {}\n",
    .passing = "apiVersion: nvidia.com/v1\n"
               "kind: ClusterPolicy\n"
               "metadata: {name: cluster-policy}\n"
               "spec:\n"
               "  mig: {strategy: mixed}\n"
               "  daemonsets: {}\n"
               "  dcgm: {}\n"
               "  dcgmExporter: {}\n"
               "  devicePlugin: {}\n"
               "  driver: {}\n"
               "  gfd: {}\n"
               "  nodeStatusExporter: {}\n"
               "  operator: {}\n"
               "  toolkit: {}\n",
    .fix = "Corrects the case of a strategy.",
});

}  // namespace

void check_cluster_policy(const Context& context) {
    if (!kube::is_kind(context.object, "nvidia.com", "ClusterPolicy")) {
        return;
    }
    const Strings strategies{"none", "single", "mixed"};
    const Node& strategy = context.object["spec"]["mig"]["strategy"];
    if (strategy.is_set() && !is_among(strategy.text(), strategies) && !context.is_opaque_name(strategy)) {
        const std::string shown =
            strategy.is_scalar() ? quote(strategy.text()) : std::string(describe(strategy.kind()));
        context.report(invalid_mig_strategy, strategy.offset(), shown + " is no MIG strategy",
                       did_you_mean(strategy.text(), strategies, "write " + enumerate(strategies)),
                       respell_word(strategy, strategies));
    }
}

}  // namespace gpuspec::check
