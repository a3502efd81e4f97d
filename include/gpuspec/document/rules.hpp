#pragma once

#include "gpuspec/core/rule.hpp"

namespace gpuspec::document {

extern const Rule syntax_error;
extern const Rule wrong_encoding;
extern const Rule input_limit_exceeded;
extern const Rule unrendered_template;
extern const Rule lookalike_character;

Rules rules();

}  // namespace gpuspec::document
