#include "node_selection.hpp"

#include <functional>
#include <set>

#include <fmt/core.h>

#include "gpuspec/document/digest.hpp"
#include "gpuspec/platform/carryover.hpp"
#include "gpuspec/platform/labels.hpp"
#include "in_place.hpp"
#include "term_placements.hpp"

namespace gpuspec::render {
namespace {

using kube::Operator;
using kube::Requirement;
using platform::Carryover;
using platform::LabelRole;

constexpr std::string_view expressions_field = "matchExpressions";

/// Whether an old requirement gives way.
using Goes = std::function<bool(const Requirement&, Offset)>;

bool gives_way(Carryover carryover) {
    return carryover != Carryover::Kept && carryover != Carryover::Doubtful;
}

/// What a label of a request is about. One that no platform knows is a site's own name for the model.
LabelRole subject_of(std::string_view key) {
    if (const platform::NodeLabel* label = platform::find_label(key)) {
        return label->role == LabelRole::Machine ? LabelRole::Model : label->role;
    }
    if (key.ends_with(platform::sharing_suffix)) {
        return LabelRole::Sharing;
    }
    if (key.ends_with(platform::replicas_suffix)) {
        return LabelRole::Clients;
    }
    return platform::is_hardware_label(key) ? LabelRole::Detail : LabelRole::Model;
}

bool says_the_same(const Requirement& a, const Requirement& b) {
    return a.key == b.key && a.op == b.op && std::ranges::is_permutation(a.values, b.values);
}

void move_node_selector(Node& spec, const kube::Labels& wanted, const Goes& goes) {
    Strings stale;
    for (const document::Entry& entry : spec["nodeSelector"].entries()) {
        if (goes({entry.key, Operator::In, {entry.value.text()}}, entry.offset) &&
            !wanted.contains(entry.key)) {
            stale.push_back(entry.key);
        }
    }
    for (const auto& [key, value] : wanted) {
        Node& selector = spec.edit("nodeSelector");
        for (const std::string& old : stale) {
            if (subject_of(old) == subject_of(key)) {
                rename_key(selector, old, key);
            }
        }
        update(selector, key, value);
    }
    erase_entries(spec, "nodeSelector",
                  [&](const document::Entry& entry) { return is_among(entry.key, stale); });
}

struct Expression {
    Node node;
    Requirement requirement;
    bool is_stale = false;
};

/// The old expression that turns into a new one: an equal one, or else a stale one on the same subject.
auto find_forerunner(std::vector<Expression>& expressions, const Requirement& wanted, const kube::Term& all) {
    const auto is_free = [&](const Expression& old) {
        return old.is_stale && old.requirement.op == wanted.op &&
               std::ranges::none_of(all, [&](const Requirement& each) {
                   return each.key != wanted.key && each.key == old.requirement.key && each.op == wanted.op;
               });
    };
    const auto equal = std::ranges::find_if(
        expressions, [&](const Expression& old) { return says_the_same(old.requirement, wanted); });
    return equal != expressions.end() ? equal : std::ranges::find_if(expressions, [&](const Expression& old) {
        return is_free(old) && subject_of(old.requirement.key) == subject_of(wanted.key);
    });
}

/// Whether a requirement that stays leaves no more nodes than the new one would.
bool is_implied(const Requirement& wanted, const std::vector<Expression>& expressions) {
    return std::ranges::any_of(expressions, [&](const Expression& own) {
        return !own.is_stale && own.requirement.key == wanted.key && own.requirement.op == Operator::In &&
               std::ranges::all_of(own.requirement.values,
                                   [&](const std::string& value) { return wanted.accepts(&value); });
    });
}

Node join_term(Node term, std::vector<Expression> expressions, const kube::Term& wanted) {
    // From the last, so that each new one can go in front of the one that follows it.
    auto next = std::ssize(expressions);
    for (auto requirement = wanted.rbegin(); requirement != wanted.rend(); ++requirement) {
        const auto old = find_forerunner(expressions, *requirement, wanted);
        if (old != expressions.end()) {
            if (!says_the_same(old->requirement, *requirement)) {
                update(old->node, kube::to_node(*requirement));
            }
            old->requirement = *requirement;
            old->is_stale = false;
            next = old - expressions.begin();
        } else if (!is_implied(*requirement, expressions)) {
            expressions.insert(expressions.begin() + next, {kube::to_node(*requirement), *requirement});
        }
    }
    edit_field(term, expressions_field, [&](Node& list) {
        list.items().clear();
        for (Expression& expression : expressions) {
            if (!expression.is_stale) {
                list.push(std::move(expression.node));
            }
        }
        expressions.clear();
    });
    for (Expression& expression : expressions) {
        term.edit(expressions_field).push(std::move(expression.node));
    }
    return term;
}

/// Without what the node selector settles. There is always one, even if it is empty.
kube::Terms open_alternatives(kube::Terms terms, const Node& selector) {
    for (kube::Term& term : terms) {
        std::erase_if(term, [&](const Requirement& requirement) {
            const Node& pinned = selector[requirement.key];
            return pinned.is_set() && requirement.accepts(&pinned.text());
        });
    }
    return terms.empty() || is_among(kube::Term(), terms) ? kube::Terms(1) : terms;
}

/// Node selector terms, each once whatever the order of its expressions.
class TermList {
public:
    void add(Node term) {
        std::uint64_t digest = document::digest_of(term["matchFields"]);
        for (const Node& expression : term[expressions_field].items()) {
            digest += document::digest_of(expression);
        }
        const auto [first, is_new] = first_by_digest_.emplace(digest, terms.size());
        if (is_new || terms[first->second]["matchFields"] != term["matchFields"] ||
            !std::ranges::is_permutation(terms[first->second][expressions_field].items(),
                                         term[expressions_field].items())) {
            terms.push_back(std::move(term));
        }
    }

    std::vector<Node> terms;

private:
    std::map<std::uint64_t, std::size_t> first_by_digest_;
};

/// Adds the terms that an old one turns into.
void move_term(const Node& term, const kube::Terms& alternatives, const Goes& goes, TermList& out) {
    std::vector<Expression> expressions;
    for (const Node& node : term[expressions_field].items()) {
        const Requirement requirement = kube::read_requirement(node);
        expressions.push_back({node, requirement, goes(requirement, node.offset())});
    }
    for (const kube::Term& alternative : alternatives) {
        out.add(join_term(term, expressions, alternative));
    }
}

template <class Edit>
void edit_node_affinity(Node& spec, Edit edit) {
    edit_field(spec, "affinity", [&](Node& affinity) { edit_field(affinity, "nodeAffinity", edit); });
}

const std::vector<Node>& terms_of(const Node& spec) {
    return kube::required_node_affinity(spec["affinity"])["nodeSelectorTerms"].items();
}

/// `move` gets each term and its index, and adds what it turns into. A pod without terms has one that is
/// empty.
template <class Move>
void move_terms(Node& spec, Move move) {
    const std::vector<Node> old = terms_of(spec).empty() ? std::vector{Node::map()} : terms_of(spec);
    const auto is_blank = [](const Node& term) {
        return term[expressions_field].is_empty() && term["matchFields"].is_empty();
    };
    TermList out;
    std::map<std::uint64_t, const Node*> old_by_digest;
    for (std::size_t index = 0; index < old.size(); ++index) {
        // The scheduler gives a blank term no node, so it must not be filled.
        if (terms_of(spec).empty() || !is_blank(old[index])) {
            move(old[index], index, out);
            old_by_digest.emplace(document::digest_of(old[index]), &old[index]);
        }
    }
    std::vector<Node>& moved = out.terms;
    if (std::ranges::any_of(moved, is_blank)) {
        if (!terms_of(spec).empty()) {
            edit_node_affinity(spec, [](Node& affinity) { affinity.erase(kube::required_terms_field); });
        }
    } else if (!moved.empty()) {
        Node& list = spec.edit("affinity")
                         .edit("nodeAffinity")
                         .edit(kube::required_terms_field)
                         .edit("nodeSelectorTerms");
        list.push({});
        for (Node& term : moved) {
            if (const auto same = old_by_digest.find(document::digest_of(term));
                same != old_by_digest.end() && *same->second == term) {
                term = *same->second;
            }
        }
        list.items() = std::move(moved);
    }
}

std::string describe_doubt(const Requirement& requirement, const Resolution& resolution) {
    if (const auto cloud = platform::platform_of_label(requirement.key);
        cloud && cloud != resolution.target.platform) {
        return fmt::format("only {} sets that label", catalog::platform_titles[*cloud]);
    }
    return requirement.key.ends_with("/instance-type")
               ? "gpuspec does not know what those machines have"
               : "no machine that gpuspec knows with the new GPU meets it";
}

bool goes_with_report(const PodSite& site, const Resolution& resolution, const Requirement& requirement,
                      Offset offset) {
    const Carryover carryover = platform::carryover_of(requirement, resolution, site.reading);
    if (carryover == Carryover::Obstructed) {
        site.obstruct(offset, "the selector " + requirement.to_string());
    } else if (carryover == Carryover::Outgrown) {
        site.warn(
            offset,
            fmt::format("the machines of {} have too few GPUs, so the pod may now take any with that model",
                        requirement.to_string()),
            "choose one with --machine");
    } else if (carryover == Carryover::Doubtful) {
        site.warn(offset,
                  fmt::format("the selector {} stays, but {}", requirement.to_string(),
                              describe_doubt(requirement, resolution)),
                  "remove it if the new nodes lack it, or the pod will wait for a node");
    }
    return gives_way(carryover);
}

/// Whether the author named the model in each term, where gpuspec would use the node selector.
bool names_model_in_terms(const Node& spec, const platform::Reading& reading) {
    const kube::Terms terms = kube::read_terms(kube::required_node_affinity(spec["affinity"]));
    const auto is_in_each_term = [&](const Requirement& first) {
        return platform::is_model_label(first.key) && std::ranges::all_of(terms, [&](const kube::Term& term) {
                   return std::ranges::any_of(term, [&](const Requirement& each) {
                       return each.key == first.key && each.op == Operator::In &&
                              (each.values.size() == 1 || reading.replaces_model());
                   });
               });
    };
    return !terms.empty() && std::ranges::any_of(terms.front(), is_in_each_term) &&
           std::ranges::none_of(spec["nodeSelector"].entries(), platform::is_model_label,
                                &document::Entry::key);
}

void strip_preferences(Node& spec, const PodSite& site, const Resolution& resolution) {
    const auto is_stale = [&](const Node& expression) {
        const std::string& key = expression["key"].text();
        const auto cloud = platform::platform_of_label(key);
        const bool is_foreign = cloud && cloud != resolution.target.platform;
        return platform::is_hardware_label(key) && !key.ends_with("/instance-type") &&
               (is_foreign || site.reading.replaces_model());
    };
    edit_node_affinity(spec, [&](Node& node_affinity) {
        erase_items(node_affinity, "preferredDuringSchedulingIgnoredDuringExecution", [&](const Node& item) {
            const bool is_dropped =
                std::ranges::any_of(item["preference"][expressions_field].items(), is_stale);
            if (is_dropped) {
                site.warn(item.offset(), "this preference is about the old GPUs, so it is dropped",
                          "add one for the new nodes if you need it");
            }
            return is_dropped;
        });
    });
}

}  // namespace

void put_terms(Node& spec, const kube::Terms& terms) {
    const kube::Terms alternatives = open_alternatives(terms, spec["nodeSelector"]);
    move_terms(spec, [&](const Node& term, std::size_t /*index*/, TermList& out) {
        move_term(term, alternatives, [](const Requirement&, Offset) { return false; }, out);
    });
}

void require_one_of(Node& spec, const kube::Term& choices) {
    const auto pinned = std::ranges::find_if(choices, [&](const Requirement& choice) {
        return choice.values.size() == 1 && (choices.size() == 1 || spec["nodeSelector"].has(choice.key));
    });
    const Goes goes = [&](const Requirement& old, Offset /*offset*/) {
        return std::ranges::count(choices, old.key, &Requirement::key) > 0;
    };
    kube::Labels selector;
    kube::Terms alternatives;
    if (pinned != choices.end()) {
        selector.emplace(pinned->key, pinned->values.front());
        alternatives.emplace_back();
    } else {
        std::ranges::transform(choices, std::back_inserter(alternatives),
                               [](const Requirement& choice) { return kube::Term{choice}; });
    }
    move_node_selector(spec, selector, goes);
    move_terms(spec, [&](const Node& term, std::size_t /*index*/, TermList& out) {
        move_term(term, alternatives, goes, out);
    });
}

void require_terms(Node& spec, const std::vector<Node>& terms) {
    const auto both = [](Node own, const Node& added) {
        for (const document::Entry& list : added.entries()) {
            for (const Node& requirement : list.value.items()) {
                if (!is_among(requirement, own[list.key].items())) {
                    own.edit(list.key).push(requirement);
                }
            }
        }
        return own;
    };
    if (terms.empty()) {
        return;
    }
    move_terms(spec, [&](const Node& own, std::size_t /*index*/, TermList& out) {
        const bool is_met =
            std::ranges::any_of(terms, [&](const Node& added) { return both(own, added) == own; });
        for (const Node& added : terms) {
            out.add(is_met ? own : both(own, added));
        }
    });
}

void move_selection(Node& spec, const PodSite& site, const std::vector<Change>& changes) {
    const auto goes_for = [&](const Resolution& resolution) {
        return [&site, &resolution](const Requirement& requirement, Offset offset) {
            return goes_with_report(site, resolution, requirement, offset);
        };
    };
    const std::vector<std::optional<Resolution>> of_terms = place_terms(site, changes);
    Resolution common = place_together(changes);
    if (names_model_in_terms(spec, site.reading)) {
        move_into_terms(common, [](const std::string& key) { return platform::is_model_label(key); });
    }
    move_node_selector(spec, common.node_selector, goes_for(common));
    move_terms(spec, [&](const Node& term, std::size_t index, TermList& out) {
        if (!of_terms.empty() && !of_terms[index]) {
            site.warn(term.offset(), "the new target has no model that this term takes, so it is dropped",
                      "add a term for those nodes if you need one");
            return;
        }
        Resolution own = of_terms.empty() ? common : *of_terms[index];
        if (!of_terms.empty()) {
            move_into_terms(own, [](const std::string& /*key*/) { return true; });
        }
        move_term(term, open_alternatives(own.terms, spec["nodeSelector"]), goes_for(own), out);
    });
    strip_preferences(spec, site, common);
}

void strip_selection(Node& spec, const Resolution& resolution, const platform::Reading& reading) {
    const Goes goes = [&](const Requirement& requirement, Offset /*offset*/) {
        return gives_way(platform::carryover_of(requirement, resolution, reading));
    };
    move_node_selector(spec, {}, goes);
    move_terms(spec, [&](const Node& term, std::size_t /*index*/, TermList& out) {
        move_term(term, kube::Terms(1), goes, out);
    });
}

}  // namespace gpuspec::render
