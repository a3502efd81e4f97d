#include "gpuspec/document/fix.hpp"

#include <map>
#include <ranges>

#include "gpuspec/document/editor.hpp"

namespace gpuspec::document {
namespace {

/// Nothing if the document cannot be edited in place to have all the fixes that suit it.
std::optional<Repair> try_tree_fixes(const Node& root, const Fixes& fixes) {
    Node wanted = root;
    Fixes made = change_tree(wanted, fixes);
    if (made.empty()) {
        return Repair();
    }
    std::optional<Edit> edit = edit_document(*made.front()->source, made.front()->piece, wanted);
    return edit ? std::optional(Repair{std::move(*edit), std::move(made)}) : std::nullopt;
}

Repair repair_tree(const Node& root, const Fixes& fixes) {
    if (std::optional<Repair> all = try_tree_fixes(root, fixes)) {
        return std::move(*all);
    }
    // Each trial reads the document again.
    constexpr std::size_t most_trials = 50;
    Node scratch = root;
    Fixes suitable = change_tree(scratch, fixes);
    suitable.resize(std::min(suitable.size(), most_trials));
    Repair best;
    for (const Fix* fix : suitable) {
        Fixes more = best.made;
        more.push_back(fix);
        best = try_tree_fixes(root, more).value_or(best);
    }
    return best;
}

/// Such a word is spelt alike in every style of YAML and JSON, at any depth.
bool needs_no_escape(std::string_view word) {
    return std::ranges::all_of(word, [](char c) { return is_alnum(c) || contains("./_-+~", {&c, 1}); });
}

/// Nothing unless the file spells the word letter by letter.
std::optional<Replacement> find_word(const Source& source, const Piece& piece, const Overwrite& change) {
    const auto offsets = std::views::iota(piece.begin, piece.end);
    const auto found = std::ranges::partition_point(offsets, [&](Offset offset) {
        const Position at = source.position(offset);
        return std::pair(at.line, at.column) < std::pair(change.line, change.column);
    });
    const std::string_view text = source.text().substr(0, piece.end);
    const std::size_t begin = std::min(text.find_first_not_of("\\\"'", *found), text.size());
    if (!text.substr(begin).starts_with(change.from) || !needs_no_escape(change.from + change.to)) {
        return std::nullopt;
    }
    return Replacement{static_cast<Offset>(begin), static_cast<Offset>(begin + change.from.size()),
                       change.to};
}

bool overlaps(const Replacement& word, const Edit& edit) {
    const auto next = std::ranges::lower_bound(edit, word.begin, {}, &Replacement::end);
    return next != edit.end() && next->begin <= word.end;
}

void add_overwrites(const Fixes& fixes, Repair& repair) {
    std::map<Offset, Replacement> words;
    for (const Fix* fix : fixes) {
        Edit own;
        for (const Change& change : fix->changes) {
            auto word = find_word(*fix->source, fix->piece, std::get<Overwrite>(change));
            if (word && !overlaps(*word, repair.edit)) {
                own.push_back(std::move(*word));
            }
        }
        if (own.size() == fix->changes.size()) {
            repair.made.push_back(fix);
            for (const Replacement& word : own) {
                words.emplace(word.begin, word);
            }
        }
    }
    for (auto& [begin, word] : words) {
        repair.edit.push_back(std::move(word));
    }
    std::ranges::stable_sort(repair.edit, {}, &Replacement::begin);
}

/// Whether the edited piece is as much YAML, or as much a template, as it was.
bool reads_as_before(const Source& source, const Piece& piece, const Edit& edit, const Parsed& before) {
    const Source edited(source.name(), apply_edit(piece.in(source), edit, piece.begin));
    const Parsed after =
        parse(edited, {0, static_cast<Offset>(edited.text().size()), piece.is_json, {}, piece.list});
    return before.fault ? after.fault && after.fault->rule == before.fault->rule : !after.fault;
}

}  // namespace

SharedFix make_fix(std::string description, Changes changes) {
    return std::make_shared<const Fix>(Fix{std::move(description), std::move(changes)});
}

std::string describe_respelling(const std::string& from, const std::string& to) {
    return "write " + to + " in place of " + from;
}

SharedFix respelling(Offset offset, const std::string& from, const std::optional<std::string>& to) {
    return to && to != from ? make_fix(describe_respelling(from, *to), {Respell{offset, from, *to}})
                            : nullptr;
}

SharedFix respelling(const Entry& entry, const std::optional<std::string>& key) {
    return respelling(entry.offset, entry.key, key);
}

SharedFix respelling(const Node& string, const std::optional<std::string>& text) {
    return respelling(string.offset(), string.text(), text);
}

void locate(SharedFix& fix, const std::shared_ptr<const Source>& source, const Piece& piece) {
    if (fix) {
        fix = std::make_shared<const Fix>(Fix{fix->description, fix->changes, source, piece});
    }
}

Repair repair_document(const Fixes& fixes) {
    const Source& source = *fixes.front()->source;
    const Piece& piece = fixes.front()->piece;
    const Parsed parsed = parse(source, piece);
    Fixes of_tree;
    Fixes of_text;
    for (const Fix* fix : fixes) {
        (std::holds_alternative<Overwrite>(fix->changes.front()) ? of_text : of_tree).push_back(fix);
    }
    const Repair in_tree = of_tree.empty() ? Repair() : repair_tree(parsed.root, of_tree);
    Repair all = in_tree;
    add_overwrites(of_text, all);
    return of_text.empty() || reads_as_before(source, piece, all.edit, parsed) ? all : in_tree;
}

}  // namespace gpuspec::document
