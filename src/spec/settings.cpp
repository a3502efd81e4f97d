#include "gpuspec/spec/settings.hpp"

#include <fmt/core.h>

namespace gpuspec::spec {

std::string Value::name() const {
    if (layer != nullptr && !layer->variable.empty()) {
        return layer->variable;
    }
    const FieldInfo& row = info(field);
    return std::string((layer != nullptr && layer->source) || row.flag.empty() ? row.key : row.flag);
}

std::string Value::shown() const {
    return node->is_scalar() ? fmt::format("{} {}", name(), quote(node->text())) : name();
}

Position Value::position() const {
    return layer != nullptr && layer->source ? layer->source->position(node->offset()) : Position();
}

void Settings::add(Layer layer) {
    const auto weaker = std::find_if(layers_.begin(), layers_.end(),
                                     [&](const auto& other) { return other->rank >= layer.rank; });
    layers_.insert(weaker, std::make_shared<const Layer>(std::move(layer)));
}

Value Settings::find(Field field) const {
    for (const auto& layer : layers_) {
        if (const Node& node = layer->values[info(field).key]; node.is_set()) {
            return {field, &node, layer.get()};
        }
    }
    return {field};
}

std::string Settings::text(Field field) const {
    const Value value = find(field);
    return value ? value->text() : "";
}

bool Settings::is_on(Field field) const {
    const Value value = find(field);
    return value && value->is_true();
}

std::vector<Value> Settings::find_all(Field field) const {
    std::vector<Value> found;
    for (const auto& layer : layers_) {
        if (const Node& node = layer->values[info(field).key]; node.is_set()) {
            found.push_back({field, &node, layer.get()});
        }
    }
    return found;
}

std::vector<Value> Settings::items(Field field) const {
    const Value list = find(field);
    if (!list || !list->is_list()) {
        return list ? std::vector{list} : std::vector<Value>();
    }
    std::vector<Value> all;
    for (const Node& item : list->items()) {
        all.push_back({field, &item, list.layer});
    }
    return all;
}

const Layer* Settings::subject() const {
    for (const auto& layer : layers_) {
        if (layer->rank == Rank::Entry || layer->rank == Rank::Manifest) {
            return layer.get();
        }
    }
    return nullptr;
}

Position Settings::position() const {
    const Layer* layer = subject();
    return layer != nullptr && layer->source ? layer->source->position(layer->values.offset()) : Position();
}

std::string Settings::spell(Field field, std::string_view value) const {
    const FieldInfo& row = info(field);
    const Layer* entry = subject();
    if ((entry != nullptr && entry->rank == Rank::Entry) || row.flag.empty()) {
        const std::string_view text = row.shape == Shape::Switch ? "true" : value;
        return text.empty() ? std::string(row.key) : fmt::format("{}: {}", row.key, text);
    }
    return value.empty() ? std::string(row.flag) : fmt::format("{} {}", row.flag, value);
}

void Faults::record(const Rule& rule, Severity severity, const Value& value, std::string message,
                    std::string help) {
    Position position = value ? value.position() : Position();
    if (position.file.empty()) {
        position = settings_.position();
    }
    if (value && value.layer->rank == Rank::Manifest) {
        const bool has_none = value.field == Field::Partition || value.field == Field::Sharing ||
                              value.field == Field::GpuMemory || value.field == Field::GpuCores;
        help += fmt::format(
            "; this was read from the template, and {} overrides it",
            has_none ? spell(value.field == Field::Partition ? Field::Partition : Field::Sharing, "none")
                     : spell(value.field));
    }
    diagnostics_.push_back(
        {&rule, severity, std::move(position), object_, std::move(message), std::move(help)});
    if (severity == Severity::Error) {
        failed_.push_back(value.field);
    }
}

void Faults::add(const Rule& rule, const Value& value, std::string message, std::string help) {
    record(rule, rule.severity, value, std::move(message), std::move(help));
}

void Faults::add(const Rule& rule, Field field, std::string message, std::string help) {
    record(rule, rule.severity, settings_.find(field), std::move(message), std::move(help));
}

void Faults::warn(const Rule& rule, Field field, std::string message, std::string help) {
    record(rule, Severity::Warning, settings_.find(field), std::move(message), std::move(help));
}

}  // namespace gpuspec::spec
