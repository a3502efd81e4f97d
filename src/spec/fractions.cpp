#include "fractions.hpp"

#include <bit>
#include <numeric>

#include <fmt/core.h>

#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

const Rule invalid_fraction({
    .name = "invalid-fraction",
    .summary = "A named resource cannot be divided in that way",
    .explanation = "Each part must have whole GPUs, and lie between nothing and the whole host.",
    .source = "The format gpuspec/v1",
    .failing = "apiVersion: gpuspec/v1\n"
               "resources: {a: {gpu: 'L4:6', fractionals: powers-of-two-gpus}}\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "resources: {a: {gpu: 'L4:6', fractionals: {suffixes: {half: 1/2}}}}\n",
});

constexpr std::string_view by_gpus = "powers-of-two-gpus";
constexpr std::int64_t gib = 1024;

/// "1/3", "0.25" or "1", above 0 and at most 1.
std::optional<Fraction> parse_fraction(std::string_view text) {
    constexpr std::int64_t billion = 1'000'000'000;
    std::optional<std::int64_t> numerator;
    std::optional<std::int64_t> denominator = billion;
    if (const auto parts = split(text, '/'); parts.size() == 2) {
        numerator = parse_integer(trim(parts[0]));
        denominator = parse_integer(trim(parts[1]));
    } else if (const auto decimal = Quantity::parse(text);
               decimal && text.find_first_not_of("0123456789.") == std::string_view::npos) {
        numerator = (*decimal * billion).units();
    }
    if (!numerator || !denominator || *numerator < 1 || *numerator > *denominator || *denominator > billion) {
        return std::nullopt;
    }
    const std::int64_t divisor = std::gcd(*numerator, *denominator);
    return Fraction{static_cast<std::int32_t>(*numerator / divisor),
                    static_cast<std::int32_t>(*denominator / divisor)};
}

std::vector<Part> read_suffixes(Faults& faults, const Value& map, std::int64_t gpus) {
    std::vector<Part> parts;
    for (const Pair& pair : pairs_in(faults, map)) {
        const auto fraction = parse_fraction(pair.text);
        if (!fraction) {
            faults.add(invalid_fraction, pair.value,
                       fmt::format("{} is no fraction between 0 and 1", quote(pair.text)),
                       "write one above 0 and at most 1, as in 1/3 or 0.25");
        } else if (gpus * fraction->numerator % fraction->denominator != 0) {
            faults.add(
                invalid_fraction, pair.value,
                fmt::format("{} of {} splits a GPU", fraction->to_string(), count_of(gpus, "GPU")),
                fmt::format("use a multiple of 1/{}; a part of one GPU takes sharing or a partition", gpus));
        } else if (check_name(faults, pair.value, pair.key, label_value_fault)) {
            parts.push_back({pair.key, *fraction});
        }
    }
    return parts;
}

std::vector<Part> read_halves(Faults& faults, const Value& value, const Request& host, std::int64_t gpus) {
    const auto least = read_quantity(faults, value, value->text());
    if (gpus > 0 || !host.memory) {
        faults.add(invalid_fraction, value,
                   gpus > 0 ? "halveMemoryDownTo is for hosts without GPUs"
                            : "halveMemoryDownTo needs the host's memory",
                   gpus > 0 ? "use powers-of-two-gpus or suffixes" : "add memory to the declaration");
        return {};
    }
    if (!least) {
        return {};
    }
    if (*least > host.memory->limit) {
        faults.add(
            invalid_fraction, value,
            fmt::format("{} is more than the host's {}", least->to_string(), host.memory->limit.to_string()),
            "give a smaller size");
    }
    std::vector<Part> parts;
    for (std::int32_t divisor = 1; divisor < (1 << 30) && *least * divisor <= host.memory->limit;
         divisor *= 2) {
        const Quantity memory = host.memory->limit.scaled(1, divisor, Quantity::of(1));
        if (Quantity::of_mib(memory.mib() / gib * gib) != memory) {
            faults.add(invalid_fraction, value,
                       fmt::format("halving reaches {}, but the suffix must be a whole number of GiB",
                                   memory.to_string()),
                       "stop at a larger size, or name the parts with suffixes");
            break;
        }
        parts.push_back({std::to_string(memory.mib() / gib), {1, divisor}});
    }
    return parts;
}

}  // namespace

std::vector<Part> powers_of_two(std::int64_t count) {
    std::vector<Part> parts;
    if (!std::has_single_bit(static_cast<std::uint64_t>(count))) {
        return parts;
    }
    for (std::int64_t part = count; part > 0; part /= 2) {
        parts.push_back({std::to_string(part), {1, static_cast<std::int32_t>(count / part)}});
    }
    return parts;
}

std::vector<Part> read_parts(Faults& faults, const Request& host) {
    const Value value = faults.settings().find(Field::Fractionals);
    const std::int64_t gpus = mentions_accelerator(faults.settings()) || host.machine ? host.quantity : 0;
    if (!value) {
        return {};
    }
    if (value->text() == by_gpus) {
        std::vector<Part> parts = powers_of_two(gpus);
        if (parts.empty()) {
            faults.add(invalid_fraction, value,
                       fmt::format("{} cannot divide {} GPUs: that count is no power of two", by_gpus, gpus),
                       fmt::format("name the parts with suffixes, as in fractionals: {{suffixes: {{{}}}}}",
                                   gpus > 0 ? fmt::format("one: 1/{}", gpus) : "half: 1/2"));
        }
        return parts;
    }
    if (value->is_map()) {
        check_map(faults, value, {"halveMemoryDownTo", "suffixes"});
    }
    if (value->entries().size() != 1) {
        faults.add(
            invalid_fraction, value, value.shown() + " is not one way to divide a host",
            fmt::format("use {}, {{halveMemoryDownTo: SIZE}} or {{suffixes: {{NAME: FRACTION}}}}", by_gpus));
        return {};
    }
    if (const Value least = value["halveMemoryDownTo"]) {
        return read_halves(faults, least, host, gpus);
    }
    return value["suffixes"] ? read_suffixes(faults, value["suffixes"], gpus) : std::vector<Part>();
}

}  // namespace gpuspec::spec
