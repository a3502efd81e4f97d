// The input is tried as a MIG profile and as a resource key.
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/catalog/mig.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

void check_profile(std::string_view text) {
    const auto profile = catalog::ProfileName::parse(text);
    if (!profile) {
        return;
    }
    const std::string name = profile->to_string();
    for (const std::string& spelling : {name, catalog::profile_in_label(name)}) {
        const auto again = catalog::ProfileName::parse(spelling);
        require(again && again->to_string() == name, "a profile reads back from its name and its label");
    }
}

void check_key(std::string_view key) {
    const auto known = catalog::describe_key(key);
    const bool is_mentioned = catalog::mentions_accelerator(key);
    require(!known || is_mentioned, "a known key is about accelerators");
    for (const auto& suggestion :
         {catalog::intended_key(key), std::optional<std::string>(catalog::successor_of(key))}) {
        require(!suggestion || !known, "a known key is not corrected");
        require(!suggestion || catalog::describe_key(*suggestion) || catalog::is_undescribed_key(*suggestion),
                "a suggested key is a known one");
    }
}

}  // namespace

void try_input(std::string_view input) {
    check_profile(input);
    check_key(input);
}

}  // namespace gpuspec::fuzz
