// Values that are yet to be filled in.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/kube/object.hpp"

namespace gpuspec::kube {
namespace {

bool has_pair(std::string_view text, char open, char close) {
    return text.find(close, text.find(open)) != std::string_view::npos;
}

bool is_upper_case_words(std::string_view text) {
    return contains(text, "_") && std::ranges::any_of(text, is_upper) &&
           std::ranges::all_of(text, [](char c) { return is_upper(c) || is_digit(c) || c == '_'; });
}

}  // namespace

bool is_placeholder(std::string_view text) {
    if (std::ranges::none_of(
            text, [](char c) { return c == '$' || c == '<' || c == '{' || c == '%' || c == '@'; })) {
        return false;
    }
    return contains(text.substr(0, text.size() - 1), "$") || has_pair(text, '<', '>') ||
           has_pair(text, '{', '}') || (text.size() > 2 && text.starts_with('@') && text.ends_with('@')) ||
           std::ranges::any_of(std::array{"{{", "%s", "%d", "%v", "%("},
                               [&](const char* mark) { return contains(text, mark); });
}

bool is_placeholder_name(std::string_view text) {
    return is_placeholder(text) || is_upper_case_words(text);
}

bool is_placeholder_of_label(std::string_view label, std::string_view value) {
    if (!is_upper_case_words(value)) {
        return is_placeholder(value);
    }
    // NVIDIA_L4 and TIME_SHARING are the clouds' other spellings of real values, so they are faults.
    const bool is_other_spelling = std::ranges::any_of(value, is_digit) || value.starts_with("TIME_S");
    return !is_other_spelling && (catalog::mentions_accelerator(label) || contains(label, "instance-") ||
                                  contains(label, "machine-") || label.ends_with("/compute-class"));
}

}  // namespace gpuspec::kube
