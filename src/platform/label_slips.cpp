// Label keys and values that no node has, and what was meant by them.
#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "parts.hpp"

namespace gpuspec::platform {
namespace {

Strings all_values(const NodeLabel& label, const catalog::Catalog& catalog) {
    Strings values;
    for (const catalog::Model& model : catalog.models()) {
        for (const std::string& value : label.values(model)) {
            append_unique(values, value);
        }
    }
    return values;
}

/// From the character before the first digit on.
std::string_view digits_of(std::string_view text) {
    const std::size_t first = text.find_first_of("0123456789");
    return first == std::string_view::npos || first == 0 ? text : text.substr(first - 1);
}

/// The words that tell one model from the next: "v5" of tpu-v5-lite-podslice.
std::vector<std::string_view> numbered_words(std::string_view text) {
    std::vector<std::string_view> words = split(text, '-');
    std::erase_if(words, [](std::string_view word) { return std::ranges::none_of(word, is_digit); });
    return words;
}

}  // namespace

Cure cure_word(const std::string& value, const Strings& words) {
    return is_among(value, words) ? Cure() : "write " + enumerate(words);
}

Cure cure_number(const NodeLabel& /*label*/, const std::string& value, const catalog::Catalog& /*catalog*/) {
    return parse_integer(value) ? Cure() : "write a number";
}

Cure cure_machine(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog) {
    for (const std::string& name : all_values(label, catalog)) {
        if (replace_all(to_lower(name), "-", ".") == replace_all(to_lower(value), "-", ".")) {
            return "write " + name;
        }
    }
    return std::nullopt;
}

Cure cure_typo(const NodeLabel& label, std::string_view value, const catalog::Catalog& catalog) {
    // A slip in the letters is a typo; one in the digits may be another model.
    for (const std::string& known : all_values(label, catalog)) {
        const bool is_same_model =
            digits_of(known) == digits_of(value) ||
            (to_lower(known) == known && numbered_words(known) == numbered_words(value));
        if (known.size() > 8 && is_same_model && edit_distance(known, value.substr(0, 100)) == 1) {
            return fmt::format("did you mean {}?", known);
        }
    }
    return std::nullopt;
}

std::string cure_spelling(const NodeLabel& label, const catalog::Model& model) {
    const Strings own = label.values(model);
    return own.empty() ? fmt::format("this platform has no {}", model.name)
                       : fmt::format("for the {}, write {}", model.name, enumerate(own));
}

Cure cure_model(const NodeLabel& label, const std::string& value, const catalog::Catalog& catalog) {
    const catalog::Model* model = catalog.find(value);
    if (model == nullptr) {
        return cure_typo(label, value, catalog);
    }
    // A model may have come to a platform since the catalog was written, but the A10G is made for AWS alone.
    const bool may_be_new = label.values(*model).empty() && model->name != "A10G";
    return may_be_new ? Cure() : cure_spelling(label, *model);
}

Cure cure_lower_case_model(const NodeLabel& label, const std::string& value,
                           const catalog::Catalog& catalog) {
    const catalog::Model* model = catalog.find(value);
    if (model == nullptr || value == to_lower(value)) {
        return cure_model(label, value, catalog);
    }
    return label.values(*model).empty() ? "this label's values are in lower case"
                                        : cure_spelling(label, *model);
}

std::optional<std::string> cure_label_value(const std::string& label, const std::string& value,
                                            const catalog::Catalog& catalog) {
    if (label.starts_with("nvidia.com/") && label.ends_with(sharing_suffix)) {
        return cure_word(value, {"time-slicing", "mps", "none"});
    }
    const NodeLabel* known = find_label(label);
    if (known == nullptr || known->cure == nullptr || !read_label(label, value, catalog).models.empty()) {
        return std::nullopt;
    }
    return known->cure(*known, value, catalog);
}

std::optional<std::string> intended_label(const std::string& label) {
    if (label.starts_with("nvidia.com/") && contains(label, ".shared.")) {
        return replace_all(label, ".shared.", ".");
    }
    if (find_label(label) != nullptr) {
        return std::nullopt;
    }
    for (const Platform platform : catalog::platforms.values()) {
        for (const NodeLabel& known : describe(platform).labels) {
            const std::size_t size = known.key.size();
            if (known.is_suggested && label.size() + 2 >= size && label.size() <= size + 2 &&
                edit_distance(to_lower(label), known.key) <= (size > 30 ? 2 : 1)) {
                return std::string(known.key);
            }
        }
    }
    return std::nullopt;
}

}  // namespace gpuspec::platform
