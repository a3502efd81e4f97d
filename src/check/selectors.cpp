// Node selectors, tolerations and metadata, value by value.
#include <fmt/core.h>

#include "fixes.hpp"
#include "gpuspec/core/names.hpp"
#include "gpuspec/core/suggest.hpp"
#include "gpuspec/platform/description.hpp"

namespace gpuspec::check {

const Rule label_of_another_platform({
    .name = "label-of-another-platform",
    .summary = "The stated platform does not set that node label",
    .explanation =
        "The pod waits for a node that cannot exist there. `gpuspec render --template` moves a manifest "
        "between platforms.",
    .source = "The clouds' documentation",
    .flags = "--platform eks",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {node.kubernetes.io/instance-type: g6.xlarge}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule invalid_selector({
    .name = "invalid-selector",
    .summary = "A node selector or a toleration is not well formed",
    .explanation =
        "Label values have no spaces, each operator takes its own number of values, and a toleration with "
        "`Exists` has no value.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing =
        "spec:\n"
        "  affinity:\n"
        "    nodeAffinity:\n"
        "      requiredDuringSchedulingIgnoredDuringExecution:\n"
        "        nodeSelectorTerms:\n"
        "        - matchExpressions: [{key: nvidia.com/gpu.product, operator: in, values: [Tesla-T4]}]\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing =
        "spec:\n"
        "  affinity:\n"
        "    nodeAffinity:\n"
        "      requiredDuringSchedulingIgnoredDuringExecution:\n"
        "        nodeSelectorTerms:\n"
        "        - matchExpressions: [{key: nvidia.com/gpu.product, operator: In, values: [Tesla-T4]}]\n"
        "  containers:\n"
        "  - name: main\n"
        "    image: example.com/train:1\n"
        "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Corrects the case of a selector's operator.",
});

namespace {

using kube::Operator;

const Rule unknown_label_value({
    .name = "unknown-label-value",
    .summary = "A node label never has that value",
    .explanation =
        "Each platform has its own spelling of a model, a partition or a way of sharing. Values that gpuspec "
        "cannot relate to a real one are left alone. Where another value or term can still match, this is a "
        "warning. So it is for a product name or a machine type, since new ones appear all the time.",
    .source = "GKE's, Karpenter's and GPU Feature Discovery's labels",
    .failing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-h100}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {cloud.google.com/gke-accelerator: nvidia-h100-80gb}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule unknown_label_key({
    .name = "unknown-label-key",
    .summary = "A node selector has a near miss of a GPU label",
    .explanation = "No node carries it. Labels are named after the resource as it is before renaming, so "
                   "`nvidia.com/gpu.shared.product` never exists.",
    .source = "GKE's and GPU Feature Discovery's labels",
    .failing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu-product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.product: Tesla-T4}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Writes the real label, if only one is near and no node of the snapshot has this one.",
});

const Rule non_string_value({
    .name = "non-string-value",
    .summary = "kubectl reads a value as a number or a boolean where a string belongs",
    .explanation =
        "In selectors, labels, annotations and tolerations, values such as `true`, `on`, `4` and `1e3` need "
        "quotes. This is reported for GPU pods.",
    .source = "The API server of Kubernetes 1.34",
    .proof = Proof::ApiServerRejects,
    .failing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.present: true}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  nodeSelector: {nvidia.com/gpu.present: 'true'}\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .fix = "Quotes the value as it is written.",
});

bool is_only_near_label(const std::string& key, const std::string& meant) {
    Strings known{meant};
    for (const Platform each : catalog::platforms.values()) {
        for (const platform::NodeLabel& label : platform::describe(each).labels) {
            known.emplace_back(label.key);
        }
    }
    const Strings nearest = nearest_names(key, known);
    return nearest.empty() || nearest == Strings{meant};
}

class SelectorCheck {
public:
    explicit SelectorCheck(const Context& context) : context_(context) {}

    /// `is_only_way` says that no other term can select a node.
    void requirement(const std::string& key, Offset key_offset, Operator op, std::span<const Node> values,
                     bool is_only_way) const {
        if (context_.is_opaque(key, key_offset)) {
            return;
        }
        if (const NameFault fault = qualified_name_fault(key)) {
            context_.report(invalid_selector, key_offset,
                            fmt::format("{} is no label key: {}", quote(key), *fault), "correct the key");
            return;
        }
        const bool needs_label = op != Operator::NotIn && op != Operator::DoesNotExist;
        const Severity severity = is_only_way ? Severity::Error : Severity::Warning;
        const Rules causes = needs_label ? check_key(key, key_offset, severity) : Rules();
        check_values(key, op, values, severity, causes);
    }

    void check_values(const std::string& key, Operator op, std::span<const Node> values, Severity severity,
                      const Rules& causes = {}) const {
        UnknownValues unknown;
        for (const Node& value : values) {
            if (!check_string(context_, value, "a label value") || context_.is_opaque_label(key, value) ||
                !check_form(key, op, value) || op != Operator::In) {
                continue;
            }
            if (auto cure = platform::cure_label_value(key, value.text(), context_.catalog)) {
                unknown.emplace_back(&value, std::move(*cure));
            }
        }
        // Beside a value that is real, a list may well name more spellings than it needs.
        if (unknown.size() == values.size()) {
            context_.behind(causes, [&] { report_values(key, unknown, severity); });
        } else if (!key.ends_with(platform::product_suffix)) {
            context_.behind(causes, [&] { report_values(key, unknown, Severity::Warning); });
        }
    }

    void expression(const Node& expression, bool is_only_way) const {
        const kube::Requirement read = kube::read_requirement(expression);
        if (context_.is_opaque(expression["operator"]) || context_.is_opaque(expression["values"])) {
            return;
        }
        const bool takes_none = read.op == Operator::Exists || read.op == Operator::DoesNotExist;
        const bool takes_one = read.op == Operator::Gt || read.op == Operator::Lt;
        const char* wanted = takes_one ? "a list of one value" : "a list of values";
        if (read.op == Operator::Invalid) {
            context_.report(invalid_selector, expression.offset(),
                            quote(expression["operator"].text()) + " is no operator of a node selector",
                            "use " + enumerate(kube::operators.all()),
                            respell_word(expression["operator"], kube::operators.all()));
        } else if (takes_none != read.values.empty() || (takes_one && read.values.size() != 1)) {
            context_.report(invalid_selector, expression.offset(),
                            fmt::format("the operator {} takes {}", kube::operators[read.op],
                                        takes_none ? "no values" : wanted),
                            "correct the values, or the operator");
        } else {
            requirement(read.key, expression["key"].offset(), read.op, expression["values"].items(),
                        is_only_way);
        }
    }

    void toleration(const Node& item) const {
        const Node& value = item["value"];
        if (!item.is_map() || (value.is_set() && !check_string(context_, value, "a toleration's value")) ||
            std::ranges::any_of(item.entries(),
                                [&](const Entry& entry) { return context_.is_opaque(entry.value); })) {
            return;
        }
        const std::string& op = item["operator"].text();
        const std::string& effect = item["effect"].text();
        if (!op.empty() && !is_among(op, Strings{"Exists", "Equal", "Gt", "Lt"})) {
            context_.report(invalid_selector, item["operator"].offset(),
                            quote(op) + " is no operator of a toleration", "use Exists or Equal");
        } else if (op == "Exists" && !value.text().empty()) {
            context_.report(invalid_selector, value.offset(),
                            "a toleration with the operator Exists has a value", "remove the value");
        } else if (!effect.empty() && !is_among(effect, kube::taint_effects)) {
            context_.report(invalid_selector, item["effect"].offset(),
                            quote(effect) + " is no effect of a taint",
                            "use NoSchedule, PreferNoSchedule or NoExecute");
        }
    }

private:
    /// Each with its cure.
    using UnknownValues = std::vector<std::pair<const Node*, std::string>>;

    void report_values(const std::string& key, const UnknownValues& values, Severity severity) const {
        const platform::NodeLabel* label = platform::find_label(key);
        const bool may_be_new = label != nullptr && label->is_open_ended;
        for (const auto& [value, cure] : values) {
            context_.report(
                unknown_label_value, may_be_new ? Severity::Warning : severity, value->offset(),
                fmt::format("no {}node has the label {}={}", may_be_new ? "known " : "", key, value->text()),
                cure);
        }
    }

    /// Returns the rule that it reports, if any.
    [[nodiscard]] Rules check_key(const std::string& key, Offset offset, Severity severity) const {
        const auto cloud = platform::platform_of_label(key);
        const auto stated = context_.target.platform;
        if (const auto meant = platform::intended_label(key)) {
            context_.report(unknown_label_key, severity, offset, "no node has the label " + key,
                            fmt::format("did you mean {}?", *meant),
                            is_only_near_label(key, *meant) && !context_.is_node_label(key)
                                ? respelling(offset, key, meant)
                                : nullptr);
            return {&unknown_label_key};
        }
        if (cloud && stated && cloud != stated && platform::is_hardware_label(key) &&
            !context_.target.gpu_label.starts_with(key)) {
            context_.report(
                label_of_another_platform, platform::describe(stated).is_cloud ? severity : Severity::Warning,
                offset,
                fmt::format("only {} sets the label {}, and the platform is {}",
                            catalog::platform_titles[*cloud], key, catalog::platforms[*stated]),
                fmt::format("move the manifest with 'gpuspec render --template FILE --platform {}'",
                            catalog::platforms[*stated]));
        } else if (stated && !platform::describe(stated).plugin.is_operators &&
                   key == platform::product_label && context_.target.gpu_label != key) {
            context_.report(
                label_of_another_platform, Severity::Warning, offset,
                fmt::format("{}'s nodes lack the label {} unless GPU Feature Discovery is installed",
                            catalog::platform_titles[*stated], key),
                fmt::format("select {} instead", platform::describe(stated).model_label));
        } else {
            return {};
        }
        return {&label_of_another_platform};
    }

    [[nodiscard]] bool check_form(const std::string& key, Operator op, const Node& value) const {
        if ((op == Operator::Gt || op == Operator::Lt) && !parse_integer(value.text())) {
            context_.report(unknown_label_value, value.offset(),
                            fmt::format("{} compares whole numbers, so {} matches no node",
                                        kube::operators[op], quote(value.text())),
                            "write a plain number; GPU memory is in MiB");
            return false;
        }
        const NameFault fault = label_value_fault(value.text());
        if (fault) {
            const std::string cure = catalog::product_in_label(catalog::profile_in_label(value.text()));
            context_.report(invalid_selector, value.offset(),
                            fmt::format("{} is no value for {}: {}", quote(value.text()), key, *fault),
                            label_value_fault(cure) ? "correct the value" : "write " + cure);
        }
        return !fault;
    }

    const Context& context_;
};

}  // namespace

bool check_string(const Context& context, const Node& value, std::string_view place) {
    if (value.is_scalar() && !value.is_string()) {
        context.report(non_string_value, value.offset(),
                       fmt::format("kubectl reads {} as {}, but {} is a string", value.text(),
                                   describe(value.kind()), place),
                       fmt::format("quote it: \"{}\"", value.text()),
                       make_fix("quote " + value.text(), {document::Replace{value, value.text()}}));
    }
    return value.is_string();
}

void check_label_values(const Context& context, const std::string& key, std::span<const Node> values) {
    SelectorCheck(context).check_values(key, Operator::In, values, Severity::Error);
}

void check_selectors(const Context& context, const kube::PodView& pod) {
    const SelectorCheck check(context);
    for (const Entry& entry : pod.field("nodeSelector").entries()) {
        check.requirement(entry.key, entry.offset, Operator::In, {&entry.value, 1}, true);
    }
    const auto& terms = kube::required_node_affinity(pod.field("affinity"))["nodeSelectorTerms"].items();
    for (const Node& term : terms) {
        for (const Node& expression : term["matchExpressions"].items()) {
            check.expression(expression, terms.size() == 1);
        }
    }
    for (const Node& preferred :
         pod.field("affinity")["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"].items()) {
        for (const Node& expression : preferred["preference"]["matchExpressions"].items()) {
            for (const Node& value : expression["values"].items()) {
                check_string(context, value, "a label value");
            }
        }
    }
    for (const Node& toleration : pod.field("tolerations").items()) {
        check.toleration(toleration);
    }
    if (pod.is_built_in) {
        for (const Entry& entry : context.object["spec"]["selector"]["matchLabels"].entries()) {
            check_string(context, entry.value, "a label value");
        }
    }
    for (const Node* metadata :
         {&context.object["metadata"], pod.is_custom_schema ? &context.object["metadata"] : pod.metadata}) {
        for (const auto& [field, place] :
             {std::pair{"labels", "a label value"}, {"annotations", "an annotation"}}) {
            for (const Entry& entry : (*metadata)[field].entries()) {
                check_string(context, entry.value, place);
            }
        }
    }
}

}  // namespace gpuspec::check
