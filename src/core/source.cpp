#include "gpuspec/core/source.hpp"

#include "gpuspec/core/text.hpp"

namespace gpuspec {
namespace {

constexpr std::size_t block_size = 4096;
constexpr std::size_t excerpt_reach = 120;

}  // namespace

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
    checkpoints_.emplace_back();
    for (std::size_t at = 0; at + block_size <= text_.size(); at += block_size) {
        checkpoints_.push_back(advance(checkpoints_.back(), std::string_view(text_).substr(at, block_size)));
    }
}

Source::Cursor Source::advance(Cursor cursor, std::string_view text) {
    for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n')) {
        cursor = {.line = cursor.line + 1};
        text.remove_prefix(at + 1);
    }
    cursor.column += static_cast<int>(count_characters(text));
    return cursor;
}

Position Source::position(Offset offset) const {
    const std::string_view all = text_;
    const std::size_t at = std::min<std::size_t>(offset, all.size());
    const Cursor cursor =
        advance(checkpoints_[at / block_size], all.substr(at - at % block_size, at % block_size));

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
    return {name_, cursor.line, cursor.column, std::string(all.substr(begin, end - begin)), at - begin};
}

}  // namespace gpuspec
