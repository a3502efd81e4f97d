#include "gpuspec/document/item_stream.hpp"

#include <utility>

#include "gpuspec/document/reader.hpp"

namespace gpuspec::document {

void ItemStream::follow(char c) {
    if (is_in_string_) {
        is_in_string_ = is_escaped_ || c != '"';
        is_escaped_ = !is_escaped_ && c == '\\';
    } else if (c == '"') {
        is_in_string_ = true;
    } else if (c == '{' || c == '[') {
        if (++depth_ == item_depth - 1) {
            is_in_items_ = frame_.ends_with("\"items\":");
        }
    } else if (c == '}' || c == ']') {
        --depth_;
    }
}

void ItemStream::feed(std::string_view bytes) {
    for (const char c : bytes) {
        follow(c);
        if (is_in_items_ && depth_ >= item_depth) {
            item_ += c;
        } else if (!item_.empty()) {
            frame_ += "{}";
            item_ += c;
            take_(std::exchange(item_, ""));
        } else if (is_in_string_ || !is_space(c)) {
            frame_ += c;
        }
    }
}

bool ItemStream::is_complete() const {
    const Node list = depth_ == 0 && frame_.ends_with('}') ? parse_embedded(frame_) : Node();
    return is_list_kind(list) && std::ranges::all_of(list["items"].items(), &Node::is_map);
}

}  // namespace gpuspec::document
