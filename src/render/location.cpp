#include "location.hpp"

#include <fmt/core.h>

#include "gpuspec/platform/description.hpp"
#include "gpuspec/platform/rules.hpp"
#include "gpuspec/spec/rules.hpp"
#include "node_selection.hpp"
#include "pod_editor.hpp"

namespace gpuspec::render {
namespace {

using spec::Field;

/// A node must meet one of these.
kube::Term spot_choices(const spec::Workload& workload, spec::Platform platform) {
    kube::Term choices;
    for (const platform::SpotLabel& label : platform::describe(platform).spot_labels) {
        if (workload.spot) {
            choices.push_back({std::string(label.key), kube::Operator::In, {std::string(label.value)}});
        }
    }
    return choices;
}

kube::Term zone_choices(const spec::Workload& workload) {
    return workload.zones.empty()
               ? kube::Term()
               : kube::Term{{std::string(kube::zone_label), kube::Operator::In, workload.zones}};
}

}  // namespace

void check_location(const spec::Workload& workload, spec::Platform platform, spec::Faults& faults) {
    const platform::Description& description = platform::describe(platform);
    if (workload.spot && description.spot_labels.empty()) {
        faults.add(platform::unsupported_request, Field::Spot,
                   "only a cloud has a standard label for its spot nodes",
                   fmt::format("name the cloud with {}, or your own label with {}",
                               faults.spell(Field::Platform), faults.spell(Field::NodeSelector)));
    }
    for (const std::string& zone : workload.zones) {
        if (description.is_cloud && parse_integer(zone) > 0) {
            faults.add(spec::invalid_setting, Field::Zones,
                       fmt::format("no node is labelled with the zone {} alone", zone),
                       fmt::format("write it with its region, as in eastus-{}", zone));
        }
    }
    for (const kube::Term& choices : {spot_choices(workload, platform), zone_choices(workload)}) {
        for (const kube::Requirement& choice : choices) {
            check_node_selector(workload.node_selector, {{choice}}, faults);
        }
    }
}

void put_location(Node& spec, const spec::Workload& workload, spec::Platform platform) {
    for (const kube::Term& choices : {spot_choices(workload, platform), zone_choices(workload)}) {
        if (!choices.empty()) {
            require_one_of(spec, choices);
        }
    }
    for (const platform::SpotLabel& label : platform::describe(platform).spot_labels) {
        if (workload.spot && label.may_be_taint) {
            put_toleration(spec, kube::toleration_of({std::string(label.key), std::string(label.value)}));
        }
    }
}

}  // namespace gpuspec::render
