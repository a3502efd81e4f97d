#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"
#include "gpuspec/document/rules.hpp"

namespace gpuspec::document {
namespace {

const Rule wrong_encoding({
    .name = "wrong-encoding",
    .summary = "A file is not UTF-8 or UTF-16 text",
    .explanation =
        "kubectl reads UTF-8, and UTF-16 that starts with a byte-order mark. Save the file as UTF-8.",
    .source = "kubectl 1.34",
    .failing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a\x01}}\n",
    .passing = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n",
});

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";

/// A lone surrogate comes out as ill-formed UTF-8, and an odd last byte as 0xFF, for the caller to find.
std::string from_utf16(std::string_view bytes, bool big_endian) {
    const auto unit = [&](std::size_t at) {
        const char32_t first = static_cast<unsigned char>(bytes[at]);
        const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
        return big_endian ? first << 8U | second : second << 8U | first;
    };
    std::string text;
    text.reserve(bytes.size() / 2);
    for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
        char32_t code_point = unit(at);
        if (code_point >> 10U == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10U == 0x37) {
            at += 2;
            code_point = 0x10000 + ((code_point & 0x3FFU) << 10U) + (unit(at) & 0x3FFU);
        }
        append_utf8(text, code_point);
    }
    return bytes.size() % 2 == 0 ? text : text + '\xFF';
}

std::size_t find_control(std::string_view text) {
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < 0x20 && !is_space(c); };
    constexpr std::size_t block = 64;
    std::size_t at = 0;
    // Whole blocks are tested without an early exit, which lets the compiler vectorise the loop.
    for (; at + block <= text.size(); at += block) {
        unsigned char found = 0;
        for (std::size_t i = 0; i < block; ++i) {
            const auto c = static_cast<unsigned char>(text[at + i]);
            found |= static_cast<unsigned char>((c < 0x20) & (c != '\n') & (c != '\r') & (c != '\t'));
        }
        if (found != 0) {
            break;
        }
    }
    const auto* control = std::find_if(text.begin() + at, text.end(), is_control);
    return control == text.end() ? std::string_view::npos : static_cast<std::size_t>(control - text.begin());
}

Decoded refuse(const Source& source, std::size_t at, std::string message) {
    Position position = source.position(static_cast<Offset>(at));
    position.excerpt.clear();
    return {.fault = diagnose(wrong_encoding, std::move(position), std::move(message),
                              "save the file as UTF-8 text")};
}

}  // namespace

Decoded decode(std::string name, std::string bytes) {
    using namespace std::string_view_literals;
    if (bytes.size() > largest_input) {
        return {.fault =
                    diagnose(input_limit_exceeded, {.file = name},
                             "the input is larger than the limit of 2 GiB", "split it into several files")};
    }
    if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) {
        return refuse(Source(std::move(name), ""), 0, "the file's encoding is UTF-32");
    }
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        bytes = from_utf16(bytes, bytes[0] == '\xFE');
    }
    if (bytes.starts_with(utf8_mark)) {
        bytes.erase(0, utf8_mark.size());
    }
    // Old Mac line ends, which yaml-cpp does not know.
    if (bytes.find('\n') == std::string::npos) {
        std::replace(bytes.begin(), bytes.end(), '\r', '\n');
    }
    auto source = std::make_shared<const Source>(std::move(name), std::move(bytes));
    const std::string_view text = source->text();
    if (const auto at = find_control(text); at != std::string_view::npos) {
        const bool is_wide =
            at < 2 && text.size() > 3 && text[at] == 0 && text[at + 2] == 0 && text[at + 1] != 0;
        return refuse(*source, at,
                      is_wide ? "the file's encoding seems to be UTF-16 without a byte-order mark"
                              : fmt::format("the file holds binary data (byte 0x{:02X})", text[at]));
    }
    if (const auto at = find_invalid_utf8(text); at != std::string_view::npos) {
        return refuse(
            *source, at,
            fmt::format("byte 0x{:02X} is not UTF-8: the file has another encoding, such as Windows-1252",
                        static_cast<unsigned char>(text[at])));
    }
    return {.source = std::move(source)};
}

}  // namespace gpuspec::document
