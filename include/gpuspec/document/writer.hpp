#pragma once

#include <string>
#include <vector>

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// Block style, as kubectl prints it. Every value reads back with the same type.
std::string to_yaml(const Node& node);
std::string to_yaml_stream(const std::vector<Node>& documents);

enum class JsonLayout {
    Indented,  ///< With a final newline.
    OneLine
};

std::string to_json(const Node& node, JsonLayout layout = JsonLayout::Indented);

}  // namespace gpuspec::document
