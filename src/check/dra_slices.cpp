#include <fmt/core.h>

#include "dra_fixes.hpp"
#include "gpuspec/core/suggest.hpp"

namespace gpuspec::check {

const Rule undeclared_counter({
    .name = "undeclared-counter",
    .summary = "A device consumes a counter that its pool does not declare",
    .explanation =
        "Up to Kubernetes 1.34 the set must be in the same slice. Later it may be in any slice of the pool, "
        "so without a stated version this is reported only when the input has the whole pool.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceSlice\n"
               "metadata: {name: a}\n"
               "spec:\n"
               "  driver: gpu.example.com\n"
               "  nodeName: a\n"
               "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
               "  sharedCounters:\n"
               "  - {name: card, counters: {memory: {value: 8Gi}}}\n"
               "  devices:\n"
               "  - name: half\n"
               "    consumesCounters:\n"
               "    - {counterSet: crad, counters: {memory: {value: 4Gi}}}\n",
    .passing = "apiVersion: resource.k8s.io/v1\n"
               "kind: ResourceSlice\n"
               "metadata: {name: a}\n"
               "spec:\n"
               "  driver: gpu.example.com\n"
               "  nodeName: a\n"
               "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
               "  sharedCounters:\n"
               "  - {name: card, counters: {memory: {value: 8Gi}}}\n"
               "  devices:\n"
               "  - name: half\n"
               "    consumesCounters:\n"
               "    - {counterSet: card, counters: {memory: {value: 4Gi}}}\n",
});

namespace {

/// The first limit that a slice passes, as a clause; empty if none.
std::string excess_of(const Node& spec, const kube::SliceLimits& limits) {
    std::string excess;
    const auto check = [&](std::size_t count, std::size_t limit, std::string_view what) {
        if (excess.empty() && count > limit) {
            excess = fmt::format("has {} {}, over the limit of {}", count, what, limit);
        }
    };
    std::size_t counters = 0;
    for (const Node& set : spec["sharedCounters"].items()) {
        check(set["counters"].entries().size(), limits.counters_in_set, "counters in one set");
        counters += set["counters"].entries().size();
    }
    std::size_t consumed = 0;
    for (const Node& device : spec["devices"].items()) {
        const Node& fields = kube::device_fields(device);
        std::size_t own = 0;
        for (const Node& use : fields["consumesCounters"].items()) {
            own += use["counters"].entries().size();
        }
        check(fields["attributes"].entries().size() + fields["capacity"].entries().size(), 32,
              "attributes and capacities on one device");
        check(fields["consumesCounters"].items().size(), limits.sets_of_device,
              "counter sets for one device");
        check(own, limits.counters_of_device, "counters for one device");
        consumed += own;
    }
    check(spec["devices"].items().size(), consumed > 0 ? limits.devices_with_counters : limits.devices,
          "devices");
    check(spec["sharedCounters"].items().size(), limits.sets, "counter sets");
    check(counters, limits.counters, "counters");
    check(consumed, limits.consumed_counters, "consumed counters");
    if (excess.empty() && limits.sets_stand_apart && counters > 0 && !spec["devices"].is_empty()) {
        excess = "has both counter sets and devices, which need slices of their own from Kubernetes 1.35 on";
    }
    return excess;
}

void check_limits(const Context& context, const Node& spec) {
    const auto stated = context.target.kube_version;
    const std::string excess = excess_of(spec, kube::slice_limits(stated.value_or(kube::Version())));
    if (!excess.empty() && (stated || !excess_of(spec, kube::slice_limits({1, 35})).empty())) {
        context.report(platform::slice_over_limit, spec.offset(), "the slice " + excess,
                       "split the pool over more slices, and raise resourceSliceCount");
    }
}

void check_counters(const Context& context, const Node& spec) {
    const bool must_be_here =
        context.target.kube_version && !kube::slice_limits(*context.target.kube_version).sets_stand_apart;
    Links::SlicePool& pool = context.links.pools[spec["driver"].text() + "/" + spec["pool"]["name"].text()];
    ++pool.slices;
    pool.expected_slices =
        std::max(pool.expected_slices, spec["pool"]["resourceSliceCount"].integer().value_or(1));
    Strings own;
    for (const Node& set : spec["sharedCounters"].items()) {
        for (const Entry& counter : set["counters"].entries()) {
            pool.counters.push_back(own.emplace_back(set["name"].text() + "/" + counter.key));
        }
    }
    for (const Node& device : spec["devices"].items()) {
        for (const Node& use : kube::device_fields(device)["consumesCounters"].items()) {
            for (const Entry& counter : use["counters"].entries()) {
                const std::string name = use["counterSet"].text() + "/" + counter.key;
                if (is_among(name, own)) {
                    continue;
                }
                // A slice with sets of its own is in the older layout, where they must be all that it uses.
                if (must_be_here || !own.empty()) {
                    context.report(undeclared_counter, counter.offset,
                                   fmt::format("the slice does not declare the counter {}", name),
                                   did_you_mean(name, own, "declare it under sharedCounters, in this slice"));
                } else {
                    pool.uses.push_back(
                        {name, context.subject.source.position(counter.offset), context.subject.ref});
                }
            }
        }
    }
}

}  // namespace

void check_slice(const Context& context, kube::DraApi api) {
    const Node& spec = context.object["spec"];
    Rules causes;
    for (const Node& device : spec["devices"].items()) {
        const bool is_flat =
            device.has("attributes") || device.has("capacity") || device.has("consumesCounters");
        if (api == kube::DraApi::V1beta1 ? is_flat : device.has("basic")) {
            context.report(malformed_dra_object, device.offset(),
                           fmt::format("in {}, a device's fields {} under basic", kube::dra_apis[api],
                                       is_flat ? "go" : "no longer go"),
                           is_flat ? "move them under basic" : "move them up beside name",
                           reshape_devices(spec, api));
            causes = {&malformed_dra_object};
            break;
        }
    }
    context.behind(causes, [&] {
        check_limits(context, spec);
        check_counters(context, spec);
    });
}

}  // namespace gpuspec::check
