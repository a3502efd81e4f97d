#include "pod_spec_files.hpp"

#include <fmt/core.h>

#include "files.hpp"
#include "gpuspec/spec/config.hpp"
#include "gpuspec/spec/rules.hpp"
#include "parallel.hpp"

namespace gpuspec::commands {
namespace {

document::Decoded text_of(const spec::Value& value, const Invocation& invocation) {
    const std::string& text = value->text();
    if (!text.starts_with('@')) {
        return document::decode(value.name(), text);
    }
    const Node path(text.substr(1));
    return read_input(path_of(value.at(path)), invocation);
}

/// Nothing after an error.
std::optional<spec::Layer> parse(const spec::Value& value, const Invocation& invocation, Task& task) {
    document::Decoded decoded = text_of(value, invocation);
    Diagnostics found;
    std::vector<Node> documents;
    if (decoded.fault) {
        found.push_back(std::move(*decoded.fault));
    } else {
        documents = spec::read_documents(*decoded.source, on_threads(*decoded.source, invocation), found);
    }
    if (found.empty() && documents.size() != 1) {
        task.faults.add(spec::invalid_setting, value,
                        fmt::format("{} holds {}", value.name(), count_of(std::ssize(documents), "document")),
                        "give one map of a pod's fields");
    }
    const bool is_sound = found.empty() && documents.size() == 1;
    append(task.diagnostics, std::move(found));
    return is_sound
               ? std::optional(spec::Layer{value.layer->rank, std::move(documents.front()), decoded.source})
               : std::nullopt;
}

}  // namespace

std::vector<spec::Layer> read_pod_specs(const Invocation& invocation, Task& task) {
    std::vector<spec::Value> values;
    for (const spec::Value& given : task.settings.find_all(Field::PodSpec)) {
        const bool is_flag = given.layer->rank == spec::Rank::Flag;
        const std::vector<spec::Value> own =
            is_flag ? task.settings.items(Field::PodSpec) : std::vector{given};
        values.insert(values.begin(), own.begin(), own.end());
    }
    std::vector<spec::Layer> layers;
    for (const spec::Value& value : values) {
        std::optional<spec::Layer> layer =
            value->is_string() ? parse(value, invocation, task)
                               : spec::Layer{value.layer->rank, *value.node, value.layer->source};
        if (layer && spec::check_pod_spec(*layer, task.faults)) {
            layers.push_back(std::move(*layer));
        }
    }
    return layers;
}

}  // namespace gpuspec::commands
