// A fraction of a declaration.
#include <fmt/core.h>

#include "gpuspec/spec/named.hpp"

namespace gpuspec::spec {
namespace {

/// Down to a whole millicore, or to a whole MiB or MB unless that would leave little.
Quantity scale(Quantity amount, Fraction fraction, Field field) {
    const auto in_steps_of = [&](Quantity step) {
        return amount.scaled(fraction.numerator, fraction.denominator, step);
    };
    if (field == Field::Cpu) {
        return in_steps_of(Quantity::of_milli(1));
    }
    const Quantity step =
        amount.notation() == Quantity::Notation::Binary ? Quantity::of_mib(1) : Quantity::of(1'000'000);
    return in_steps_of(step) >= step * 16 ? in_steps_of(step) : in_steps_of(Quantity::of(1));
}

/// Replaces a value's text and keeps its position.
void rewrite(Node& value, std::string text) {
    value = Node(document::Kind::String, std::move(text), value.offset());
}

}  // namespace

NamedResource instantiate(const Declaration& declaration, const ResourceTag& tag,
                          const catalog::Catalog& catalog) {
    NamedResource resource{tag, declaration.whole,
                           declaration.machine != nullptr ? explain_sizing(*declaration.machine) : Strings()};
    const Fraction fraction = tag.fraction;
    if (fraction.denominator == 1) {
        return resource;
    }
    Node& values = resource.layer.values;
    Strings steps;
    const auto part_of = [&](std::string_view name, std::int64_t count) {
        const std::int64_t part = count * fraction.numerator / fraction.denominator;
        steps.push_back(fmt::format("{} {} -> {}", name, count, part));
        return std::to_string(part);
    };

    Settings settings;
    settings.add(declaration.whole);
    Diagnostics reported_already;
    Faults faults(settings, reported_already);
    if (const Request host = read_request(faults, catalog); mentions_accelerator(settings) || host.machine) {
        if (const std::string gpu = values["gpu"].text(); contains(gpu, ":")) {
            rewrite(values.edit("gpu"), gpu.substr(0, gpu.rfind(':')));
        }
        rewrite(values.edit("quantity"), part_of("quantity", host.quantity));
    }
    for (const Field field : {Field::Cpu, Field::Memory, Field::Disk, Field::Shm}) {
        const std::string text = values[info(field).key].text();
        Strings parts;
        for (const std::string_view part : split(text, ':')) {
            const auto amount = Quantity::parse(part);
            parts.push_back(amount ? scale(*amount, fraction, field).to_string() : std::string(part));
        }
        if (!parts.empty()) {
            steps.push_back(fmt::format("{} {} -> {}", info(field).key, text, join(parts, ":")));
            rewrite(values.edit(info(field).key), join(parts, ":"));
        }
    }
    if (values.has("devices")) {
        for (document::Entry& device : values.edit("devices").entries()) {
            rewrite(device.value, part_of(device.key, parse_integer(trim(device.value.text())).value_or(0)));
        }
    }
    resource.arithmetic.push_back(
        fmt::format("{} of {}, rounded down: {}", fraction.to_string(), declaration.base, join(steps, ", ")));
    return resource;
}

}  // namespace gpuspec::spec
