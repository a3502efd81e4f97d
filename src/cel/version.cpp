#include <tuple>

#include "gpuspec/cel/expression.hpp"

namespace gpuspec::cel {

std::optional<Version> Version::parse(std::string_view text) {
    text = text.substr(0, text.find('+'));
    const auto dash = text.find('-');
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : split(text.substr(0, dash), '.')) {
        const auto number = parse_integer(part);
        if (!number || (part.size() > 1 && part[0] == '0')) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    if (numbers.size() != 3 || text.ends_with('-')) {
        return std::nullopt;
    }
    return Version{numbers[0], numbers[1], numbers[2],
                   std::string(dash == std::string_view::npos ? "" : text.substr(dash + 1))};
}

std::strong_ordering Version::operator<=>(const Version& other) const {
    // A release follows its prereleases; among those, numbers come before words.
    const auto rank = [](const Version& version) {
        std::vector<std::tuple<bool, std::int64_t, std::string_view>> parts;
        for (const std::string_view part : split(version.prerelease, '.')) {
            parts.emplace_back(!parse_integer(part), parse_integer(part).value_or(0), part);
        }
        return std::tuple(version.major, version.minor, version.patch, parts.empty(), parts);
    };
    return rank(*this) <=> rank(other);
}

}  // namespace gpuspec::cel
