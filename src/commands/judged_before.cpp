#include "judged_before.hpp"

#include "gpuspec/document/writer.hpp"
#include "rendering.hpp"

namespace gpuspec::commands {
namespace {

void drop_name(Node& node, const Node& name) {
    for (Node& item : node.items()) {
        drop_name(item, name);
    }
    for (document::Entry& entry : node.entries()) {
        if (entry.key == render::name_label && entry.value == name) {
            entry.value = Node::null();
        } else if (entry.key != "nodeSelector") {
            drop_name(entry.value, name);
        }
    }
}

/// All that the verdict on a lone object depends on.
std::string describe(Node object, const spec::Settings& settings) {
    const Node name = object["metadata"]["name"];
    object.edit("metadata").erase("name");
    drop_name(object, name);
    for (const spec::FieldInfo& row : spec::fields()) {
        if (row.group == spec::Group::Target || row.field == Field::Key) {
            object.edit("settings").set(row.key, settings.text(row.field));
        }
    }
    return document::to_json(object, document::JsonLayout::OneLine);
}

}  // namespace

// Running pods may be a workload's own, or keep away from its labels.
JudgedBefore::JudgedBefore(verdict::Judge* judge, const catalog::Catalog& catalog,
                           const Invocation& invocation)
    : judge_(judge),
      catalog_(catalog),
      ignores_names_(judge != nullptr && !invocation.together && judge->cluster().snapshot().pods.empty() &&
                     judge->cluster().snapshot().objects.all().empty()) {}

std::vector<verdict::Judgement> JudgedBefore::judge(const render::Objects& objects, Task& task) {
    if (!ignores_names_ || objects.size() != 1 || task.faults.any() || task.settings.has(Field::Template) ||
        task.settings.has(Field::PodSpec)) {
        return judge_rendered(judge_, catalog_, objects, task);
    }
    std::string description = describe(objects.front(), task.settings);
    if (const auto known = fits_.find(description); known != fits_.end()) {
        std::vector<verdict::Judgement> judgements = known->second;
        for (verdict::Judgement& judgement : judgements) {
            judgement.object.name = kube::name_of(objects.front());
            judgement.object.position = task.settings.position();
        }
        return judgements;
    }
    const std::size_t findings = task.diagnostics.size();
    std::vector<verdict::Judgement> judgements = judge_rendered(judge_, catalog_, objects, task);
    if (task.diagnostics.size() == findings) {
        fits_.emplace(std::move(description), judgements);
    }
    return judgements;
}

}  // namespace gpuspec::commands
