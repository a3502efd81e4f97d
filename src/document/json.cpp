// Reading and writing JSON: the one file that includes nlohmann_json.
#include <nlohmann/json.hpp>

#include "gpuspec/document/writer.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {
namespace {

using Json = nlohmann::ordered_json;

/// The SAX interface gives no positions, so a cursor follows the tokens as they are reported.
class Handler : public nlohmann::json_sax<Json> {
public:
    Handler(std::string_view text, Offset base, Trace* trace) : text_(text), base_(base), builder_(trace) {}

    Parsed finish() { return builder_.finish(); }

    bool null() override { return on_word(Kind::Null); }
    bool boolean(bool /*value*/) override { return on_word(Kind::Bool); }
    bool number_integer(number_integer_t /*value*/) override { return on_word(Kind::Number); }
    bool number_unsigned(number_unsigned_t /*value*/) override { return on_word(Kind::Number); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override {
        return on_word(Kind::Number);
    }
    bool binary(binary_t& /*value*/) override { return false; }
    bool key(string_t& text) override { return string(text); }
    bool start_object(std::size_t /*size*/) override { return on_open(Kind::Map); }
    bool start_array(std::size_t /*size*/) override { return on_open(Kind::List); }
    bool end_object() override { return on_close(); }
    bool end_array() override { return on_close(); }

    bool string(string_t& text) override {
        builder_.scalar(Node(Kind::String, text, next_token()));
        cursor_ = skip_json_string(text_, cursor_);
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const Json::exception& error) override {
        if (position > text_.size()) {
            throw Refusal{base_ + static_cast<Offset>(text_.size()), "the JSON stops short",
                          "check whether the file was cut off, or a quote or bracket was left open"};
        }
        std::string_view detail = error.what();
        const auto dash = detail.find(" - ");
        detail.remove_prefix(dash != std::string_view::npos ? dash + 3 : detail.find("] ") + 2);
        detail = detail.substr(0, std::min(detail.find("; last read"), detail.find(" parsing '")));
        throw Refusal{next_token(), "not valid JSON: " + std::string(detail),
                      "check the commas, quotes and brackets here"};
    }

private:
    Offset next_token() {
        while (cursor_ < text_.size() &&
               (is_space(text_[cursor_]) || text_[cursor_] == ',' || text_[cursor_] == ':')) {
            ++cursor_;
        }
        return base_ + static_cast<Offset>(cursor_);
    }

    bool on_word(Kind kind) {
        const Offset offset = next_token();
        const std::string_view word =
            text_.substr(cursor_, text_.find_first_of(" \t\r\n,]}", cursor_) - cursor_);
        builder_.scalar(Node(kind, std::string(kind == Kind::Null ? "" : word), offset));
        cursor_ += word.size();
        return true;
    }

    bool on_open(Kind kind) {
        builder_.open(kind, next_token());
        ++cursor_;
        return true;
    }

    bool on_close() {
        next_token();
        ++cursor_;
        builder_.close();
        return true;
    }

    std::string_view text_;
    Offset base_;
    std::size_t cursor_ = 0;
    TreeBuilder builder_;
};

Json to_json_value(const Node& node) {
    if (node.is_map()) {
        Json object = Json::object();
        for (const Entry& entry : node.entries()) {
            // Keys are unique already, and the object's own insertion would search them all.
            object.get_ref<Json::object_t&>().emplace_back(Node(entry.key_kind, entry.key, 0).value(),
                                                           to_json_value(entry.value));
        }
        return object;
    }
    if (node.is_list()) {
        Json array = Json::array();
        for (const Node& item : node.items()) {
            array.push_back(to_json_value(item));
        }
        return array;
    }
    if (node.is_string()) {
        return node.text();
    }
    Json literal = Json::parse(node.is_set() ? node.value() : "null", nullptr, false);
    return literal.is_discarded() ? Json(node.text()) : literal;
}

}  // namespace

Parsed parse_json(std::string_view text, Offset base, Trace* trace) {
    Handler handler(text, base, trace);
    Json::sax_parse(text.begin(), text.end(), &handler);
    return handler.finish();
}

std::string to_json(const Node& node, JsonLayout layout) {
    const bool indented = layout == JsonLayout::Indented;
    const std::string text =
        to_json_value(node).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace);
    // nlohmann_json leaves DEL and the C1 controls, which terminals obey, as they are.
    std::string out;
    out.reserve(text.size() + 1);
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool is_c1 = text[at] == '\xC2' && static_cast<unsigned char>(text[at + 1]) < 0xA0;
        if (is_c1 || text[at] == '\x7F') {
            const auto code = static_cast<unsigned char>(text[is_c1 ? ++at : at]);
            constexpr std::string_view hex = "0123456789abcdef";
            out.append("\\u00").append(1, hex[code >> 4U]).append(1, hex[code & 0xFU]);
        } else {
            out += text[at];
        }
    }
    return indented ? out + '\n' : out;
}

}  // namespace gpuspec::document
