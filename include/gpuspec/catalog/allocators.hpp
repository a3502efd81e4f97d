#pragma once

#include <array>

#include "gpuspec/core/choice.hpp"

// The list of allocators. `platform::describe()` has all that is known of each.
namespace gpuspec::catalog {

enum class Allocator { DevicePlugin, Dra, Hami, Kai };

/// How an allocator keeps track of what pods hold.
enum class Accounting {
    Keys,    ///< Nodes advertise counts, and their own settings decide how a GPU is cut and shared.
    Claims,  ///< Drivers publish devices, and pods claim them by their class.
    Cards,   ///< Each pod chooses its share of a whole card.
};

struct AllocatorRow {
    std::string_view name;
    Accounting accounting;
    bool pod_chooses_share = false;  ///< Of a whole GPU, whatever the node's settings.
};

inline constexpr std::array allocator_rows{
    AllocatorRow{"device-plugin", Accounting::Keys},
    AllocatorRow{"dra", Accounting::Claims},
    AllocatorRow{"hami", Accounting::Cards, true},
    AllocatorRow{"kai", Accounting::Keys, true},
};

inline constexpr auto allocators = choices_of<Allocator>(allocator_rows, &AllocatorRow::name);

constexpr Accounting accounting_of(Allocator allocator) {
    return allocator_rows[static_cast<std::size_t>(allocator)].accounting;
}

constexpr bool pod_chooses_share(Allocator allocator) {
    return allocator_rows[static_cast<std::size_t>(allocator)].pod_chooses_share;
}

/// The first that keeps its accounts in that way.
constexpr Allocator allocator_with(Accounting accounting) {
    return static_cast<Allocator>(std::ranges::find(allocator_rows, accounting, &AllocatorRow::accounting) -
                                  allocator_rows.begin());
}

}  // namespace gpuspec::catalog
