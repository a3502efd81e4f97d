#include "gpuspec/document/hcl.hpp"

#include <span>

#include <fmt/core.h>

namespace gpuspec::document {
namespace {

bool is_block(const Entry& entry) {
    return entry.key.ends_with(" {");
}

bool is_one_line(const Node& value) {
    return value.is_empty() || value.is_scalar() || (value.is_list() && value.items().front().is_scalar());
}

/// A list stands for a repeated block.
std::span<const Node> blocks_of(const Node& value) {
    if (value.is_list()) {
        return value.items();
    }
    return {&value, 1};
}

std::string name_of(const Entry& entry) {
    const bool is_identifier =
        !entry.key.empty() && is_lower(entry.key[0]) && entry.key != "for" &&
        std::all_of(entry.key.begin(), entry.key.end(), [](char c) { return is_alnum(c) || c == '_'; });
    return is_identifier ? entry.key : hcl_string(entry.key);
}

std::string body_of(const Node& body, std::size_t indent);

std::string value_of(const Node& value, std::size_t indent) {
    const std::string margin(indent, ' ');
    if (value.is_map()) {
        return value.is_empty() ? "{}" : fmt::format("{{\n{}{}}}", body_of(value, indent + 2), margin);
    }
    if (!value.is_list()) {
        return value.is_string() ? hcl_string(value.text()) : value.text();
    }
    Strings items;
    for (const Node& item : value.items()) {
        items.push_back(value_of(item, indent + 2));
    }
    return is_one_line(value) ? fmt::format("[{}]", join(items, ", "))
                              : fmt::format("[\n{0}  {1},\n{0}]", margin, join(items, ",\n  " + margin));
}

std::string body_of(const Node& body, std::size_t indent) {
    const std::string margin(indent, ' ');
    const auto aligns = [](const Entry& entry) { return !is_block(entry) && is_one_line(entry.value); };
    std::string out;
    std::size_t width = 0;
    for (auto entry = body.entries().begin(); entry != body.entries().end(); ++entry) {
        if (!aligns(*entry)) {
            width = 0;
        } else if (width == 0) {
            std::for_each(entry, std::find_if_not(entry, body.entries().end(), aligns),
                          [&](const Entry& next) { width = std::max(width, name_of(next).size()); });
        }
        if (!is_block(*entry)) {
            out +=
                fmt::format("{}{:{}} = {}\n", margin, name_of(*entry), width, value_of(entry->value, indent));
            continue;
        }
        for (const Node& block : blocks_of(entry->value)) {
            out += fmt::format("{}{}{}\n{}{}}}\n", out.empty() ? "" : "\n", margin, entry->key,
                               body_of(block, indent + 2), margin);
        }
    }
    return out;
}

}  // namespace

Node hcl_expression(std::string text) {
    return {Kind::Number, std::move(text), 0};
}

std::string to_hcl(const Node& body) {
    return body_of(body, 0);
}

std::string hcl_string(std::string_view text) {
    std::string out;
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < 0x20) {
            out += fmt::format("\\u{:04x}", static_cast<int>(c));
        } else {
            out.append(c == '"' || c == '\\' ? "\\" : "") += c;
        }
    }
    return fmt::format("\"{}\"", replace_all(replace_all(out, "${", "$${"), "%{", "%%{"));
}

}  // namespace gpuspec::document
