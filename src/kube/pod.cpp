#include "gpuspec/kube/pod.hpp"

namespace gpuspec::kube {

const Node& Container::amount(std::string_view key) const {
    const Node& limit = resources()["limits"][key];
    return limit.is_missing() ? resources()["requests"][key] : limit;
}

std::vector<const document::Entry*> Container::amounts() const {
    std::vector<const document::Entry*> all;
    const Node& limits = resources()["limits"];
    for (const document::Entry& limit : limits.entries()) {
        all.push_back(&limit);
    }
    for (const document::Entry& request : resources()["requests"].entries()) {
        if (limits.find(request.key) == nullptr) {
            all.push_back(&request);
        }
    }
    return all;
}

const Node& PodView::field(std::string_view name) const {
    return spec->has(name) || defaults == nullptr ? (*spec)[name] : (*defaults)[name];
}

const Container* PodView::first_container() const {
    const auto found = std::ranges::find(containers, ContainerType::App, &Container::type);
    return found == containers.end() ? nullptr : &*found;
}

const Container* PodView::main_container() const {
    const auto found = std::ranges::find(containers, "kserve-container", &Container::name);
    return found == containers.end() ? first_container() : &*found;
}

std::string PodView::scheduler() const {
    const std::string& stated = field("schedulerName").text();
    return stated.empty() ? default_scheduler : stated;
}

}  // namespace gpuspec::kube
