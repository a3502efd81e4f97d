// The DRA allocator, from the node's side: the devices that NVIDIA's driver publishes.
#include <fmt/core.h>

#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/platform/dra.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parts.hpp"

namespace gpuspec::platform {

const Rule slice_over_limit({
    .name = "slice-over-limit",
    .summary = "A ResourceSlice holds more than the API allows",
    .explanation =
        "The limits on devices and counters depend on the Kubernetes version. Without a stated version, only "
        "a slice that every version rejects is reported.",
    .source = "The resource.k8s.io API",
    .proof = Proof::ApiServerRejects,
    .failing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceSlice\n"
        "metadata: {name: a}\n"
        "spec:\n"
        "  driver: gpu.example.com\n"
        "  nodeName: a\n"
        "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
        "  sharedCounters:\n"
        "  - name: card\n"
        "    counters: {c0: {value: 1}, c1: {value: 1}, c2: {value: 1}, c3: {value: 1}, c4: {value: 1}, c5: "
        "{value: 1}, c6: {value: 1}, c7: {value: 1}, c8: {value: 1}, c9: {value: 1}, c10: {value: 1}, c11: "
        "{value: 1}, c12: {value: 1}, c13: {value: 1}, c14: {value: 1}, c15: {value: 1}, c16: {value: 1}, "
        "c17: {value: 1}, c18: {value: 1}, c19: {value: 1}, c20: {value: 1}, c21: {value: 1}, c22: {value: "
        "1}, c23: {value: 1}, c24: {value: 1}, c25: {value: 1}, c26: {value: 1}, c27: {value: 1}, c28: "
        "{value: 1}, c29: {value: 1}, c30: {value: 1}, c31: {value: 1}, c32: {value: 1}}\n",
    .passing =
        "apiVersion: resource.k8s.io/v1\n"
        "kind: ResourceSlice\n"
        "metadata: {name: a}\n"
        "spec:\n"
        "  driver: gpu.example.com\n"
        "  nodeName: a\n"
        "  pool: {name: a, generation: 1, resourceSliceCount: 1}\n"
        "  sharedCounters:\n"
        "  - name: card\n"
        "    counters: {c0: {value: 1}, c1: {value: 1}, c2: {value: 1}, c3: {value: 1}, c4: {value: 1}, c5: "
        "{value: 1}, c6: {value: 1}, c7: {value: 1}, c8: {value: 1}, c9: {value: 1}, c10: {value: 1}, c11: "
        "{value: 1}, c12: {value: 1}, c13: {value: 1}, c14: {value: 1}, c15: {value: 1}, c16: {value: 1}, "
        "c17: {value: 1}, c18: {value: 1}, c19: {value: 1}, c20: {value: 1}, c21: {value: 1}, c22: {value: "
        "1}, c23: {value: 1}, c24: {value: 1}, c25: {value: 1}, c26: {value: 1}, c27: {value: 1}, c28: "
        "{value: 1}, c29: {value: 1}, c30: {value: 1}, c31: {value: 1}}\n",
});

namespace {

Node text_attribute(std::string_view value) {
    return value.empty() ? Node() : Node::map({{"string", value}});
}

/// "Ada Lovelace" for "ada-lovelace".
std::string architecture_of(const catalog::Model& model) {
    Strings words;
    for (const std::string_view word : split(model.family, '-')) {
        words.push_back(to_upper(word.substr(0, 1)).append(word.substr(1)));
    }
    return join(words, " ");
}

/// One GPU of one node.
class Card {
public:
    Card(const spec::Pool& pool, const std::string& node, std::size_t index)
        : pool_(pool),
          node_(node),
          index_(index),
          name_(fmt::format("gpu-{}", index)),
          product_(pool.product() != nullptr
                       ? *pool.product()
                       : catalog::Product{pool.model().name, pool.model().largest_memory_mib()}) {}

    void publish(spec::Publication& publication) const {
        if (pool_.dynamic_mig) {
            publish_placements(publication);
        } else if (pool_.layouts[index_].empty()) {
            publication.devices.push_back(whole());
        } else if (const auto placements = catalog::place(table(), pool_.layouts[index_])) {
            for (const catalog::Placement& placement : *placements) {
                publication.devices.push_back(partition(placement));
            }
        }
    }

private:
    [[nodiscard]] const catalog::MigTable& table() const { return *catalog::mig_table(product_.mig); }

    [[nodiscard]] spec::PublishedDevice device(std::string name, const std::string& profile,
                                               std::int64_t memory_mib) const {
        const int capability = pool_.model().compute_capability;
        spec::PublishedDevice device{
            std::move(name),
            Node::map({{"type", text_attribute(profile.empty() ? "gpu" : "mig")},
                       {"productName", text_attribute(product_.name)},
                       {"architecture", text_attribute(architecture_of(pool_.model()))},
                       {"cudaComputeCapability",
                        capability > 0 ? Node::map({{"version", fmt::format("{}.{}.0", capability / 10,
                                                                            capability % 10)}})
                                       : Node()},
                       {"profile", text_attribute(profile)}})};
        const std::int64_t clients =
            pool_.hardware.sharing == Sharing::TimeSlicing ? pool_.clients(index_, profile) : 1;
        device.is_shareable =
            clients > 1 || (pool_.hardware.gpu_memory && pool_.hardware.sharing != Sharing::Mps);
        const auto capacity = [&](const std::string& value, const std::string& otherwise, const char* least,
                                  const char* step) {
            const Node policy =
                Node::map({{"default", otherwise},
                           {"validRange", Node::map({{"min", least}, {"max", value}, {"step", step}})}});
            return Node::map({{"value", value}, {"requestPolicy", device.is_shareable ? policy : Node()}});
        };
        if (const std::string memory = Quantity::of_mib(memory_mib).to_string(); memory_mib > 0) {
            device.capacity.set("memory", clients > 1 ? capacity(memory, "0", "0", "1Mi")
                                                      : capacity(memory, memory, "1Mi", "1Mi"));
        }
        if (clients > 1) {
            device.capacity.set("shares", capacity(std::to_string(clients), "1", "1", "1"));
        }
        return device;
    }

    [[nodiscard]] spec::PublishedDevice whole() const {
        spec::PublishedDevice gpu = device(name_, "", product_.memory_mib);
        gpu.attributes.set("uuid", text_attribute(device_uuid("GPU", node_, name_)));
        return gpu;
    }

    [[nodiscard]] spec::PublishedDevice partition(catalog::Placement placement) const {
        const catalog::MigProfile& profile = *placement.profile;
        const std::string name =
            fmt::format("{}-mig-{}-{}-{}", name_, replace_all(replace_all(profile.name, ".", ""), "+", "-"),
                        profile.id, placement.start);
        const int share_mib = product_.memory_mib / table().memory_slices * profile.size;
        spec::PublishedDevice mig =
            device(name, profile.name, profile.memory_mib > 0 ? profile.memory_mib : share_mib);
        mig.attributes.set("parentUUID", text_attribute(device_uuid("GPU", node_, name_)));
        if (!pool_.dynamic_mig) {
            mig.attributes.set("uuid", text_attribute(device_uuid("MIG", node_, name)));
        }
        if (profile.multiprocessors > 0 && !mig.is_shareable) {
            mig.capacity.set("multiprocessors",
                             Node::map({{"value", std::to_string(profile.multiprocessors)}}));
        }
        return mig;
    }

    /// Memory slices keep instances from overlapping; the card's one optical-flow engine allows one `+me`.
    [[nodiscard]] spec::CapacityGroup counters(int start, int size, bool takes_media) const {
        spec::CapacityGroup group{name_ + "-counter-set"};
        for (int slice = start; slice < start + size; ++slice) {
            group.items[fmt::format("memory-slice-{}", slice)] = Quantity::of(1);
        }
        if (takes_media) {
            group.items["ofa-engines"] = Quantity::of(1);
        }
        return group;
    }

    void publish_placements(spec::Publication& publication) const {
        publication.groups.push_back(counters(0, table().memory_slices, true));
        // Ampere cannot leave MIG mode on demand.
        if (pool_.model().family != "ampere") {
            publication.devices.emplace_back(whole()).consumes = {publication.groups.back()};
        }
        for (const catalog::MigProfile& profile : table().profiles) {
            // The allocator takes the first that fits, and the largest profiles can start only at 0.
            for (auto start = profile.starts.rbegin(); start != profile.starts.rend(); ++start) {
                publication.devices.emplace_back(partition({&profile, *start})).consumes = {
                    counters(*start, profile.size, contains(profile.name, "+me"))};
            }
        }
    }

    const spec::Pool& pool_;
    const std::string& node_;
    std::size_t index_;
    std::string name_;
    catalog::Product product_;
};

}  // namespace

spec::Publication publish(const spec::Pool& pool, const std::string& node) {
    if (pool.custom) {
        return *pool.custom;
    }
    spec::Publication publication{std::string(nvidia_driver)};
    for (std::size_t gpu = 0; gpu < pool.layouts.size(); ++gpu) {
        Card(pool, node, gpu).publish(publication);
    }
    return publication;
}

kube::Quantities count_by_class(const spec::Pool& pool) {
    if (pool.custom) {
        return {{pool.custom->driver, Quantity::of(std::ssize(pool.custom->devices))}};
    }
    kube::Quantities counts;
    const auto add = [&](std::size_t gpu, const catalog::ProfileCount& devices) {
        counts[std::string(devices.profile.empty() ? gpu_class : mig_class)] += Quantity::of(
            devices.count *
            (pool.hardware.sharing == Sharing::TimeSlicing ? pool.clients(gpu, devices.profile) : 1));
    };
    for (std::size_t gpu = 0; gpu < pool.layouts.size(); ++gpu) {
        if (pool.layouts[gpu].empty()) {
            add(gpu, {"", 1});
        }
        if (pool.dynamic_mig) {
            const catalog::MigProfile& smallest = catalog::mig_table(pool.product()->mig)->profiles.front();
            add(gpu, {smallest.name, smallest.most});
        }
        for (const catalog::ProfileCount& devices : pool.layouts[gpu]) {
            add(gpu, devices);
        }
    }
    return counts;
}

void check_dra_pool(const spec::Pool& pool, spec::Faults& faults) {
    const spec::Request& hardware = pool.hardware;
    if (!pool.custom && !hardware.is_nvidia()) {
        faults.add(unsupported_request, Field::Gpu,
                   fmt::format("gpuspec knows no DRA driver for the {}", hardware.model_text()),
                   "describe its devices in a config file, under driver and publishes");
    }
    if (hardware.sharing == Sharing::TimeSlicing ||
        (hardware.gpu_memory && hardware.sharing != Sharing::Mps)) {
        check_dra_version(pool.target, kube::first_sharing_version, "a shared device", faults);
    } else {
        const bool has_counters = pool.dynamic_mig || (pool.custom && !pool.custom->groups.empty());
        check_dra_version(pool.target, has_counters ? kube::first_counters_version : kube::first_dra_version,
                          "a shared counter", faults);
    }
    std::vector<std::int64_t> counts;
    if (!faults.any() && !pool.custom) {
        for (const spec::PublishedDevice& device : publish(pool, "").devices) {
            append_unique(counts, device.capacity["shares"]["value"].integer().value_or(1));
        }
    }
    if (hardware.sharing == Sharing::TimeSlicing && !faults.settings().has(Field::MaxClients)) {
        faults.add(spec::conflicting_settings, Field::Sharing, "a shared pool needs a client count",
                   "add " + faults.spell(Field::MaxClients, "N"));
    } else if (counts.size() > 1) {
        faults.add(assumption, Field::MaxClients,
                   "NVIDIA's driver itself publishes one share count for all the devices of a node",
                   "counts that differ suit test clusters, planning, or a driver of your own");
    }
    if (pool.dynamic_mig && hardware.sharing == Sharing::Mps) {
        faults.add(unsupported_request, Field::Sharing,
                   "NVIDIA's driver cannot use MPS together with dynamic MIG",
                   "fix a layout with " + faults.spell(Field::Partitions));
    }
}

}  // namespace gpuspec::platform
