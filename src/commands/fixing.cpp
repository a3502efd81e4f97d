#include "fixing.hpp"

#include <filesystem>
#include <set>

#include "gpuspec/document/fix.hpp"
#include "parallel.hpp"

namespace gpuspec::commands {
namespace {

/// In the order of their first findings.
std::vector<document::Fixes> group_by_document(const Diagnostics& findings) {
    std::vector<document::Fixes> documents;
    std::map<std::pair<const Source*, Offset>, std::size_t> numbers;
    for (const Diagnostic& finding : findings) {
        if (const Fix* fix = finding.fix.get(); fix != nullptr && fix->source) {
            const auto [number, is_new] =
                numbers.try_emplace({fix->source.get(), fix->piece.begin}, documents.size());
            (is_new ? documents.emplace_back() : documents[number->second]).push_back(fix);
        }
    }
    return documents;
}

std::vector<FileChange> apply_repairs(const std::vector<document::Repair>& repairs) {
    std::vector<FileChange> changes;
    std::map<const Source*, Edit> edits;
    for (const document::Repair& repair : repairs) {
        if (repair.made.empty()) {
            continue;
        }
        const std::shared_ptr<const Source>& source = repair.made.front()->source;
        if (!edits.contains(source.get())) {
            changes.push_back({source});
        }
        std::ranges::copy(repair.edit, std::back_inserter(edits[source.get()]));
    }
    for (FileChange& change : changes) {
        Edit& edit = edits[change.source.get()];
        std::ranges::stable_sort(edit, {}, &Replacement::begin);
        change.text = apply_edit(change.source->text(), edit);
    }
    return changes;
}

/// Standard input has a name that is not its path.
std::string path_among(const HeldInputs& held, const Source& source) {
    const auto standard = held.find("-");
    return standard != held.end() && standard->second.source.get() == &source ? "-" : source.name();
}

}  // namespace

std::vector<FileChange> settle_fixes(Diagnostics& findings, const Invocation& invocation) {
    const std::vector<document::Fixes> documents = group_by_document(findings);
    std::vector<document::Repair> repairs(documents.size());
    for_each_index(documents.size(), invocation, "fixes",
                   [&](std::size_t index) { repairs[index] = document::repair_document(documents[index]); });
    std::set<const Fix*> made;
    for (const document::Repair& repair : repairs) {
        made.insert(repair.made.begin(), repair.made.end());
    }
    for (Diagnostic& finding : findings) {
        if (!made.contains(finding.fix.get())) {
            finding.fix = nullptr;
        }
    }
    return apply_repairs(repairs);
}

HeldInputs hold_streams(const std::vector<InputPath>& inputs, const Invocation& invocation) {
    HeldInputs held;
    for (const InputPath& input : inputs) {
        if (std::error_code error;
            input.path == "-" || !std::filesystem::is_regular_file(input.path, error)) {
            held[input.path] = read_input(input.path, invocation);
        }
    }
    return held;
}

Fixed fix_all(Pass first, HeldInputs held, const std::function<Pass(const HeldInputs&)>& read) {
    // Real files take two or three. The limit ends the run if two fixes should ever undo each other.
    constexpr int most_passes = 100;
    Fixed fixed{.last = std::move(first)};
    std::map<std::string, std::size_t> numbers;
    for (int pass = 0; pass < most_passes && !fixed.last.changes.empty(); ++pass) {
        fixed.count += std::ranges::count_if(
            fixed.last.report.diagnostics, [](const Diagnostic& finding) { return finding.fix != nullptr; });
        for (const auto& [source, text] : fixed.last.changes) {
            const std::string path = path_among(held, *source);
            const auto [number, is_new] = numbers.try_emplace(path, fixed.changes.size());
            if (is_new) {
                fixed.changes.push_back({source});
            }
            fixed.changes[number->second].text = text;
            held[path] = {std::make_shared<Source>(source->name(), text, source->encoding())};
        }
        fixed.last = read(held);
    }
    return fixed;
}

}  // namespace gpuspec::commands
