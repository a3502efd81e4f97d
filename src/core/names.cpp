#include "gpuspec/core/names.hpp"

#include "gpuspec/core/text.hpp"

namespace gpuspec {
namespace {

constexpr std::size_t longest_label = 63;
constexpr std::size_t longest_subdomain = 253;

bool is_dns_word(std::string_view text) {
    const auto is_allowed = [](char c) { return is_lower(c) || is_digit(c) || c == '-'; };
    return !text.empty() && text.front() != '-' && text.back() != '-' &&
           std::all_of(text.begin(), text.end(), is_allowed);
}

bool is_label_word(std::string_view text) {
    const auto is_allowed = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
    return !text.empty() && is_alnum(text.front()) && is_alnum(text.back()) &&
           std::all_of(text.begin(), text.end(), is_allowed);
}

}  // namespace

NameFault dns_label_fault(std::string_view name) {
    if (name.size() > longest_label) {
        return "a DNS label has at most 63 characters";
    }
    if (!is_dns_word(name)) {
        return "a DNS label has only lower-case letters, digits and '-', and starts and ends with a letter "
               "or digit";
    }
    return std::nullopt;
}

NameFault dns_subdomain_fault(std::string_view name) {
    if (name.size() > longest_subdomain) {
        return "a DNS name has at most 253 characters";
    }
    const auto words = split(name, '.');
    if (words.empty() || !std::all_of(words.begin(), words.end(), is_dns_word)) {
        return "a DNS name has only lower-case letters, digits, '-' and '.', and each part starts and ends "
               "with a letter or digit";
    }
    return std::nullopt;
}

NameFault qualified_name_fault(std::string_view name) {
    if (const auto slash = name.find('/'); slash != std::string_view::npos) {
        if (name.find('/', slash + 1) != std::string_view::npos) {
            return "a key has at most one '/'";
        }
        if (dns_subdomain_fault(name.substr(0, slash))) {
            return "the part of a key before '/' is a lower-case domain name";
        }
        name.remove_prefix(slash + 1);
    }
    if (name.size() > longest_label) {
        return "a key has at most 63 characters after its domain";
    }
    if (!is_label_word(name)) {
        return "the name in a key has only letters, digits, '-', '_' and '.', and starts and ends with a "
               "letter or digit";
    }
    return std::nullopt;
}

NameFault label_value_fault(std::string_view value) {
    if (value.size() > longest_label) {
        return "a label value has at most 63 characters";
    }
    if (!value.empty() && !is_label_word(value)) {
        return "a label value has only letters, digits, '-', '_' and '.', and starts and ends with a letter "
               "or digit";
    }
    return std::nullopt;
}

NameFault extended_resource_fault(std::string_view key) {
    if (const auto fault = qualified_name_fault(key)) {
        return fault;
    }
    if (!contains(key, "/")) {
        return "a device's key starts with its vendor's domain and '/'";
    }
    if (contains(key, "kubernetes.io/")) {
        return "the domain kubernetes.io is reserved for built-in resources";
    }
    if (key.starts_with("requests.")) {
        return "the prefix 'requests.' belongs in a ResourceQuota alone";
    }
    // Quotas name the key with that prefix, so the API server wants room for it.
    return qualified_name_fault(std::string("requests.").append(key));
}

std::string to_dns_label(std::string_view text) {
    std::string label;
    for (const char c : to_lower(text)) {
        if (is_alnum(c)) {
            label += c;
        } else if (!label.empty() && label.back() != '-') {
            label += '-';
        }
    }
    label.resize(std::min(label.size(), longest_label));
    if (label.ends_with('-')) {
        label.pop_back();
    }
    return label;
}

}  // namespace gpuspec
