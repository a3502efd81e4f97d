#include <bit>

#include <fmt/core.h>

#include "gpuspec/document/markers.hpp"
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

using Form = Encoding::Form;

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

/// With the byte-order mark.
std::string to_utf16(std::string_view text, bool big_endian) {
    std::string bytes;
    const auto put = [&](char32_t unit) {
        bytes += static_cast<char>(big_endian ? unit >> 8U : unit & 0xFFU);
        bytes += static_cast<char>(big_endian ? unit & 0xFFU : unit >> 8U);
    };
    put(0xFEFF);
    for (std::size_t at = 0; at < text.size();) {
        const auto first = static_cast<unsigned char>(text[at++]);
        char32_t code_point = first & (0x7FU >> static_cast<unsigned>(std::countl_one(first)));
        for (; at < text.size() && is_continuation(text[at]); ++at) {
            code_point = code_point << 6U | (static_cast<unsigned char>(text[at]) & 0x3FU);
        }
        if (code_point >= 0x10000) {
            put(0xD800 + ((code_point - 0x10000) >> 10U));
            code_point = 0xDC00 + (code_point & 0x3FFU);
        }
        put(code_point);
    }
    return bytes;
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

Decoded refuse(const std::shared_ptr<Source>& source, std::size_t at, std::string message) {
    Position position = source->position(static_cast<Offset>(at));
    position.excerpt.clear();
    return {.fault = diagnose(wrong_encoding, std::move(position), std::move(message),
                              "save the file as UTF-8 text"),
            .refused = source};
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
        return refuse(std::make_shared<Source>(std::move(name), std::move(bytes)), 0,
                      "the file's encoding is UTF-32");
    }
    Encoding encoding;
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        encoding.form = bytes[0] == '\xFE' ? Form::Utf16BigEndian : Form::Utf16LittleEndian;
        bytes = from_utf16(bytes, encoding.form == Form::Utf16BigEndian);
    }
    if (bytes.starts_with(byte_order_mark)) {
        encoding.has_utf8_mark = true;
        bytes.erase(0, byte_order_mark.size());
    }
    // Old Mac line ends, which yaml-cpp does not know.
    if (bytes.find('\n') == std::string::npos && contains(bytes, "\r")) {
        encoding.ends_lines_with_cr = true;
        std::replace(bytes.begin(), bytes.end(), '\r', '\n');
    }
    auto source = std::make_shared<Source>(std::move(name), std::move(bytes), encoding);
    const std::string_view text = source->text();
    if (const auto at = find_control(text); at != std::string_view::npos) {
        const bool is_wide =
            at < 2 && text.size() > 3 && text[at] == 0 && text[at + 2] == 0 && text[at + 1] != 0;
        return refuse(source, at,
                      is_wide ? "the file's encoding seems to be UTF-16 without a byte-order mark"
                              : fmt::format("the file holds binary data (byte 0x{:02X})", text[at]));
    }
    if (const auto at = find_invalid_utf8(text); at != std::string_view::npos) {
        return refuse(
            source, at,
            fmt::format("byte 0x{:02X} is not UTF-8: the file has another encoding, such as Windows-1252",
                        static_cast<unsigned char>(text[at])));
    }
    return {.source = std::move(source)};
}

std::string encode(std::string text, Encoding encoding) {
    if (encoding.ends_lines_with_cr) {
        std::ranges::replace(text, '\n', '\r');
    }
    if (encoding.has_utf8_mark) {
        text.insert(0, byte_order_mark);
    }
    if (encoding.form != Form::Utf8) {
        return to_utf16(text, encoding.form == Form::Utf16BigEndian);
    }
    return text;
}

}  // namespace gpuspec::document
