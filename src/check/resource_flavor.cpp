// Kueue's ResourceFlavor, whose labels and tolerations go into the pods that it admits.
#include "context.hpp"
#include "gpuspec/kube/queues.hpp"

namespace gpuspec::check {

void check_resource_flavor(const Context& context) {
    if (!kube::is_kind(context.object, kube::kueue_group, "ResourceFlavor")) {
        return;
    }
    const Node& labels = context.object["spec"]["nodeLabels"];
    const auto is_about_accelerators = [&](const Entry& label) {
        const std::string& value = label.value.text();
        return catalog::mentions_accelerator(label.key) || platform::intended_label(label.key) ||
               !platform::read_label(label.key, value, context.catalog).models.empty() ||
               platform::cure_label_value(label.key, value, context.catalog);
    };
    if (std::ranges::none_of(labels.entries(), is_about_accelerators)) {
        return;
    }
    const Node spec =
        Node::map({{"nodeSelector", labels}, {"tolerations", context.object["spec"]["tolerations"]}});
    const kube::PodView view{.spec = &spec, .metadata = &context.object["metadata"]};
    check_selectors(context, view);
    const kube::Term term = kube::read_node_selector(labels);
    check_hardware(
        context,
        {.view = view, .alternatives = {platform::read_term(term, context.catalog)}, .terms = {term}});
}

}  // namespace gpuspec::check
