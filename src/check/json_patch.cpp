#include "json_patch.hpp"

#include <fmt/core.h>

namespace gpuspec::check {
namespace {

const Rule unescaped_patch_path({
    .name = "unescaped-patch-path",
    .summary = "The path of a JSON patch has the '/' of a resource key",
    .explanation = "A '/' there starts the next step of the path. Within a key it is written as `~1`.",
    .source = "RFC 6901",
    .flags = "--allow-empty",
    .failing = "- {op: add, path: /spec/containers/0/resources/limits/nvidia.com/gpu, value: 1}\n",
    .passing = "- {op: add, path: /spec/containers/0/resources/limits/nvidia.com~1gpu, value: 1}\n",
    .fix = "Writes `~1`.",
});

bool is_operation(const Node& item) {
    return item["op"].is_string() && item["path"].text().starts_with('/');
}

void check_path(const Context& context, const Node& path, const std::vector<std::string_view>& steps) {
    const std::size_t count = steps.size();
    if (count < 3 || (steps[count - 3] != "limits" && steps[count - 3] != "requests")) {
        return;
    }
    if (const std::string key = fmt::format("{}/{}", steps[count - 2], steps.back());
        catalog::describe_key(key)) {
        const std::string escaped = replace_all(key, "/", "~1");
        context.report(
            unescaped_patch_path, path.offset(),
            fmt::format("this path takes {} for two steps, so the patch fails", key), "write " + escaped,
            document::respelling(path, path.text().substr(0, path.text().size() - key.size()) + escaped));
    }
}

Node nest(Node value, const std::vector<std::string_view>& steps, Offset offset) {
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        const bool is_index = *step == "-" || parse_integer(*step);
        Node parent(is_index ? document::Kind::List : document::Kind::Map, "", offset);
        if (is_index) {
            parent.push(std::move(value));
        } else {
            parent.entries().push_back(
                {replace_all(replace_all(*step, "~1", "/"), "~0", "~"), std::move(value), offset});
        }
        value = std::move(parent);
    }
    return value;
}

}  // namespace

Node apply_json_patch(const Context& context) {
    const std::vector<Node>& operations = context.object.items();
    if (operations.empty() || !std::ranges::all_of(operations, is_operation)) {
        return {};
    }
    Node documents = Node::list();
    for (const Node& operation : operations) {
        const Node& path = operation["path"];
        const std::vector<std::string_view> steps = split(std::string_view(path.text()).substr(1), '/');
        check_path(context, path, steps);
        const std::string& verb = operation["op"].text();
        if ((verb == "add" || verb == "replace") && steps.size() <= document::deepest_nesting) {
            documents.push(nest(operation["value"], steps, path.offset()));
        }
    }
    return documents;
}

}  // namespace gpuspec::check
