#include "readers.hpp"

namespace gpuspec::cluster {

void SavedKinds::note_listing(ObjectKind kind, const std::string& namespace_name) {
    in_namespaces_.emplace(kind, namespace_name);
}

void SavedKinds::append(const SavedKinds& other) {
    seen_.insert(other.seen_.begin(), other.seen_.end());
    whole_.insert(other.whole_.begin(), other.whole_.end());
    refused_.insert(other.refused_.begin(), other.refused_.end());
    in_namespaces_.insert(other.in_namespaces_.begin(), other.in_namespaces_.end());
}

bool SavedKinds::has(ObjectKind kind, const std::string& namespace_name) const {
    const auto first = in_namespaces_.lower_bound({kind, ""});
    const bool is_partial = first != in_namespaces_.end() && first->first == kind;
    return whole_.contains(kind) || (seen_.contains(kind) && !is_partial) ||
           (!namespace_name.empty() && in_namespaces_.contains({kind, namespace_name}));
}

Strings SavedKinds::namespaces_of(ObjectKind kind) const {
    Strings names;
    for (const auto& [each, name] : in_namespaces_) {
        if (each == kind && !has(kind)) {
            names.push_back(name);
        }
    }
    return names;
}

Node SavedKinds::to_record() const {
    Strings whole;
    Strings refused;
    Node in_namespaces = Node::map();
    for (const KindRow& row : kind_rows()) {
        if (has(row.id())) {
            whole.push_back(row.address());
        } else if (is_refused(row.id())) {
            refused.push_back(row.address());
        }
        in_namespaces.set(row.address(), document::unless_empty(namespaces_of(row.id())));
    }
    return Node::map({{"apiVersion", own_api_version},
                      {"kind", title},
                      {"saved", whole},
                      {"refused", refused},
                      {"savedInNamespaces", in_namespaces}});
}

void SavedKinds::read_record(const Node& record, ShapeCheck& check) {
    check.author = "gpuspec";
    check.expect(record["saved"], Kind::List);
    check.expect(record["refused"], Kind::List);
    check.expect(record["savedInNamespaces"], Kind::Map);
    const Strings whole = record["saved"].texts();
    const Strings refused = record["refused"].texts();
    for (const KindRow& row : kind_rows()) {
        const std::string address = row.address();
        if (is_among(address, whole)) {
            note_listing(row.id());
        }
        if (is_among(address, refused)) {
            note_refusal(row.id());
        }
        const Node& names = record["savedInNamespaces"][address];
        check.expect(names, Kind::List);
        for (const std::string& name : names.texts()) {
            note_listing(row.id(), name);
        }
    }
}

}  // namespace gpuspec::cluster
