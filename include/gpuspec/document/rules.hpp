#pragma once

#include "gpuspec/core/rule.hpp"

namespace gpuspec::document {

extern const Rule syntax_error;
extern const Rule unrendered_template;
extern const Rule input_limit_exceeded;

}  // namespace gpuspec::document
