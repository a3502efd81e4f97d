#pragma once

#include "random_change.hpp"

namespace gpuspec::document {

/// Writes YAML as many people would. Its comments are `# note-1.`, `# note-2.` and so on.
class RandomDocument {
public:
    explicit RandomDocument(RandomChange& random) : random_(random) {}

    int comments = 0;

    std::string write() {
        std::string text = random_.one_in(3) ? "---\n" : "";
        text += block_map(0, 3);
        if (random_.one_in(6)) {
            text.pop_back();
        }
        return random_.one_in(4) ? replace_all(text, "\n", "\r\n") : text;
    }

private:
    std::string comment() { return "# note-" + std::to_string(++comments) + "."; }
    std::string line_end() { return random_.one_in(5) ? "  " + comment() + "\n" : "\n"; }

    std::string lines_between(std::size_t column) {
        const std::string blank = random_.one_in(8) ? "\n" : "";
        return random_.one_in(6) ? blank + std::string(column, ' ') + comment() + "\n" : blank;
    }

    std::string key() {
        const std::string name = "k" + std::to_string(++keys_);
        return random_.one_in(8) ? '"' + name + '"' : name;
    }

    std::string word() {
        static constexpr std::array<std::string_view, 11> words{
            "plain",      "two words",     "7", "true",   "~", "'single'", "'it''s'",
            "\"double\"", "\"a\\tb # c\"", "é", "!!str 1"};
        if (!anchors_.empty() && random_.one_in(8)) {
            return "*" + anchors_[random_.below(anchors_.size())];
        }
        return std::string(words[random_.below(words.size())]);
    }

    std::string flow(std::size_t column, int depth) {
        const bool is_map = random_.one_in(2);
        const bool is_spread = random_.one_in(3);
        const std::string pad = random_.one_in(3) ? " " : "";
        std::string text = is_map ? "{" : "[";
        for (std::size_t count = random_.below(4); count > 0; --count) {
            text += is_spread ? line_end() + std::string(column + 2, ' ') : pad;
            text += is_map ? key() + ": " : "";
            text += depth > 0 && random_.one_in(3) ? flow(column + 2, depth - 1) : word();
            text += count > 1 || random_.one_in(5) ? "," : "";
        }
        return text + (is_spread ? line_end() + std::string(column + 1, ' ') : pad) + (is_map ? "}" : "]");
    }

    std::string long_string(std::size_t column) {
        const std::string indentation(column + 2, ' ');
        if (random_.one_in(4)) {
            return " folded\n" + indentation + "plain" + line_end();
        }
        const std::string header = std::array{" |", " |-", " >", " >-"}[random_.below(4)];
        return header + line_end() + indentation + "first\n\n" + indentation + "# no comment\n";
    }

    /// From after the colon or dash at `column`.
    std::string value(std::size_t column, int depth, bool is_item) {
        const std::size_t kind = random_.below(depth > 0 ? 12 : 6);
        const std::string anchor = kind >= 4 && random_.one_in(5) ? "a" + std::to_string(++keys_) : "";
        std::string text = anchor.empty() ? "" : " &" + anchor;
        const std::size_t inner = column + 2 + random_.below(3);
        if (kind < 3) {
            text += " " + word();
            text += line_end();
        } else if (kind == 3) {
            text += line_end();
        } else if (kind == 4) {
            text += long_string(anchor.empty() ? column : column + 2);
        } else if (kind < 7) {
            text += " " + flow(column, depth - 1);
            text += line_end();
        } else if (is_item && anchor.empty()) {
            const std::string lines =
                kind < 11 ? block_map(inner, depth - 1, true) : block_list(inner, depth - 1, true);
            text += lines.substr(column + 1);
        } else {
            text += line_end();
            text += kind < 10 ? block_map(inner, depth - 1)
                              : block_list(is_item || random_.one_in(2) ? inner : column, depth - 1);
        }
        if (!anchor.empty()) {
            anchors_.push_back(anchor);
            if (kind >= 7 && kind < 10) {
                maps_.push_back(anchor);
            }
        }
        return text;
    }

    std::string block_map(std::size_t column, int depth, bool follows_dash = false) {
        std::string text;
        for (std::size_t count = 1 + random_.below(4); count > 0; --count) {
            text += follows_dash && text.empty() ? "" : lines_between(column);
            text.append(column, ' ');
            if (!maps_.empty() && random_.one_in(8)) {
                text += "<<: *" + maps_[random_.below(maps_.size())] + line_end();
            } else {
                text += key() + ":";
                text += value(column, depth, false);
            }
        }
        return text;
    }

    std::string block_list(std::size_t column, int depth, bool follows_dash = false) {
        std::string text;
        for (std::size_t count = 1 + random_.below(3); count > 0; --count) {
            text += follows_dash && text.empty() ? "" : lines_between(column);
            text += std::string(column, ' ') + "-" + value(column, depth, true);
        }
        return text;
    }

    RandomChange& random_;
    int keys_ = 0;
    Strings anchors_;
    Strings maps_;
};

}  // namespace gpuspec::document
