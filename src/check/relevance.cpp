#include "gpuspec/check/relevance.hpp"

#include "context.hpp"
#include "gpuspec/document/outline.hpp"
#include "gpuspec/kube/fragments.hpp"
#include "gpuspec/kube/queues.hpp"

namespace gpuspec::check {
namespace {

/// These count only where no letter precedes them: not in "output".
constexpr std::string_view word_starts[] = {"tpu", "mig-", "mig."};

Strings accelerator_words() {
    Strings words{"nvidia", "amd.com",     "habana",      "accelerator",
                  "cuda",   "migStrategy", "timeSlicing", "failRequestsGreater"};
    words.insert(words.end(), std::begin(word_starts), std::end(word_starts));
    for (const catalog::VendorRow& vendor : catalog::vendor_rows) {
        append_unique(words, vendor.key.substr(vendor.key.find('/') + 1));
    }
    return words;
}

/// The endings of maps of amounts come first, by which a match tells them apart.
Strings words_of(const Premises& premises) {
    Strings words(kube::amount_map_endings.begin(), kube::amount_map_endings.end());
    std::ranges::move(accelerator_words(), std::back_inserter(words));
    Strings keys = premises.advertised;
    keys.push_back(premises.target.default_key);
    for (const catalog::Model& model : premises.catalog.models()) {
        keys.push_back(model.key);
    }
    for (const std::string& key : keys) {
        if (key.size() >= WordFinder::shortest_word && contains(key, "/")) {
            append_unique(words, key);
        }
    }
    return words;
}

bool is_mention(std::string_view text, const WordFinder& words, const WordFinder::Match& match) {
    return match.at == 0 || !is_among(words.word(match), word_starts) ||
           !(is_lower(text[match.at - 1]) || is_upper(text[match.at - 1]));
}

bool is_key_character(char c) {
    return !is_space(c) && !contains("\"'{}[],:", {&c, 1});
}

}  // namespace

bool speaks_of_accelerators(const Node& node) {
    static const WordFinder words(accelerator_words());
    const auto speaks = [](std::string_view text) {
        auto match = words.find(text);
        while (match && !is_mention(text, words, *match)) {
            match = words.find(text, match->at + 1);
        }
        return match.has_value();
    };
    return speaks(node.text()) || std::ranges::any_of(node.items(), speaks_of_accelerators) ||
           std::ranges::any_of(node.entries(), [&](const Entry& entry) {
               return speaks(entry.key) || speaks_of_accelerators(entry.value);
           });
}

Relevance::Relevance(const Premises& premises, bool has_cluster)
    : premises_(premises), has_cluster_(has_cluster), words_(words_of(premises)) {}

/// A key may be misspelt in both its halves, or be of a rare vendor, so that no word finds it.
bool Relevance::lists_accelerator_key(std::string_view text, std::size_t at) const {
    constexpr std::string_view plain_keys[] = {"limits", "requests", "storage", "name"};
    // In a string with escapes, the layout shows nothing.
    if (text.substr(at).starts_with('\\')) {
        return true;
    }
    // In the path of a JSON patch.
    if (text.substr(at).starts_with('/')) {
        const std::string_view rest = text.substr(at + 1, 100);
        return premises_.is_accelerator_key(
            replace_all(rest.substr(0, rest.find_first_of(" \t\r\n\"',}\\")), "~1", "/"));
    }
    for (const document::Piece& piece : document::find_value_lines(text, at)) {
        const std::string_view line = text.substr(piece.begin, piece.end - piece.begin);
        // An alias or an escape may spell any key.
        if (line.starts_with('*') || contains(line, "<<") || contains(line, "\\")) {
            return true;
        }
        for (auto colon = line.find(':'); colon != std::string_view::npos;
             colon = line.find(':', colon + 1)) {
            std::string_view key = line.substr(0, colon);
            key = key.substr(0, key.find_last_not_of("\"' ") + 1);
            key = {std::find_if_not(key.rbegin(), key.rend(), is_key_character).base(), key.end()};
            if (!key.empty() && !is_among(key, plain_keys) && premises_.is_accelerator_key(key)) {
                return true;
            }
        }
    }
    return false;
}

bool Relevance::mentions_accelerator(std::string_view text) const {
    for (auto match = words_.find(text); match; match = words_.find(text, match->at + 1)) {
        if (match->word < kube::amount_map_endings.size()
                ? lists_accelerator_key(text, match->at + words_.word(*match).size())
                : is_mention(text, words_, *match)) {
            return true;
        }
    }
    return false;
}

bool Relevance::is_background(std::string_view text, const Node& heading) const {
    // Whether these are about accelerators shows only in their details, or in other documents.
    static const WordFinder telling_fields(
        {"tolerations", "taints", "resourceClaims", "claims:", "\"claims"});
    if (heading.is_missing() || document::is_list_kind(heading) || telling_fields.find(text)) {
        return true;
    }
    if (!kube::is_object(heading)) {
        return false;
    }
    const std::string_view group = kube::group_of(heading);
    const auto is_used = [&](const cluster::KindRow& row) {
        return row.kind == heading["kind"].text() && row.group == group &&
               (row.check != nullptr || group == kube::dra_group) && contains(text, row.only_name);
    };
    if (std::ranges::any_of(cluster::kind_rows(), is_used)) {
        return true;
    }
    return has_cluster_ && (kube::queueing_of(heading).is_known || contains(text, "containers") ||
                            contains(text, "limits") || contains(text, "requests"));
}

bool Relevance::can_matter(std::string_view text, const Node& heading) const {
    return !kube::is_kind(heading, "apiextensions.k8s.io", "CustomResourceDefinition") &&
           (mentions_accelerator(text) || is_background(text, heading));
}

}  // namespace gpuspec::check
