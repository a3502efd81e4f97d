#pragma once

#include <functional>

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// Cuts a JSON `List` into its items as its bytes arrive, so that no more than one item is held.
class ItemStream {
public:
    /// `take` gets the text of each item.
    explicit ItemStream(std::function<void(std::string)> take) : take_(std::move(take)) {}

    void feed(std::string_view bytes);
    /// Whether all that was fed is one whole list.
    [[nodiscard]] bool is_complete() const;

private:
    /// Of an item, within the list and its array.
    static constexpr int item_depth = 3;

    /// Keeps track of strings and brackets.
    void follow(char c);

    std::function<void(std::string)> take_;
    std::string frame_;  ///< The list, with `{}` for its items.
    std::string item_;
    int depth_ = 0;
    bool is_in_string_ = false;
    bool is_escaped_ = false;
    bool is_in_items_ = false;
};

}  // namespace gpuspec::document
