#pragma once

#include "context.hpp"

namespace gpuspec::check {

/// For each operation of a JSON patch that sets a value, the document that it would make from nothing.
/// Missing if the subject is no such patch.
Node apply_json_patch(const Context& context);

}  // namespace gpuspec::check
