// The signs that the pods of an Indexed Job are one PyTorch job.
#include "gpuspec/kube/kind_fields.hpp"
#include "kind_readers.hpp"

namespace gpuspec::kube {
namespace {

/// "4", or the "2:4" of an elastic job. Anything else is taken to mean all its pods.
std::int64_t least_nodes(std::string_view text, std::int64_t pods) {
    const std::size_t first = std::min(text.find_first_not_of("= \"'"), text.size());
    const std::string_view digits = text.substr(first, text.find_first_not_of("0123456789", first) - first);
    return std::min(parse_integer(digits).value_or(pods), pods);
}

bool is_own_address(std::string_view text) {
    const std::string_view address = text.substr(std::min(text.find_first_not_of("=\"'"), text.size()));
    return address.starts_with("localhost") || address.starts_with("127.");
}

/// Its variables as NAME=VALUE, its command and its arguments.
std::string launch_text(const Node& container) {
    std::string text;
    for (const Node& variable : container["env"].items()) {
        text +=
            variable["name"].text() + "=" + (variable.has("value") ? variable["value"].text() : "$") + " ";
    }
    return text + join(container["command"].texts(), " ") + " " + join(container["args"].texts(), " ");
}

}  // namespace

std::int64_t rendezvous_size(const PodView& pod) {
    std::string whole;
    for (const Container& container : pod.containers) {
        whole += launch_text(*container.node) + " ";
    }
    const std::string_view text = whole;
    for (const std::string& setting :
         Strings{"--nnodes", std::string(torchrun_variables[TorchrunVariable::Nodes]) + "="}) {
        if (const std::size_t at = text.find(setting); at != std::string_view::npos) {
            return least_nodes(text.substr(at + setting.size()), pod.replicas.value);
        }
    }
    constexpr std::string_view master = "MASTER_ADDR=";
    const std::size_t at = text.find(master);
    return at == std::string_view::npos || is_own_address(text.substr(at + master.size()))
               ? 1
               : pod.replicas.value;
}

}  // namespace gpuspec::kube
