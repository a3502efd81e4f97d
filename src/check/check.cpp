#include <fmt/core.h>

#include "context.hpp"
#include "gpuspec/document/rules.hpp"
#include "gpuspec/kube/queues.hpp"
#include "gpuspec/kube/requests.hpp"
#include "gpuspec/platform/allocators.hpp"
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::check {

const Rule unexpanded_placeholder({
    .name = "unexpanded-placeholder",
    .severity = Severity::Note,
    .summary = "A value is a placeholder, so it was not checked",
    .explanation =
        "Such are `$NAME`, `<name>`, `{name}`, `%s`, and in a count or a name `UPPER_CASE_WORDS`. The rest "
        "of its object is still checked. Expand variables first, for example with `envsubst`.",
    .source = "gpuspec itself",
    .failing = "resources: {limits: {nvidia.com/gpu: $GPUS}}\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

namespace {

/// Only where a pair of them encloses one word.
SharedFix drop_curly_quotes(std::string_view text, Offset offset) {
    for (const auto& [opening, closing] :
         {std::pair<std::string_view, std::string_view>{"“", "”"}, {"‘", "’"}}) {
        if (text.starts_with(opening) && text.ends_with(closing)) {
            const std::string word(
                text.substr(opening.size(), text.size() - opening.size() - closing.size()));
            const bool is_one_word =
                std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~' && c != '\\'; });
            return is_one_word && !word.empty() ? document::respelling(offset, std::string(text), word)
                                                : nullptr;
        }
    }
    return nullptr;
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
           names_gpus(pod.field("nodeSelector")) ||
           platform::has_annotation(pod.annotations(), platform::AnnotationRole::Share) ||
           platform::has_annotation(pod.annotations(), platform::AnnotationRole::ShareCount) ||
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
    check_toleration_slips(context, view);
    if (!has_misplaced_amount && !mentions_gpus(context, view)) {
        check_isolation(context, pod);
        return;
    }
    for (const kube::Container& container : view.containers) {
        for (Ask& ask : check_resources(context, view, container)) {
            pod.add(std::move(ask));
        }
    }
    check_field_placement(context, view);

    check_selectors(context, view);
    pod.terms = view.selection();
    if (pod.terms.empty()) {
        pod.terms.emplace_back();
    }
    for (const kube::Term& term : pod.terms) {
        pod.alternatives.push_back(platform::read_term(term, context.catalog));
    }
    check_advertised(context, pod);
    note_renamed_key(context, pod);
    check_hardware(context, pod);
    for (const auto check : {check_sharing, check_hami, check_volcano, check_kai}) {
        check(context, pod);
    }
    check_isolation(context, pod);
}

}  // namespace

void Context::report(const Rule& rule, Severity severity, Offset offset, std::string message,
                     std::string help, SharedFix fix) const {
    diagnostics_.push_back({&rule,
                            severity,
                            subject.source.position(offset),
                            subject.ref,
                            std::move(message),
                            std::move(help),
                            {},
                            std::move(fix)});
}

bool Context::is_node_label(std::string_view key) const {
    return std::ranges::any_of(premises_.nodes,
                               [&](const cluster::ClusterNode& node) { return node.label(key) != nullptr; });
}

Rules Context::errors(std::optional<Offset> offset) const {
    Rules rules;
    for (const Diagnostic& diagnostic : diagnostics_) {
        if (diagnostic.severity != Severity::Error || !diagnostic.causes.empty()) {
            continue;
        }
        const Position place = offset ? subject.source.position(*offset) : diagnostic.position;
        if (place.line == diagnostic.position.line && place.column == diagnostic.position.column) {
            append_unique(rules, diagnostic.rule);
        }
    }
    return rules;
}

void GpuPod::add(Ask ask) {
    const platform::AllocatorDescription* allocator = platform::allocator_of_key(ask.entry->key);
    sizes_a_share = sizes_a_share || (allocator != nullptr && allocator->choice);
    if (ask.container->type != kube::ContainerType::Init) {
        totals[ask.entry->key] += std::min<std::int64_t>(ask.count, INT32_MAX);
    }
    asks.push_back(std::move(ask));
}

bool Context::is_opaque(std::string_view text, Offset offset, const PlaceholderTest& is_placeholder) const {
    if (const auto lookalike = std::ranges::find(subject.lookalikes, offset, &document::Lookalike::offset);
        lookalike != subject.lookalikes.end()) {
        diagnostics_.emplace_back(document::diagnose_lookalike(subject.source, *lookalike)).object =
            subject.ref;
        diagnostics_.back().severity = Severity::Error;
        diagnostics_.back().fix = drop_curly_quotes(text, offset);
        return true;
    }
    if (is_placeholder(text)) {
        report(unexpanded_placeholder, offset, quote(text) + " is a placeholder, so it was not checked",
               "expand it first, and pipe the result into gpuspec");
        return true;
    }
    return false;
}

bool Context::is_opaque(const Node& value, const PlaceholderTest& is_placeholder) const {
    // YAML reads the blank `{name}` as a map with one key and no value.
    if (value.is_flow() && value.entries().size() == 1 && !value.entries().front().value.is_set()) {
        return is_opaque("{" + value.entries().front().key + "}", value.offset());
    }
    return value.is_string() && is_opaque(value.text(), value.offset(), is_placeholder);
}

bool Premises::is_accelerator_key(std::string_view key) const {
    if (is_among(key, kube::compute_resources)) {
        return false;
    }
    return catalog::mentions_accelerator(key) || key == target.default_key ||
           catalog::is_undescribed_key(key) || catalog::intended_key(key).has_value();
}

void check_object(const Subject& subject, const Premises& premises, Diagnostics& diagnostics, Links& links) {
    const Context context(subject, premises, diagnostics, links);
    for (const kube::PodView& pod : subject.pods) {
        check_pod(context, pod);
    }
    check_launching(subject, premises, diagnostics, links);
    check_hidden_keys(context);
    note_claim(subject.object, context.namespace_name(), links);
    check_dra_object(context);
    check_quota(context);
    check_queue_quotas(context);
    note_queue_references(context);
    check_cluster_policy(context);
    check_compute_class(context);
    check_node_pool(context);
    check_resource_flavor(context);
    if (!kube::queueing_of(subject.object).is_known) {
        note_taints(context);
    }
}

void check_launching(const Subject& subject, const Premises& premises, Diagnostics& diagnostics,
                     Links& links) {
    const Context context(subject, premises, diagnostics, links);
    for (const kube::PodView& pod : subject.pods) {
        check_fabric(context, pod);
    }
    note_launches(context);
}

void check_fragments(const Subject& subject, const Premises& premises, Diagnostics& diagnostics,
                     Links& links) {
    const Context context(subject, premises, diagnostics, links);
    for (const kube::PodView& pod : subject.pods) {
        check_pod(context, pod);
    }
    check_hidden_keys(context);
}

}  // namespace gpuspec::check
