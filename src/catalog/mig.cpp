#include "gpuspec/catalog/mig.hpp"

#include <fmt/core.h>

namespace gpuspec::catalog {
namespace {

/// Takes "<number><unit>" off the front.
std::optional<int> take_count(std::string_view& text, std::string_view unit) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const auto count = parse_integer(text.substr(0, digits));
    if (!count || digits > 4 || !text.substr(digits).starts_with(unit)) {
        return std::nullopt;
    }
    text.remove_prefix(digits + unit.size());
    return static_cast<int>(*count);
}

bool place_from(std::vector<Placement>& placements, std::size_t next, unsigned taken) {
    if (next == placements.size()) {
        return true;
    }
    Placement& placement = placements[next];
    for (const int start : placement.profile->starts) {
        const unsigned slices = ((1U << static_cast<unsigned>(placement.profile->size)) - 1)
                                << static_cast<unsigned>(start);
        placement.start = start;
        if ((taken & slices) == 0 && place_from(placements, next + 1, taken | slices)) {
            return true;
        }
    }
    return false;
}

}  // namespace

const MigProfile* MigTable::find(std::string_view name) const {
    const auto found =
        std::find_if(profiles.begin(), profiles.end(), [&](const MigProfile& p) { return p.name == name; });
    return found == profiles.end() ? nullptr : &*found;
}

Strings MigTable::names() const {
    Strings all;
    for (const MigProfile& profile : profiles) {
        all.push_back(profile.name);
    }
    return all;
}

std::optional<ProfileName> ProfileName::parse(std::string_view text) {
    const std::string lower = to_lower(text);
    text = lower;
    const auto compute_instance = take_count(text, "c.");
    const auto slices = take_count(text, "g.");
    const auto gigabytes = take_count(text, "gb");
    if (!slices || !gigabytes) {
        return std::nullopt;
    }
    std::string suffix(text);
    if (!suffix.empty()) {
        const auto is_attribute = [](std::string_view word) {
            return word == "me" || word == "me.all" || word == "gfx";
        };
        if (!contains("+-.", text.substr(0, 1)) || text.size() < 2 ||
            !std::ranges::all_of(split(text.substr(1), ','), is_attribute)) {
            return std::nullopt;
        }
        if (suffix[0] == '.') {
            suffix[0] = '+';
        }
    }
    return ProfileName{compute_instance.value_or(*slices), *slices, *gigabytes, std::move(suffix)};
}

std::string ProfileName::to_string() const {
    return fmt::format("{}{}g.{}gb{}",
                       compute_instance == slices ? "" : fmt::format("{}c.", compute_instance), slices,
                       gigabytes, suffix);
}

std::string profile_in_label(std::string_view profile) {
    return replace_all(profile, "+", ".");
}

std::optional<std::vector<Placement>> place(const MigTable& table, const Layout& layout) {
    std::vector<Placement> placements;
    int size = 0;
    for (const ProfileCount& part : layout) {
        const MigProfile* profile = table.find(part.profile);
        if (profile == nullptr || part.count < 0 || part.count > profile->most) {
            return std::nullopt;
        }
        placements.insert(placements.end(), static_cast<std::size_t>(part.count), {profile});
        size += part.count * profile->size;
    }
    std::stable_sort(placements.begin(), placements.end(),
                     [](Placement a, Placement b) { return a.profile->size > b.profile->size; });
    if (size > table.memory_slices || !place_from(placements, 0, 0)) {
        return std::nullopt;
    }
    std::sort(placements.begin(), placements.end(),
              [](Placement a, Placement b) { return a.start < b.start; });
    return placements;
}

std::string explain_misfit(const MigTable& table, const Layout& layout) {
    std::int64_t compute = 0;
    std::int64_t size = 0;
    std::string excess;
    for (const ProfileCount& part : layout) {
        const MigProfile& profile = *table.find(part.profile);
        compute += std::int64_t{part.count} * profile.compute;
        size += std::int64_t{part.count} * profile.size;
        if (part.count > profile.most) {
            excess = fmt::format(", and holds at most {} of {}", profile.most, profile.name);
        }
    }
    return fmt::format("needs {} compute slices and {} memory slices; the card has {} and {}{}", compute,
                       size, table.compute_slices, table.memory_slices, excess);
}

}  // namespace gpuspec::catalog
