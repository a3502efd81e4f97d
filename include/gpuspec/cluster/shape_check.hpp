#pragma once

#include <fmt/core.h>

#include "gpuspec/cluster/snapshot.hpp"

namespace gpuspec::cluster {

using document::Kind;

/// The first value that is not what kubectl, or a cloud's own tool, would have written.
class ShapeCheck {
public:
    void expect(const Node& node, Kind kind) {
        if (node.is_set() && node.kind() != kind) {
            fail(node,
                 fmt::format("this is {}, where {} has {}", describe(node.kind()), author, describe(kind)));
        }
    }
    void expect_quantities(const Node& map) {
        expect(map, Kind::Map);
        for (const document::Entry& entry : map.entries()) {
            if (const Node& value = entry.value.is_map() ? entry.value["value"] : entry.value;
                !value.is_set() || !value.quantity()) {
                fail(entry.value, fmt::format("the amount of {} is no quantity", quote(entry.key)));
            }
        }
    }
    /// Of a list of maps.
    const std::vector<Node>& items(const Node& list) {
        expect(list, Kind::List);
        for (const Node& item : list.items()) {
            expect(item, Kind::Map);
        }
        return list.items();
    }

    void expect_operator(const Node& expression) {
        expect(expression["values"], Kind::List);
        if (!kube::operators.find(expression["operator"].text())) {
            fail(expression, quote(expression["operator"].text()) + " is no operator of a selector");
        }
    }

    /// The clouds write 64-bit numbers as strings. Nothing for an absent one.
    std::optional<std::int64_t> count(const Node& number) {
        const auto value = number.is_scalar() ? parse_integer(number.value()) : std::nullopt;
        if (number.is_set() && !(value >= 0 && value <= INT32_MAX)) {
            fail(number, "this is no count");
            return std::nullopt;
        }
        return value;
    }

    void require(const Node& owner, std::string_view field, const Node& at) {
        if (!owner.has(field)) {
            fail(at, fmt::format("this object has no {}", field));
        }
    }
    void fail(const Node& node, std::string message) {
        if (!fault) {
            fault = {node.offset(), std::move(message)};
        }
    }

    std::string_view author = "Kubernetes";
    std::optional<ShapeFault> fault;
};

}  // namespace gpuspec::cluster
