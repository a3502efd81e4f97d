#pragma once

#include "gpuspec/document/node.hpp"

namespace gpuspec::document {

/// The fields to keep of a value. What it does not name is left out, and it applies to each item of a list.
///
///     name                        The field, whole.
///     spec{a b}                   Those fields within it.
///     image?                      Only that it is there, and whether it is empty.
///     example.com/*               Every key that starts so. The first rule that matches counts.
///     conditions[type=Ready]{a}   Of a list, the items with that value. `[a|b]` are those with either field.
class Mask {
public:
    explicit Mask(std::string_view text);

    [[nodiscard]] Node apply(const Node& value) const;

private:
    enum class Extent { Whole, Part, Presence };

    Mask() = default;
    void read_fields(std::string_view& rest);
    [[nodiscard]] bool matches(std::string_view key) const;
    [[nodiscard]] bool admits(const Node& item) const;

    std::string key_;
    Extent extent_ = Extent::Part;
    Strings conditions_;
    std::vector<Mask> fields_;
};

}  // namespace gpuspec::document
