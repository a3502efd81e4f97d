#pragma once

#include <set>

#include "gpuspec/kube/scheduling.hpp"

// The algebra of Karpenter's requirements. It has two operators more than the scheduler's.
namespace gpuspec::kube {

enum class SetOperator { In, NotIn, Exists, DoesNotExist, Gt, Lt, Gte, Lte };
constexpr Choices<SetOperator, 8> set_operators{
    {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"}};

/// The values that requirements leave to one label.
class ValueSet {
public:
    /// Any value, or no label at all.
    ValueSet() = default;
    /// Nothing if the values do not suit the operator: `In` takes some, and a bound one whole number.
    static std::optional<ValueSet> of(SetOperator op, const Strings& values);

    /// What a pod's requirement leaves; no value if the API server would refuse it.
    static ValueSet of(const Requirement& requirement);
    /// These demand the label.
    static ValueSet any();
    static ValueSet among(const Strings& values);
    static ValueSet any_but(const Strings& values);
    /// One of the values, or no label.
    static ValueSet none_or(const Strings& values);

    /// Makes this the intersection, at a cost that depends on the size of `other`.
    void narrow(const ValueSet& other);

    [[nodiscard]] bool has(std::string_view value) const;
    /// Whether one of its values, or the absence that it allows, meets the requirement.
    [[nodiscard]] bool may_meet(const Requirement& requirement) const;
    /// As in Karpenter, a set with excluded values takes a missing label even beside `Exists` or a bound.
    [[nodiscard]] bool allows_absence() const;
    /// Whether a label is demanded, and no value is left for it.
    [[nodiscard]] bool is_contradictory() const;
    /// Nothing unless `In` or `DoesNotExist` has closed the set.
    [[nodiscard]] std::optional<Strings> values() const;

private:
    using Values = std::set<std::string, std::less<>>;

    std::optional<Values> listed_;
    Values excluded_;
    std::optional<std::int64_t> least_;
    std::optional<std::int64_t> most_;
    bool needs_label_ = false;
};

/// By label key.
using ValueSets = std::map<std::string, ValueSet, std::less<>>;

}  // namespace gpuspec::kube
