#pragma once

#include <span>

#include "gpuspec/kube/pod.hpp"

// The means of reading a kind, and the readers that have files of their own.
namespace gpuspec::kube {

using Pods = std::vector<PodView>;

constexpr std::int64_t most_pods = 1'000'000'000;
constexpr Count unreadable{Count::State::Unreadable};
constexpr Count unstated;
constexpr Count one{Count::State::Known, 1};

struct Cursor {
    const Node* node;
    Path path;

    Cursor operator/(std::string_view key) const { return {&(*node)[key], path / key}; }

    /// The items of a list, or the values of a map.
    [[nodiscard]] std::vector<Cursor> children() const {
        std::vector<Cursor> all;
        for (const Node& item : node->items()) {
            all.push_back({&item, path / all.size()});
        }
        for (const document::Entry& entry : node->entries()) {
            all.push_back({&entry.value, path / entry.key});
        }
        return all;
    }

    [[nodiscard]] Count count(std::string_view key, Count otherwise = one) const {
        if (!node->has(key)) {
            return otherwise;
        }
        const auto stated = (*node)[key].integer();
        return stated && *stated >= 0 && *stated <= most_pods ? Count::of(*stated) : unreadable;
    }
};

/// Each is unreadable unless both are known.
Count times(Count a, Count b);
Count minus(Count a, Count b);
Count least(Count a, Count b);
Count most(Count a, Count b);

void add_container(PodView& pod, const Cursor& at, ContainerType type, std::string_view unnamed = "");
void add_containers(PodView& pod, const Cursor& parent, std::string_view field, ContainerType type);
PodView& add_pod(Pods& pods, const Cursor& spec, const Cursor& metadata, Count replicas,
                 Form form = Form::PodSpec);
/// Adds nothing if there is no template.
void add_template(Pods& pods, const Cursor& pod_template, Count replicas, std::string_view role = "",
                  std::optional<GangShare> gang = std::nullopt);

/// The pods that a Job runs at once.
Count job_size(const Cursor& job);
/// How many pods of an Indexed Job wait for each other, by the variables and flags that they are given.
std::int64_t rendezvous_size(const PodView& pod);

/// For a kind that gpuspec does not know.
void read_by_shape(const Cursor& at, const Cursor& parent, Pods& pods);
void read_job_set(const Cursor& object, Pods& pods);
void read_leader_worker_set(const Cursor& object, Pods& pods);
void read_kubeflow_job(const Cursor& object, Pods& pods);
void read_train_job(const Cursor& object, Pods& pods);
void read_training_runtime(const Cursor& object, Pods& pods);
void read_ray_cluster(const Cursor& object, Pods& pods);
void read_ray_job(const Cursor& object, Pods& pods);
void read_ray_service(const Cursor& object, Pods& pods);
void read_volcano_job(const Cursor& object, Pods& pods);
void read_inference_service(const Cursor& object, Pods& pods);

/// The label with which a kind's controller names its object on the pods.
struct OwnerLabel {
    std::string_view kind;
    std::string_view label;
};

std::span<const OwnerLabel> owner_labels();

}  // namespace gpuspec::kube
