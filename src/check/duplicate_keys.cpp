// A repeated key that hides a GPU setting.
#include <fmt/core.h>

#include "context.hpp"

namespace gpuspec::check {
namespace {

const Rule duplicate_key({
    .name = "duplicate-key",
    .severity = Severity::Warning,
    .summary = "A second key of the same name hides a GPU setting",
    .explanation = "kubectl keeps only the last of two equal keys.",
    .source = "kubectl 1.34",
    .failing = "resources: {limits: {nvidia.com/gpu: 1}}\n"
               "    resources: {limits: {cpu: 2}}\n",
    .passing = "resources: {limits: {cpu: 2, nvidia.com/gpu: 1}}\n",
});

bool is_gpu_word(std::string_view text) {
    return text.size() < 100 && !contains(text, " ") && catalog::mentions_accelerator(text);
}

/// The first key, or value that names a key, a class or a variable, that is about GPUs and that the winner
/// lacks.
std::string hidden_setting(const Entry& hidden, const Node& winner) {
    if (is_gpu_word(hidden.key)) {
        return hidden.value == winner ? "" : hidden.key;
    }
    const std::string& text = hidden.value.text();
    if ((is_among(hidden.key, std::array{"key", "deviceClassName", "resourceClaimTemplateName"}) &&
         is_gpu_word(text)) ||
        (hidden.key == "runtimeClassName" && text.starts_with("nvidia")) ||
        (hidden.key == "name" && text == "NVIDIA_VISIBLE_DEVICES")) {
        return hidden.value == winner ? "" : text;
    }
    for (const Entry& entry : hidden.value.entries()) {
        if (std::string found = hidden_setting(entry, winner[entry.key]); !found.empty()) {
            return found;
        }
    }
    for (const Node& item : hidden.value.items()) {
        if (is_among(item, winner.items())) {
            continue;
        }
        if (std::string found = hidden_setting({"", item}, Node()); !found.empty()) {
            return found;
        }
    }
    return "";
}

}  // namespace

void check_hidden_keys(const Context& context) {
    for (const document::HiddenKey& key : context.subject.hidden_keys) {
        if (const std::string setting = hidden_setting(key.hidden, key.winner); !setting.empty()) {
            context.report(duplicate_key, key.winner_offset,
                           fmt::format("this duplicate key {} replaces the one on line {}, which sets {}",
                                       quote(key.hidden.key),
                                       context.subject.source.position(key.hidden.offset).line, setting),
                           "merge the two: kubectl keeps only the last");
        }
    }
}

}  // namespace gpuspec::check
