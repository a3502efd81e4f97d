#pragma once

#include "gpuspec/core/rule.hpp"

namespace gpuspec::spec {

extern const Rule invalid_setting;
extern const Rule conflicting_settings;
extern const Rule unknown_name;
extern const Rule duplicate_name;
extern const Rule profile_not_on_model;
extern const Rule mig_layout_does_not_fit;

}  // namespace gpuspec::spec
