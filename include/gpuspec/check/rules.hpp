#pragma once

#include "gpuspec/core/rule.hpp"

namespace gpuspec::check {

extern const Rule invalid_resource_key;
extern const Rule retired_resource_key;
extern const Rule invalid_quantity;
extern const Rule fractional_device_count;
extern const Rule request_without_limit;
extern const Rule request_unequal_to_limit;
extern const Rule misread_device_count;
extern const Rule share_out_of_range;
extern const Rule misplaced_device_amount;
extern const Rule ignored_device_amount;
extern const Rule misplaced_scheduling_field;
extern const Rule invalid_selector;
extern const Rule unknown_mig_profile;
extern const Rule unknown_label_value;
extern const Rule unknown_label_key;
extern const Rule label_of_another_platform;
extern const Rule conflicting_selectors;
extern const Rule partial_tpu_slice;
extern const Rule several_gpu_kinds;
extern const Rule mps_without_host_ipc;
extern const Rule denied_by_hami;
extern const Rule doubtful_hami_annotation;
extern const Rule invalid_gpu_fraction;
extern const Rule share_without_scheduler;
extern const Rule privileged_gpu_container;
extern const Rule visible_devices_override;
extern const Rule malformed_dra_object;
extern const Rule unserved_dra_version;
extern const Rule undeclared_claim;
extern const Rule unused_claim;
extern const Rule dangling_claim_reference;
extern const Rule invalid_cel;
extern const Rule unpublished_attribute;
extern const Rule invalid_driver_config;
extern const Rule undeclared_counter;
extern const Rule ineffective_quota;
extern const Rule uncovered_quota_resource;
extern const Rule discarded_plugin_setting;
extern const Rule invalid_node_config;
extern const Rule non_string_value;
extern const Rule duplicate_key;
extern const Rule unexpanded_placeholder;
extern const Rule not_a_manifest;
extern const Rule no_objects;

}  // namespace gpuspec::check
