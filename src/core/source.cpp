#include "gpuspec/core/source.hpp"

#include "gpuspec/core/text.hpp"

namespace gpuspec {
namespace {

constexpr std::size_t block_size = 1024;
constexpr std::size_t excerpt_reach = 120;
constexpr auto npos = std::string_view::npos;

int count_line_ends(std::string_view text) {
    constexpr std::size_t run = 128;
    int count = 0;
    // A fixed length and a narrow sum let the compiler vectorise the inner loop.
    for (; text.size() >= run; text.remove_prefix(run)) {
        unsigned char in_run = 0;
        for (std::size_t i = 0; i < run; ++i) {
            in_run += static_cast<unsigned char>(text[i] == '\n');
        }
        count += in_run;
    }
    return count + static_cast<int>(std::ranges::count(text, '\n'));
}

/// Of the quoted or plain scalar with which `text` starts.
std::size_t scalar_length(std::string_view text) {
    if (text.starts_with('"') || text.starts_with('\'')) {
        return std::min(text.find(text[0], 1), text.size() - 1) + 1;
    }
    if (text.starts_with('{') || text.starts_with('[')) {
        return text.size();
    }
    const std::size_t end = std::min({text.find(": "), text.find(" #"), text.find_first_of(",]}")});
    text = text.substr(0, end);
    return text.find_last_not_of(": \t") + 1;
}

}  // namespace

int Position::end_column() const {
    const std::string_view rest = std::string_view(excerpt).substr(std::min(caret, excerpt.size()));
    return column + std::max(static_cast<int>(count_characters(rest.substr(0, scalar_length(rest)))), 1);
}

Source::Source(std::string name, std::string text, Encoding encoding)
    : name_(std::move(name)), text_(std::move(text)), encoding_(encoding) {
    checkpoints_.emplace_back();
    for (std::size_t at = 0; at + block_size <= text_.size(); at += block_size) {
        checkpoints_.push_back(advance(checkpoints_.back(), std::string_view(text_).substr(at, block_size)));
    }
}

Source::Source(const Source& outer, std::string text, std::vector<Shift> shifts)
    : name_(outer.name_), text_(std::move(text)), outer_(&outer), shifts_(std::move(shifts)) {}

Source::Cursor Source::advance(Cursor cursor, std::string_view text) {
    if (const std::size_t last = text.rfind('\n'); last != npos) {
        cursor = {.line = cursor.line + count_line_ends(text)};
        text.remove_prefix(last + 1);
    }
    cursor.column += static_cast<int>(count_characters(text));
    return cursor;
}

Source::Cursor Source::cursor_at(std::size_t at) const {
    return advance(checkpoints_[at / block_size], text().substr(at - at % block_size, at % block_size));
}

Offset Source::outer_offset(Offset offset) const {
    const auto next = std::ranges::upper_bound(shifts_, offset, {}, &Shift::inner);
    return next == shifts_.begin() ? offset : next[-1].outer + (offset - next[-1].inner);
}

Position Source::position(Offset offset) const {
    if (outer_ != nullptr) {
        return outer_->position(outer_offset(offset));
    }
    const std::string_view all = text_;
    const std::size_t at = std::min<std::size_t>(offset, all.size());
    const Cursor cursor = cursor_at(at);

    std::size_t begin = at;
    while (begin > 0 && all[begin - 1] != '\n' &&
           (at - begin < excerpt_reach || is_continuation(all[begin]))) {
        --begin;
    }
    std::size_t end = at;
    while (end < all.size() && all[end] != '\n' && all[end] != '\r' &&
           (end - at < excerpt_reach || is_continuation(all[end]))) {
        ++end;
    }
    Position place{name_, cursor.line, cursor.column, std::string(all.substr(begin, end - begin)),
                   at - begin};
    if (const auto next = std::ranges::upper_bound(sections_, offset, {}, &Section::begin);
        next != sections_.begin() && !next[-1].file.empty()) {
        place.file = next[-1].file;
        place.line += next[-1].first_line - cursor_at(next[-1].begin).line;
    }
    return place;
}

}  // namespace gpuspec
