#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/document/rules.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::check {
namespace {

bool is_gpu_word(std::string_view text) {
    return text.size() < 100 && !contains(text, " ") &&
           (catalog::mentions_accelerator(text) || text == "NVIDIA_VISIBLE_DEVICES");
}

/// The first key, or value of a `key` or `name` field, that is about GPUs and that the winner lacks.
std::string hidden_setting(const Entry& hidden, const Node& winner) {
    if (is_gpu_word(hidden.key) ||
        ((hidden.key == "key" || hidden.key == "deviceClassName") && is_gpu_word(hidden.value.text()))) {
        return hidden.value == winner ? "" : is_gpu_word(hidden.key) ? hidden.key : hidden.value.text();
    }
    for (const Entry& entry : hidden.value.entries()) {
        if (std::string found = hidden_setting(entry, winner[entry.key]); !found.empty()) {
            return found;
        }
    }
    for (const Node& item : hidden.value.items()) {
        if (std::string found = is_among(item, winner.items()) ? "" : hidden_setting({"", item}, Node());
            !found.empty()) {
            return found;
        }
    }
    return "";
}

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

bool mentions_gpus(const Context& context, const kube::PodView& pod) {
    const auto asks = [&](const kube::Container& container) {
        return std::ranges::any_of(
            container.amounts(), [&](const Entry* entry) { return context.is_accelerator_key(entry->key); });
    };
    const auto names_gpus = [](const Node& map) {
        return std::ranges::any_of(
            map.entries(), [](const Entry& entry) { return catalog::mentions_accelerator(entry.key); });
    };
    return std::ranges::any_of(pod.containers, asks) || pod.field("resourceClaims").is_set() ||
           names_gpus(pod.field("nodeSelector")) || pod.annotations().has("gpu-fraction") ||
           pod.annotations().has("gpu-memory") || pod.annotations().has("gpu-fraction-num-devices") ||
           std::ranges::any_of(
               pod.annotations().entries(),
               [](const Entry& entry) { return entry.key.starts_with("nvidia.com/container."); }) ||
           std::ranges::any_of(pod.selection(), [](const kube::Term& term) {
               return std::ranges::any_of(term, [](const kube::Requirement& requirement) {
                   return catalog::mentions_accelerator(requirement.key);
               });
           });
}

void check_pod(const Context& context, const kube::PodView& view) {
    GpuPod pod{view};
    const bool has_misplaced_amount = check_amount_placement(context, view);
    check_claim_references(context, view);
    if (!has_misplaced_amount && !mentions_gpus(context, view)) {
        check_isolation(context, pod);
        return;
    }
    for (const kube::Container& container : view.containers) {
        std::ranges::move(check_resources(context, view, container), std::back_inserter(pod.asks));
    }
    check_field_placement(context, view);
    const std::size_t errors_before = context.errors();
    check_selectors(context, view);
    pod.terms = view.selection();
    for (const kube::Term& term : pod.terms.empty() ? kube::Terms(1) : pod.terms) {
        pod.alternatives.push_back(platform::read_term(term, context.catalog));
    }
    check_advertised(context, pod);
    if (context.errors() == errors_before) {
        check_hardware(context, pod);
    }
    check_sharing(context, pod);
    check_isolation(context, pod);
}

}  // namespace

void Context::report(const Rule& rule, Severity severity, Offset offset, std::string message,
                     std::string help) const {
    diagnostics_.push_back({&rule, severity, subject.source.position(offset), kube::title_of(object),
                            std::move(message), std::move(help)});
}

bool Context::is_opaque(std::string_view text, Offset offset) const {
    if (const auto lookalike = std::ranges::find(subject.lookalikes, offset, &document::Lookalike::offset);
        lookalike != subject.lookalikes.end()) {
        diagnostics_.emplace_back(document::diagnose_lookalike(subject.source, *lookalike)).object =
            kube::title_of(object);
        diagnostics_.back().severity = Severity::Error;
        return true;
    }
    if (kube::is_placeholder(text)) {
        report(unexpanded_placeholder, offset, quote(text) + " is a placeholder, so it was not checked",
               "expand it first, and pipe the result into gpuspec");
        return true;
    }
    return false;
}

bool Context::is_accelerator_key(std::string_view key) const {
    if (key == "cpu" || key == "memory" || key == "ephemeral-storage") {
        return false;
    }
    return catalog::mentions_accelerator(key) || key == target.default_key ||
           catalog::intended_key(key).has_value();
}

void check_object(const Subject& subject, const Premises& premises, Diagnostics& diagnostics, Links& links) {
    const Context context(subject, premises, diagnostics, links);
    for (const kube::PodView& pod : subject.pods) {
        check_pod(context, pod);
    }
    check_hidden_keys(context);
    check_dra_object(context);
    check_quota(context);
    check_node_config(context);
}

Strings inline_ignores(const Subject& subject) {
    Strings names;
    const auto add = [&](const Node& annotations) {
        for (const std::string_view name : split(annotations["gpuspec/ignore"].text(), ',')) {
            append_unique(names, std::string(trim(name)));
        }
    };
    add(subject.object["metadata"]["annotations"]);
    for (const kube::PodView& pod : subject.pods) {
        add(pod.annotations());
    }
    return names;
}

}  // namespace gpuspec::check
