#include <istream>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/binary.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "gpuspec/document/scalar.hpp"
#include "scalar_repairs.hpp"
#include "tree_builder.hpp"

namespace gpuspec::document {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";
constexpr auto npos = std::string_view::npos;

/// Like kubectl, it ends the last line if the text does not. A block string there takes that newline.
class ViewBuffer : public std::streambuf {
public:
    explicit ViewBuffer(std::string_view text) : lacks_newline_(!text.ends_with('\n')) { show(text); }

private:
    void show(std::string_view text) {
        char* begin = const_cast<char*>(text.data());  // The stream only reads.
        setg(begin, begin, begin + text.size());
    }

    int_type underflow() override {
        if (!std::exchange(lacks_newline_, false)) {
            return traits_type::eof();
        }
        show("\n");
        return '\n';
    }

    bool lacks_newline_;
};

bool starts_with_curly_quote(std::string_view text) {
    return text.starts_with("“") || text.starts_with("”") || text.starts_with("‘") || text.starts_with("’");
}

std::string_view lookalike_in(std::string_view plain) {
    if (plain.starts_with(no_break_space) || plain.ends_with(no_break_space) ||
        contains(plain, ":\xC2\xA0") || plain.starts_with("-\xC2\xA0")) {
        return "a non-breaking space";
    }
    return starts_with_curly_quote(plain) ? "a curly quote" : "";
}

/// Checked first, because yaml-cpp 0.7 reads far outside its table for a byte above 127.
std::string decode_binary(const std::string& base64, Offset at) {
    const auto is_allowed = [](char c) {
        return is_alnum(c) || is_space(c) || c == '+' || c == '/' || c == '=';
    };
    if (!std::all_of(base64.begin(), base64.end(), is_allowed)) {
        throw Refusal{at, "this !!binary value is not base64", "encode it as base64, or remove the tag"};
    }
    const auto bytes = YAML::DecodeBase64(base64);
    return repair_escapes(std::string(bytes.begin(), bytes.end()));
}

/// Feeds the builder, and refuses what yaml-cpp accepts but kubectl does not.
class Handler : public YAML::EventHandler {
public:
    Handler(std::string_view text, Offset base, Trace* trace = nullptr)
        : text_(text), base_(base), has_tabs_(contains(text, "\t")), builder_(trace) {}

    Parsed read() {
        const std::optional<std::string> hidden = hide_word_colons(text_);
        has_hidden_colons_ = hidden.has_value();
        ViewBuffer buffer(hidden ? *hidden : text_);
        std::istream stream(&buffer);
        try {
            YAML::Parser parser(stream);
            // Never a loop: after a stray comma yaml-cpp finds another document for ever.
            if (parser.HandleNextDocument(*this)) {
                parser.HandleNextDocument(*this);
            }
        } catch (const YAML::Exception& error) {
            refuse_runaway_quote();
            throw Refusal{offset(error.mark), "not valid YAML: " + error.msg,
                          "check the indentation, quotes and brackets here and on the line above"};
        }
        if (last_quote_ != npos && skip_quoted(text_, last_quote_) == npos) {
            refuse_quote(last_quote_);
        }
        Parsed parsed = builder_.finish();
        parsed.lookalikes = std::move(lookalikes_);
        parsed.stray_word = stray_word_;
        return parsed;
    }

    void OnDocumentStart(const YAML::Mark& mark) override {
        if (started_) {
            refuse_stray_comma(mark);
            throw Refusal{offset(mark), "text follows the end of the document",
                          "indent it, or start a new document with '---'"};
        }
        started_ = true;
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        if (builder_.expects_key() || (!in_flow_map_.empty() && !in_flow_map_.back())) {
            refuse_stray_comma(mark);
        }
        // yaml-cpp takes a word on the last line for a key, and puts the missing value at the same place.
        if (in_flow_map_.empty() && index(mark) == last_key_) {
            stray_word_ = offset(mark);
        }
        builder_.scalar(Node(Kind::Null, "", offset(mark)), anchor);
    }

    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        builder_.alias(anchor, offset(mark));
    }

    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& value) override {
        has_hidden_colons_ ? on_scalar(mark, tag, anchor, restore_colons(value))
                           : on_scalar(mark, tag, anchor, value);
    }

    void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value style) override {
        open(Kind::List, mark, anchor, style);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value style) override {
        open(Kind::Map, mark, anchor, style);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    [[nodiscard]] std::size_t index(const YAML::Mark& mark) const {
        return std::min(static_cast<std::size_t>(std::max(mark.pos, 0)), text_.size());
    }
    [[nodiscard]] Offset offset(const YAML::Mark& mark) const {
        return base_ + static_cast<Offset>(index(mark));
    }

    void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
        // yaml-cpp takes brackets that never close for a key, so their depth and size would go unseen.
        if (builder_.expects_key()) {
            refuse_open_brackets(index(mark));
        }
        Node& node = builder_.open(kind, offset(mark), anchor);
        if (style == YAML::EmitterStyle::Flow || !in_flow_map_.empty()) {
            node.set_flow();
            in_flow_map_.push_back(kind == Kind::Map);
        }
    }

    void close() {
        builder_.close();
        if (!in_flow_map_.empty()) {
            in_flow_map_.pop_back();
        }
    }

    void on_scalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                   const std::string& value) {
        if (builder_.expects_key()) {
            refuse_tab(mark);
            last_key_ = index(mark);
        }
        if (tag.size() == 1 && tag[0] == '?') {
            on_plain(offset(mark), anchor, value);
            return;
        }
        const std::size_t start = skip_properties(index(mark));
        if (text_.substr(start).starts_with('"') || text_.substr(start).starts_with('\'')) {
            last_quote_ = start;
        }
        const std::string_view type =
            tag.starts_with("tag:yaml.org,2002:") ? std::string_view(tag).substr(tag.rfind(':') + 1) : "";
        if (type == "int" || type == "float" || type == "bool" || type == "null") {
            on_plain(offset(mark), anchor, repair_escapes(value));
        } else if (type == "binary") {
            builder_.scalar(Node(Kind::String, decode_binary(value, offset(mark)), offset(mark)), anchor);
        } else {
            builder_.scalar(Node(Kind::String, read_string(start, value), offset(mark)), anchor);
        }
    }

    /// `value` is what yaml-cpp has made of the scalar at `start`.
    [[nodiscard]] std::string read_string(std::size_t start, const std::string& value) const {
        const std::string_view rest = text_.substr(start);
        if (rest.starts_with('>') && contains(rest.substr(0, rest.find_first_of(" \t\r\n")), "+")) {
            return restore_kept_lines(value, rest);
        }
        const bool may_have_lost_lines = last_quote_ == start && (value.empty() || is_space(value.back()));
        const std::size_t end = may_have_lost_lines ? skip_quoted(rest, 0) : npos;
        if (const auto guarded = end != npos ? guard_quoted_end(rest.substr(0, end)) : std::nullopt) {
            const std::string longer =
                Handler(*guarded, base_ + static_cast<Offset>(start)).read().root.text();
            return longer.substr(0, longer.size() - 1);
        }
        return repair_escapes(value);
    }

    void on_plain(Offset at, YAML::anchor_t anchor, const std::string& value) {
        if (builder_.expects_key() && value == "<<") {
            builder_.merge_key(at);
            return;
        }
        if (const std::string_view cause = lookalike_in(value); !cause.empty()) {
            if (builder_.expects_key()) {
                throw Refusal{at, fmt::format("this key has {}, which YAML takes for a letter", cause),
                              "retype it with plain spaces and straight quotes"};
            }
            lookalikes_.push_back({at, cause});
        }
        const Kind kind = plain_scalar_kind(value);
        builder_.scalar(Node(kind, kind == Kind::Null ? "" : value, at), anchor);
    }

    void refuse_tab(const YAML::Mark& mark) const {
        if (!has_tabs_ || !in_flow_map_.empty()) {
            return;
        }
        for (std::size_t at = index(mark); at > 0 && (text_[at - 1] == ' ' || text_[at - 1] == '\t'); --at) {
            if (text_[at - 1] == '\t') {
                throw Refusal{base_ + static_cast<Offset>(at - 1), "this line is indented with a tab",
                              "indent YAML with spaces"};
            }
        }
    }

    void refuse_open_brackets(std::size_t begin) const {
        char last = ',';
        for (std::size_t at = begin, depth = 0, commas = 0; at < text_.size(); ++at) {
            if ((text_[at] == '"' || text_[at] == '\'') && contains("[{,:", {&last, 1})) {
                at = std::min(skip_quoted(text_, at), text_.size()) - 1;
            }
            last = is_space(text_[at]) ? last : text_[at];
            if (text_[at] == ',' && ++commas >= most_values) {
                refuse_values(base_ + static_cast<Offset>(at));
            }
            if ((text_[at] == '[' || text_[at] == '{') && ++depth > deepest_nesting) {
                refuse_depth(base_ + static_cast<Offset>(at));
            }
            if ((text_[at] == ']' || text_[at] == '}') && depth-- <= 1) {
                return;
            }
        }
        if (text_.substr(begin).starts_with('[') || text_.substr(begin).starts_with('{')) {
            throw Refusal{base_ + static_cast<Offset>(begin), "this bracket is never closed",
                          "add the closing bracket, or put quotes around text that starts with one"};
        }
    }

    void refuse_stray_comma(const YAML::Mark& mark) const {
        if (text_.substr(index(mark)).starts_with(',')) {
            throw Refusal{offset(mark), "stray comma", "remove it"};
        }
    }

    /// Past an anchor and a tag.
    [[nodiscard]] std::size_t skip_properties(std::size_t at) const {
        while (at < text_.size() && (text_[at] == '&' || text_[at] == '!')) {
            at = text_.find_first_not_of(" \t\r\n", text_.find_first_of(" \t\r\n", at));
        }
        return std::min(at, text_.size());
    }

    [[noreturn]] void refuse_quote(std::size_t opening) const {
        throw Refusal{base_ + static_cast<Offset>(opening), "this quote is never closed",
                      "add the closing quote"};
    }

    /// An unclosed quote runs on to the next quote, and the parser fails only there.
    void refuse_runaway_quote() const {
        if (last_quote_ == npos) {
            return;
        }
        const std::size_t end = skip_quoted(text_, last_quote_);
        if (end == npos ||
            (text_.find('\n', last_quote_) < end && end < text_.size() && is_alnum(text_[end]))) {
            refuse_quote(last_quote_);
        }
    }

    std::string_view text_;
    Offset base_;
    bool has_tabs_;
    bool has_hidden_colons_ = false;
    bool started_ = false;
    std::size_t last_quote_ = npos;
    std::size_t last_key_ = npos;
    std::vector<bool> in_flow_map_;  ///< For each open flow collection, whether it is a map.
    std::vector<Lookalike> lookalikes_;
    std::optional<Offset> stray_word_;
    TreeBuilder builder_;
};

/// yaml-cpp may scan a whole flow collection before its first event, so millions of brackets or commas would
/// fill the memory before the builder saw them. Parsing prefixes of doubling length finds that early.
void probe_limits(std::string_view text, Offset base) {
    std::size_t brackets_to_probe = 50'000;
    std::size_t commas_to_probe = most_values + 1;
    std::size_t brackets = 0;
    std::size_t commas = 0;
    // A text has no more brackets than bytes, so a short one is not read at all.
    for (std::size_t at = 0; text.size() > brackets_to_probe && at < text.size(); ++at) {
        if ((text[at] == '[' || text[at] == '{') && ++brackets >= brackets_to_probe) {
            brackets_to_probe *= 2;
        } else if (text[at] == ',' && ++commas >= commas_to_probe) {
            commas_to_probe *= 2;
        } else {
            continue;
        }
        try {
            Handler(text.substr(0, at), base).read();
        } catch (const Refusal& refusal) {
            // Any other fault may come from the cut.
            if (refusal.rule == &input_limit_exceeded) {
                throw;
            }
        }
    }
}

}  // namespace

Parsed parse_yaml(std::string_view text, Offset base, Trace* trace) {
    probe_limits(text, base);
    return Handler(text, base, trace).read();
}

}  // namespace gpuspec::document
