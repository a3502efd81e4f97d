#include "gpuspec/cluster/objects.hpp"

#include "readers.hpp"

namespace gpuspec::cluster {
namespace {

std::string locate(const ShapeFault& fault, const Source* source) {
    if (source == nullptr) {
        return fault.message;
    }
    const Position at = source->position(fault.offset);
    return fmt::format("{}:{}:{}: {}", at.file, at.line, at.column, fault.message);
}

}  // namespace

Objects Objects::of_pools() const {
    Objects kept;
    std::ranges::copy_if(definitions_, std::inserter(kept.definitions_, kept.definitions_.end()),
                         [](const auto& entry) { return entry.first.kind >= ObjectKind::NodePool; });
    return kept;
}

std::optional<ShapeFault> Objects::add(const Node& object, std::string_view default_namespace,
                                       Overlap overlap, const Source* source) {
    const KindRow* row = find_kind(object);
    if (row == nullptr || row->check == nullptr) {
        return std::nullopt;
    }
    ShapeCheck check;
    check.require(object["metadata"], "name", object);
    check.expect(object["metadata"]["labels"], Kind::Map);
    check.expect(object["spec"], Kind::Map);
    row->check(object, check);
    Definition definition =
        check.fault ? Definition{object, State::Malformed, locate(*check.fault, source)} : Definition{object};
    definition.object.edit("metadata").erase("managedFields");
    saved.note_object(row->id());
    put({row->id(), row->scope == Scope::Namespace ? kube::namespace_of(object, default_namespace) : "",
         kube::name_of(object)},
        std::move(definition), overlap);
    return check.fault;
}

void Objects::put(Key key, Definition definition, Overlap overlap) {
    const auto earlier = definitions_.find(key);
    if (earlier == definitions_.end() || overlap == Overlap::LaterWins) {
        definitions_[std::move(key)] = std::move(definition);
    } else if (definition.state == State::Ambiguous || earlier->second.object != definition.object) {
        earlier->second.state = State::Ambiguous;
    }
}

void Objects::append(Objects other, Overlap overlap) {
    saved.append(other.saved);
    for (auto& [key, definition] : other.definitions_) {
        put(key, std::move(definition), overlap);
    }
}

bool Objects::has_any(ObjectKind kind) const {
    const auto first = definitions_.lower_bound({kind});
    return first != definitions_.end() && first->first.kind == kind;
}

}  // namespace gpuspec::cluster
