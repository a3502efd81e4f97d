#pragma once

#include "gpuspec/cluster/shape_check.hpp"

// The readers of single kinds.
namespace gpuspec::cluster {

void check_daemon_set(const Node& object, ShapeCheck& check);
void check_node_pool(const Node& object, ShapeCheck& check);
void check_node_claim(const Node& object, ShapeCheck& check);
void check_node_overlay(const Node& object, ShapeCheck& check);
void check_node_class(const Node& object, ShapeCheck& check);
void check_compute_class(const Node& object, ShapeCheck& check);

/// The cards that a node registers, and those that a pod holds.
std::vector<Card> read_cards(const Node& annotations, ShapeCheck& check);
std::vector<CardUse> read_card_uses(const Node& annotations);

/// Nothing for a pod that has ended.
std::optional<RunningPod> read_pod(const Node& object, ShapeCheck& check);
Slice read_slice(const Node& object, ShapeCheck& check);
Allocation read_allocation(const Node& object);

}  // namespace gpuspec::cluster
