#pragma once

#include "gpuspec/kube/pod.hpp"

// How many GPUs a container's command will use, where the manifest shows that for certain.
namespace gpuspec::launch {

using document::Node;

/// Where a number comes from.
struct Place {
    const Node* node = nullptr;  ///< A part of the object.
    std::string spelling;        ///< What to look for, if that is a script.
};

/// Whose GPUs a launcher can use.
enum class Reach {
    Container,
    Group,  ///< Those of all the pods that work with its own.
};

struct Launch {
    std::string_view program;
    std::optional<std::int64_t> gpus;  ///< Within its reach. Nothing if it takes all that it sees.
    Reach reach = Reach::Container;
    std::string arithmetic;  ///< "--tp 4 x --pp 2"
    std::string setting;     ///< The flag or variable to change.
    Place place;
    std::int64_t pods = 1;  ///< That it waits for.
    std::string pods_setting;
    /// The variable that gives another number of pods than `pods_setting`, and loses to it. Else empty.
    std::string overridden;
    std::optional<std::int64_t> visible;  ///< The GPUs that a variable leaves to it, if one does.
    bool shares_memory = true;            ///< Its processes talk through /dev/shm.
    bool may_use_more = false;            ///< Something out of sight may put more of the GPUs to work.
};

/// `container` is of `pod`, which is a view of `object`. The result points into the object.
std::vector<Launch> find_launches(const Node& object, const kube::PodView& pod,
                                  const kube::Container& container);

}  // namespace gpuspec::launch
