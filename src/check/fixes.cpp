#include "fixes.hpp"

#include <set>

#include "gpuspec/catalog/near_keys.hpp"
#include "gpuspec/core/slips.hpp"
#include "gpuspec/platform/allocators.hpp"

namespace gpuspec::check {
namespace {

using document::Overwrite;
using document::Respell;

SharedFix pinned(const Fix& fix, const Source& inner) {
    Changes changes;
    for (const document::Change& change : fix.changes) {
        if (const auto* respell = std::get_if<Respell>(&change)) {
            const Position at = inner.position(respell->offset);
            changes.emplace_back(Overwrite{at.line, at.column, respell->from, respell->to});
        } else {
            return nullptr;
        }
    }
    return make_fix(fix.description, std::move(changes));
}

bool has_key(std::string_view text, const std::string& key) {
    return std::ranges::any_of(std::array{":", " :", "\":", "':"},
                               [&](const char* end) { return contains(text, key + end); });
}

}  // namespace

std::optional<std::string> certain_key(const Context& context, std::string_view key) {
    if (const auto successor = catalog::successor_of(key)) {
        return std::string(*successor);
    }
    Strings keys = catalog::near_keys(key);
    const auto is_vouched_for = [&](const std::string& each) {
        return context.is_vouched_for(each) ||
               context.is_vouched_for(each + std::string(catalog::shared_suffix));
    };
    prefer(keys, is_vouched_for);
    if (keys.size() != 1) {
        return std::nullopt;
    }
    // Other plugins have `gpu-mem` and `gpu-memory`, in other units than HAMi's `gpumem`.
    const std::string& meant = keys.front();
    const platform::AllocatorDescription* allocator = platform::allocator_of_key(meant);
    const bool may_be_other_key = allocator != nullptr && !is_vouched_for(meant) &&
                                  (!allocator->choice || allocator->choice != context.target.allocator) &&
                                  std::ranges::count(key, '-') > std::ranges::count(meant, '-');
    return may_be_other_key ? std::nullopt : std::optional(meant);
}

SharedFix respell_word(const Node& value, const Strings& words) {
    // `!In` is not `In`.
    const bool has_only_separators =
        std::ranges::all_of(value.text(), [](char c) { return is_alnum(c) || contains(" -_", {&c, 1}); });
    return has_only_separators ? respelling(value, sole_spelling(value.text(), words)) : nullptr;
}

SharedFix respell_key(const Entry& entry, const Strings& known) {
    return respelling(entry, sole_near_name(entry.key, known));
}

SharedFix rename_resource(const kube::Container& container, const std::string& from,
                          const std::optional<std::string>& to, Reach reach) {
    if (!to || (!container.amount(*to).is_missing() &&
                container.amount(*to).value() != container.amount(from).value())) {
        return nullptr;
    }
    std::map<Offset, std::size_t> copies;
    for (const char* field : {"limits", "requests"}) {
        if (const Entry* entry = container.resources()[field].find(from)) {
            ++copies[entry->offset];
        }
    }
    Changes changes;
    for (const auto& [offset, count] : copies) {
        changes.emplace_back(
            Respell{offset, from, *to, reach == Reach::ContainerOnly ? std::optional(count) : std::nullopt});
    }
    return make_fix(document::describe_respelling(from, *to), std::move(changes));
}

Changes move_entry(const Node& from, const Entry& entry, const Node& to, Strings path) {
    return {Remove{from.offset(), entry.key}, Add{to.offset(), std::move(path), entry}};
}

Changes lift_entries(const Node& map, const std::string& key) {
    Changes changes{Remove{map.offset(), key}};
    for (const Entry& entry : map[key].entries()) {
        changes.emplace_back(Add{map.offset(), {}, entry});
    }
    return changes;
}

Changes nest_entries(const Node& map, const Strings& keys, const std::string& key) {
    Changes changes;
    for (const Entry& entry : map.entries()) {
        if (is_among(entry.key, keys)) {
            append(changes, move_entry(map, entry, map, {key}));
        }
    }
    return changes;
}

void append(Changes& to, Changes more) {
    std::ranges::move(more, std::back_inserter(to));
}

void pin_to_file(std::span<Diagnostic> findings, const Source& inner, const document::Piece& piece) {
    const auto is_of_tree = [](const Diagnostic& finding) {
        return finding.fix && !std::holds_alternative<Overwrite>(finding.fix->changes.front());
    };
    document::Fixes fixes;
    for (const Diagnostic& finding : findings) {
        if (is_of_tree(finding)) {
            fixes.push_back(finding.fix.get());
        }
    }
    if (fixes.empty()) {
        return;
    }
    Node root = document::parse(inner, piece).root;
    const document::Fixes made = document::change_tree(root, fixes);
    const std::set<const Fix*> suitable(made.begin(), made.end());
    for (Diagnostic& finding : findings) {
        if (is_of_tree(finding)) {
            finding.fix = suitable.contains(finding.fix.get()) ? pinned(*finding.fix, inner) : nullptr;
        }
    }
}

void pin_to_template(std::span<Diagnostic> findings, const Source& literal) {
    std::map<std::string, std::set<std::string>> slips;
    const auto word_of = [](const Diagnostic& finding) -> const Overwrite& {
        return std::get<Overwrite>(finding.fix->changes.front());
    };
    for (Diagnostic& finding : findings) {
        finding.fix = finding.fix ? pinned(*finding.fix, literal) : nullptr;
        if (finding.fix) {
            slips[word_of(finding).to].insert(word_of(finding).from);
        }
    }
    for (const auto& [key, spellings] : slips) {
        if (spellings.size() == 1 && !has_key(literal.text(), key)) {
            continue;
        }
        for (Diagnostic& finding : findings) {
            if (finding.fix && word_of(finding).to == key) {
                finding.fix = nullptr;
            }
        }
    }
}

}  // namespace gpuspec::check
