#include "term_placements.hpp"

#include <set>

#include "gpuspec/platform/labels.hpp"

namespace gpuspec::render {
namespace {

void add_placement(Resolution& to, const Resolution& more) {
    to.node_selector.insert(more.node_selector.begin(), more.node_selector.end());
    if (to.terms != more.terms) {
        to.terms = kube::both(to.terms, more.terms);
    }
}

/// The boards of each term. One that takes any model makes idle the models of those that differ in no more.
std::vector<Strings> read_pairs(const PodSite& site, const platform::ReadBack& before) {
    kube::Terms rests = site.pod.selection();
    for (kube::Term& term : rests) {
        std::erase_if(term,
                      [](const kube::Requirement& each) { return platform::is_hardware_label(each.key); });
    }
    std::vector<Strings> boards = before.boards_of_terms;
    std::set<kube::Term> with_any_model;
    for (std::size_t term = 0; term < boards.size(); ++term) {
        if (boards[term].empty()) {
            with_any_model.insert(rests[term]);
        }
    }
    for (std::size_t term = 0; term < boards.size(); ++term) {
        if (with_any_model.contains(rests[term])) {
            boards[term].clear();
        }
    }
    return boards;
}

/// The resolution for those boards alone. A claim or a card's type is the pod's, so labels must choose.
std::optional<Resolution> narrow(const Resolution& whole, const Strings& boards,
                                 const catalog::Catalog& catalog) {
    spec::Request request = whole.request;
    spec::Target target = whole.target;
    request.models.clear();
    request.boards = {};
    for (const std::string& board : boards) {
        const catalog::Model* model = catalog.find(board);
        if (model != nullptr && (whole.request.models.empty() || is_among(model, whole.request.models))) {
            append_unique(request.models, model);
            request.boards.add(*model, board);
        }
    }
    if (request.models.empty()) {
        return std::nullopt;
    }
    const auto is_other = [&](const catalog::Model* model) { return !is_among(model, request.models); };
    std::erase_if(target.seen.products,
                  [&](const std::string& name) { return is_other(catalog.find(name)); });
    std::erase_if(target.seen.model_values, [&](const std::string& value) {
        const std::string_view label = platform::describe(target.platform).model_label;
        return std::ranges::all_of(platform::read_label(label, value, catalog).models, is_other);
    });
    if (target.accounting() != spec::Accounting::Keys) {
        request = {.models = request.models,
                   .boards = request.boards,
                   .vendor = request.vendor,
                   .quantity = request.is_shared() || !request.partition.empty() ? 1 : request.quantity};
        target.allocator = allocator_with(spec::Accounting::Keys);
        target.has_guards = false;
    }
    const spec::Settings none;
    Diagnostics unreported;
    spec::Faults faults(none, unreported);
    Resolution resolution = platform::resolve(request, target, catalog, faults);
    return faults.any() ? std::nullopt : std::optional(std::move(resolution));
}

}  // namespace

Resolution place_together(const std::vector<Change>& changes) {
    Resolution all = changes.front().after;
    for (const Change& change : changes) {
        add_placement(all, change.after);
    }
    return all;
}

std::vector<std::optional<Resolution>> place_terms(const PodSite& site, const std::vector<Change>& changes) {
    const std::vector<Strings> boards = read_pairs(site, changes.front().before);
    if (site.reading.replaces_model() ||
        std::ranges::adjacent_find(boards, std::not_equal_to()) == boards.end()) {
        return {};
    }
    std::vector<std::optional<Resolution>> placements;
    for (const Strings& of_term : boards) {
        std::optional<Resolution>& all = placements.emplace_back();
        for (const Change& change : changes) {
            const std::optional<Resolution> own =
                of_term.empty() ? change.after : narrow(change.after, of_term, site.reading.catalog);
            if (!own || !all) {
                all = own;
            } else {
                add_placement(*all, *own);
            }
            if (!own) {
                break;
            }
        }
    }
    if (std::ranges::none_of(placements, &std::optional<Resolution>::has_value)) {
        site.refuse(site.pod.field("affinity").offset(), "no term takes a model that can serve the request",
                    "name a model with --gpu");
    }
    return placements;
}

void move_into_terms(Resolution& resolution, bool (*moves)(const std::string& key)) {
    kube::Term moved;
    for (const auto& [key, value] : resolution.node_selector) {
        if (moves(key)) {
            moved.push_back({key, kube::Operator::In, {value}});
        }
    }
    std::erase_if(resolution.node_selector, [&](const auto& entry) { return moves(entry.first); });
    if (!moved.empty()) {
        resolution.terms = kube::both({moved}, resolution.terms);
    }
}

}  // namespace gpuspec::render
