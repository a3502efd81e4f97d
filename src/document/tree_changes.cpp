// Every change is first held against the tree as it was parsed, so the order of the fixes does not count.
#include <map>
#include <set>
#include <unordered_map>

#include "gpuspec/document/fix.hpp"

namespace gpuspec::document {
namespace {

/// A block map starts where its first key does, so one offset can have several of these.
struct Places {
    std::vector<std::pair<Node*, Entry*>> keys;
    std::vector<Node*> maps;
    std::vector<Node*> scalars;
    std::set<std::string> keys_of_scalars;
};

/// One change to one copy.
struct Step {
    enum class Action : std::uint8_t { Rename, Assign, Insert, Erase };

    Action action;
    const Fix* fix;
    Node* node;    ///< The scalar of an Assign, and else a map.
    Strings path;  ///< From there to the key that comes or goes.
    Entry entry;   ///< The one to rename or to insert, or the value to assign.

    /// Whether both cannot be made. `later` has the same node, and a path that is no less.
    [[nodiscard]] bool contradicts(const Step& later) const {
        return later.path != path || later.action != action || later.entry.offset != entry.offset ||
               later.entry.value != entry.value;
    }
};

using Steps = std::vector<Step>;

class Index {
public:
    explicit Index(Node& root) { add(root, ""); }

    const Places& at(Offset offset) { return places_[offset]; }

private:
    void add(Node& node, const std::string& key) {
        if (node.is_map()) {
            places_[node.offset()].maps.push_back(&node);
        } else if (node.is_scalar()) {
            places_[node.offset()].scalars.push_back(&node);
            places_[node.offset()].keys_of_scalars.insert(key);
        }
        for (Node& item : node.items()) {
            add(item, key);
        }
        for (Entry& entry : node.entries()) {
            places_[entry.offset].keys.emplace_back(&node, &entry);
            add(entry.value, entry.key);
        }
    }

    std::unordered_map<Offset, Places> places_;
};

/// Turns the changes of one fix into steps. Each call says whether its change suits the tree.
class Planner {
public:
    Planner(Index& index, const Fix& fix) : index_(index), fix_(fix) {}

    Steps steps;

    bool operator()(const Respell& change) {
        const Places& places = index_.at(change.offset);
        if (places.keys.empty()) {
            return (*this)(Replace{Node(Kind::String, change.from, change.offset), change.to});
        }
        for (const auto& [map, entry] : places.keys) {
            if (entry->key != change.from || map->find(change.to) != nullptr) {
                return false;
            }
            steps.push_back({Step::Action::Rename, &fix_, map, {change.to}, {entry->key, {}, entry->offset}});
        }
        return places.scalars.empty() && change.copies.value_or(places.keys.size()) == places.keys.size();
    }

    bool operator()(const Replace& change) {
        const Offset offset = change.scalar.offset();
        const Places& places = index_.at(offset);
        const Node& value = change.value;
        for (Node* scalar : places.scalars) {
            if (*scalar != change.scalar) {
                return false;
            }
            steps.push_back({Step::Action::Assign,
                             &fix_,
                             scalar,
                             {},
                             {"", value.is_scalar() ? Node(value.kind(), value.text(), offset) : value}});
        }
        // An alias under another key may need the value as it is: a label that is also a count.
        return places.keys_of_scalars.size() == 1 && places.keys.empty();
    }

    bool operator()(const Add& change) {
        for (Node* map : index_.at(change.map).maps) {
            Strings path = change.path;
            for (; !path.empty() && (*map)[path.front()].is_map(); path.erase(path.begin())) {
                map = &map->edit(path.front());
            }
            if (path.empty() ? map->find(change.entry.key) != nullptr : map->has(path.front())) {
                return false;
            }
            path.push_back(change.entry.key);
            steps.push_back({Step::Action::Insert, &fix_, map, std::move(path), change.entry});
        }
        return has_as_many_copies(change.map);
    }

    bool operator()(const Remove& change) {
        for (Node* map : index_.at(change.map).maps) {
            if (map->find(change.key) == nullptr) {
                return false;
            }
            steps.push_back({Step::Action::Erase, &fix_, map, {change.key}});
        }
        return has_as_many_copies(change.map);
    }

    bool operator()(const Overwrite& /*change*/) const { return false; }

private:
    /// As the other maps of the fix, or else what leaves two copies would arrive in one.
    bool has_as_many_copies(Offset map) {
        const std::size_t copies = index_.at(map).maps.size();
        map_copies_ = map_copies_.value_or(copies);
        return copies > 0 && map_copies_ == copies;
    }

    Index& index_;
    const Fix& fix_;
    std::optional<std::size_t> map_copies_;
};

using StepsByNode = std::unordered_map<const Node*, Steps>;

std::set<const Fix*> find_contradictions(const StepsByNode& all) {
    std::set<const Fix*> contradictory;
    for (const auto& [node, steps] : all) {
        std::multimap<Strings, const Step*> by_path;
        for (const Step& step : steps) {
            by_path.emplace(step.path, &step);
        }
        for (auto first = by_path.begin(); first != by_path.end(); ++first) {
            const auto lies_within = [&](const Strings& path) {
                return std::ranges::mismatch(first->first, path).in1 == first->first.end();
            };
            for (auto later = std::next(first); later != by_path.end() && lies_within(later->first);
                 ++later) {
                if (first->second->contradicts(*later->second)) {
                    contradictory.insert({first->second->fix, later->second->fix});
                }
            }
        }
    }
    return contradictory;
}

/// Taking a step twice does no more than taking it once.
void take(const Step& step, Node& node) {
    switch (step.action) {
    case Step::Action::Rename:
        for (Entry& entry : node.entries()) {
            if (entry.key == step.entry.key) {
                entry.key = step.path.front();
            }
        }
        break;
    case Step::Action::Assign:
        node = step.entry.value;
        break;
    case Step::Action::Erase:
        node.erase(step.path.front());
        break;
    case Step::Action::Insert:
        Node* map = &node;
        for (const std::string& key : std::span(step.path).first(step.path.size() - 1)) {
            map = &map->edit(key);
        }
        map->edit(step.entry.key);
        *std::ranges::find(map->entries(), step.entry.key, &Entry::key) = step.entry;
        break;
    }
}

/// From the leaves up, since a change to a map moves what it holds.
void take_all(const StepsByNode& all, const std::set<const Fix*>& left_out, Node& node) {
    for (Node& item : node.items()) {
        take_all(all, left_out, item);
    }
    for (Entry& entry : node.entries()) {
        take_all(all, left_out, entry.value);
    }
    if (const auto own = all.find(&node); own != all.end()) {
        for (const Step& step : own->second) {
            if (!left_out.contains(step.fix)) {
                take(step, node);
            }
        }
    }
}

}  // namespace

Fixes change_tree(Node& root, const Fixes& fixes) {
    Index index(root);
    StepsByNode steps;
    Fixes suitable;
    for (const Fix* fix : fixes) {
        Planner planner(index, *fix);
        if (std::ranges::all_of(fix->changes,
                                [&](const Change& each) { return std::visit(planner, each); })) {
            suitable.push_back(fix);
            for (Step& step : planner.steps) {
                steps[step.node].push_back(std::move(step));
            }
        }
    }
    const std::set<const Fix*> contradictory = find_contradictions(steps);
    take_all(steps, contradictory, root);
    std::erase_if(suitable, [&](const Fix* fix) { return contradictory.contains(fix); });
    return suitable;
}

}  // namespace gpuspec::document
