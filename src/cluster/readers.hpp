#pragma once

#include "gpuspec/cluster/shape_check.hpp"

// The readers of single kinds.
namespace gpuspec::cluster {

constexpr std::string_view mirror_annotation = "kubernetes.io/config.mirror";

void check_data(const Node& object, ShapeCheck& check);
void check_limit_range(const Node& object, ShapeCheck& check);
void check_quota(const Node& object, ShapeCheck& check);
void check_runtime_class(const Node& object, ShapeCheck& check);
void check_priority_class(const Node& object, ShapeCheck& check);
void check_volume_claim(const Node& object, ShapeCheck& check);
void check_volume(const Node& object, ShapeCheck& check);
void check_storage_class(const Node& object, ShapeCheck& check);

void check_daemon_set(const Node& object, ShapeCheck& check);
void check_node_pool(const Node& object, ShapeCheck& check);
void check_node_claim(const Node& object, ShapeCheck& check);
void check_node_overlay(const Node& object, ShapeCheck& check);
void check_node_class(const Node& object, ShapeCheck& check);
void check_compute_class(const Node& object, ShapeCheck& check);

void check_local_queue(const Node& object, ShapeCheck& check);
/// Or a Cohort.
void check_cluster_queue(const Node& object, ShapeCheck& check);
void check_flavor(const Node& object, ShapeCheck& check);
void check_kueue_workload(const Node& object, ShapeCheck& check);
void check_volcano_queue(const Node& object, ShapeCheck& check);
void check_pod_group(const Node& object, ShapeCheck& check);
void check_kai_queue(const Node& object, ShapeCheck& check);
void check_kai_config(const Node& object, ShapeCheck& check);

/// The cards that a node registers, and those that a pod holds.
void read_cards(const Node& annotations, ClusterNode& node, ShapeCheck& check);
std::vector<CardUse> read_card_uses(const Node& annotations);
/// The annotations of nodes and pods that tell of cards.
Strings card_annotations();

/// Nothing for a pod that has ended.
std::optional<RunningPod> read_pod(const Node& object, ShapeCheck& check);
Slice read_slice(const Node& object, ShapeCheck& check);
Allocation read_allocation(const Node& object);

}  // namespace gpuspec::cluster
