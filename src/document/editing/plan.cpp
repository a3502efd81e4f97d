// Compares a document with the wanted tree, in the order of its text. An anchor's value changes where it
// stands, and each alias is then held against the new value: it stays if that is what is wanted there too.
#include "plan.hpp"

#include <unordered_map>

#include "pairing.hpp"

namespace gpuspec::document {
namespace {

/// Finds the entries of a map in constant time.
class KeyIndex {
public:
    explicit KeyIndex(const Node& map) {
        for (const Entry& entry : map.entries()) {
            indexes_.emplace(entry.key, indexes_.size());
        }
    }

    [[nodiscard]] std::optional<std::size_t> find(std::string_view key) const {
        const auto found = indexes_.find(key);
        return found == indexes_.end() ? std::nullopt : std::optional(found->second);
    }

private:
    std::unordered_map<std::string_view, std::size_t> indexes_;
};

/// One map, while its members are given their wanted entries.
struct MapChange {
    MapChange(const Node& old_map, const Node& wanted_map)
        : old(old_map.entries()),
          wanted(wanted_map.entries()),
          old_keys(old_map),
          wanted_keys(wanted_map),
          origins(wanted.size()) {
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            if (wanted[index].offset != 0 && !old_keys.find(wanted[index].key)) {
                renamed.emplace(wanted[index].offset, index);
            }
        }
    }

    const std::vector<Entry>& old;
    const std::vector<Entry>& wanted;
    KeyIndex old_keys;
    KeyIndex wanted_keys;
    std::map<Offset, std::size_t> renamed;
    Origins origins;
};

bool has_members_for(const Syntax& syntax, const Node& wanted) {
    return (syntax.form == Form::Block || syntax.form == Form::Flow) &&
           syntax.node->kind() == wanted.kind() && !syntax.members.empty() && !wanted.is_empty();
}

class Planner {
public:
    Plan plan;

    void change_members(const Syntax& collection, const Node& old, const Node& wanted) {
        Reshape reshape{&collection, std::vector<bool>(collection.members.size())};
        const Origins origins =
            wanted.is_map() ? change_entries(reshape, old, wanted) : change_items(reshape, old, wanted);
        // kubectl lets a merge key override the keys above it, so new keys go below.
        std::size_t before = 0;
        for (std::size_t index = 0; index < collection.members.size(); ++index) {
            const Entry* entry = collection.members[index].entry;
            before = entry != nullptr && is_merge_key(*entry) && reshape.is_kept[index]
                         ? collection.members.size()
                         : before;
        }
        for (std::size_t index = 0; index < origins.size(); ++index) {
            if (const std::optional<std::size_t> origin = origins[index]) {
                before = std::max(before, *origin + 1);
                continue;
            }
            while (before < reshape.is_kept.size() && !reshape.is_kept[before]) {
                ++before;
            }
            const Entry* entry = wanted.is_map() ? &wanted.entries()[index] : nullptr;
            reshape.added.push_back(
                {before, entry, entry != nullptr ? &entry->value : &wanted.items()[index]});
        }
        if (!reshape.added.empty() || is_among(false, reshape.is_kept)) {
            plan.reshapes.push_back(std::move(reshape));
        }
    }

private:
    void forget_anchors(const Syntax& syntax) {
        if (plan.anchors == Anchors::Go && syntax.anchor != 0 && syntax.form != Form::Alias) {
            changed_anchors_[syntax.anchor] = nullptr;
        }
        for (const Member& member : syntax.members) {
            forget_anchors(member);
        }
    }

    void forget_anchors(const Member& member) {
        forget_anchors(member.key);
        forget_anchors(member.value);
    }

    [[nodiscard]] bool uses_changed_anchor(const Syntax& syntax) const {
        return !changed_anchors_.empty() && syntax.any([&](const Syntax& part) {
            return part.form == Form::Alias && changed_anchors_.contains(part.anchor);
        });
    }

    /// What a value will read as if its text stays. Missing if that text cannot stay.
    [[nodiscard]] Node future_value(const Syntax& syntax) const {
        if (!uses_changed_anchor(syntax)) {
            return merged(*syntax.node);
        }
        const Node* changed = syntax.form == Form::Alias ? changed_anchors_.at(syntax.anchor) : nullptr;
        return changed != nullptr ? *changed : Node();
    }

    void change_value(const Syntax& parent, const Member& member, const Node& old, const Node& wanted) {
        const Syntax& syntax = member.value;
        const bool is_equal = old == wanted;
        if (uses_changed_anchor(syntax) ? future_value(syntax) == wanted : is_equal) {
            return;
        }
        if (!is_equal && syntax.anchor != 0 && syntax.form != Form::Alias) {
            changed_anchors_[syntax.anchor] = &wanted;
        }
        if (has_members_for(syntax, wanted)) {
            change_members(syntax, old, wanted);
            return;
        }
        for (const Member& inner : syntax.members) {
            forget_anchors(inner);
        }
        plan.values.push_back({&parent, &member, &wanted});
    }

    Origins change_items(Reshape& reshape, const Node& old, const Node& wanted) {
        const Origins origins = pair_items(old.items(), wanted.items());
        std::vector<const Node*> futures(old.items().size());
        for (std::size_t index = 0; index < origins.size(); ++index) {
            if (const std::optional<std::size_t> origin = origins[index]) {
                futures[*origin] = &wanted.items()[index];
            }
        }
        for (std::size_t index = 0; index < futures.size(); ++index) {
            const Member& member = reshape.collection->members[index];
            reshape.is_kept[index] = futures[index] != nullptr;
            if (futures[index] != nullptr) {
                change_value(*reshape.collection, member, old.items()[index], *futures[index]);
            } else {
                forget_anchors(member);
            }
        }
        return origins;
    }

    /// A merge key stays if all that it brings is wanted. Other values for those keys are added below it.
    bool keep_merge(const Syntax& value, std::size_t index, MapChange& change) const {
        std::vector<Node> maps;
        if (value.node->is_list() && value.form != Form::Alias) {
            for (const Member& item : value.members) {
                maps.push_back(future_value(item.value));
            }
        } else if (Node future = future_value(value); future.is_list()) {
            maps = std::move(future.items());
        } else {
            maps.push_back(std::move(future));
        }
        std::vector<std::pair<std::size_t, bool>> brought;
        for (auto map = maps.rbegin(); map != maps.rend(); ++map) {
            for (const Entry& entry : map->entries()) {
                const std::optional<std::size_t> target = change.wanted_keys.find(entry.key);
                if (!target) {
                    return false;
                }
                brought.emplace_back(*target, entry.value == change.wanted[*target].value);
            }
        }
        if (!std::ranges::all_of(maps, &Node::is_map)) {
            return false;
        }
        for (const auto& [target, is_wanted] : brought) {
            change.origins[target] = is_wanted ? std::optional(index) : std::nullopt;
        }
        return true;
    }

    bool keep_entry(const Syntax& map, std::size_t index, MapChange& change) {
        const Member& member = map.members[index];
        const Entry& old = change.old.at(change.old_keys.find(member.entry->key).value_or(change.old.size()));
        std::optional<std::size_t> target = change.wanted_keys.find(old.key);
        // An overridden entry stays as it is, unless it would come to light.
        if (old.offset != member.entry->offset) {
            if (target) {
                change.origins[*target].reset();
            }
            return target && !uses_changed_anchor(member.value);
        }
        if (const auto renamed = change.renamed.find(old.offset);
            !target && renamed != change.renamed.end()) {
            target = renamed->second;
        }
        if (!target) {
            return false;
        }
        const Entry& wanted = change.wanted[*target];
        change.origins[*target] = index;
        if (wanted.key != old.key || (wanted.offset == old.offset && wanted.key_kind != old.key_kind) ||
            uses_changed_anchor(member.key)) {
            forget_anchors(member.key);
            plan.keys.push_back({&map, &member, &wanted});
        }
        change_value(map, member, old.value, wanted.value);
        return true;
    }

    Origins change_entries(Reshape& reshape, const Node& old, const Node& wanted) {
        MapChange change(old, wanted);
        const Syntax& map = *reshape.collection;
        for (std::size_t index = 0; index < map.members.size(); ++index) {
            const Member& member = map.members[index];
            reshape.is_kept[index] = is_merge_key(*member.entry) ? keep_merge(member.value, index, change)
                                                                 : keep_entry(map, index, change);
            if (!reshape.is_kept[index]) {
                forget_anchors(member);
            }
        }
        return std::move(change.origins);
    }

    /// The new value of each, or null if the anchor goes.
    std::map<Anchor, const Node*> changed_anchors_;
};

}  // namespace

std::optional<Plan> plan_changes(const Layout& layout, const Node& wanted, Anchors anchors) {
    if (layout.value() == wanted) {
        return Plan();
    }
    if (!has_members_for(layout.root(), wanted)) {
        return std::nullopt;
    }
    Planner planner;
    planner.plan.anchors = anchors;
    planner.change_members(layout.root(), layout.value(), wanted);
    return std::move(planner.plan);
}

}  // namespace gpuspec::document
