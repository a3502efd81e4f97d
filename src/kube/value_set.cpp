// Source: pkg/scheduling/requirement.go of kubernetes-sigs/karpenter.
#include "gpuspec/kube/value_set.hpp"

namespace gpuspec::kube {

std::optional<ValueSet> ValueSet::of(SetOperator op, const Strings& values) {
    ValueSet set;
    set.needs_label_ = op != SetOperator::NotIn && op != SetOperator::DoesNotExist;
    const std::int64_t bound = values.size() == 1 ? parse_integer(values.front()).value_or(-1) : -1;
    if (op >= SetOperator::Gt ? bound < 0 : op == SetOperator::In && values.empty()) {
        return std::nullopt;
    }
    switch (op) {
    case SetOperator::In:
        set.listed_.emplace(values.begin(), values.end());
        break;
    case SetOperator::NotIn:
        set.excluded_.insert(values.begin(), values.end());
        break;
    case SetOperator::Exists:
        break;
    case SetOperator::DoesNotExist:
        set.listed_.emplace();
        break;
    case SetOperator::Gt:
        if (bound == INT64_MAX) {
            set.listed_.emplace();
        } else {
            set.least_ = bound + 1;
        }
        break;
    case SetOperator::Lt:
        set.most_ = bound - 1;
        break;
    case SetOperator::Gte:
        set.least_ = bound;
        break;
    case SetOperator::Lte:
        set.most_ = bound;
        break;
    }
    return set;
}

ValueSet ValueSet::of(const Requirement& requirement) {
    const auto op =
        requirement.op == Operator::Invalid ? std::nullopt : set_operators.find(operators[requirement.op]);
    return op ? of(*op, requirement.values).value_or(among({})) : among({});
}

ValueSet ValueSet::any() {
    return any_but({});
}

ValueSet ValueSet::among(const Strings& values) {
    ValueSet set = any();
    set.listed_.emplace(values.begin(), values.end());
    return set;
}

ValueSet ValueSet::any_but(const Strings& values) {
    ValueSet set;
    set.excluded_.insert(values.begin(), values.end());
    set.needs_label_ = true;
    return set;
}

ValueSet ValueSet::none_or(const Strings& values) {
    ValueSet set;
    set.listed_.emplace(values.begin(), values.end());
    return set;
}

bool ValueSet::may_meet(const Requirement& requirement) const {
    if (requirement.op == Operator::In) {
        return std::ranges::any_of(requirement.values, [&](const std::string& value) { return has(value); });
    }
    ValueSet common = of(requirement);
    common.narrow(*this);
    return !common.is_contradictory();
}

void ValueSet::narrow(const ValueSet& other) {
    if (other.listed_) {
        Values common = *other.listed_;
        std::erase_if(common, [&](const std::string& value) { return listed_ && !listed_->contains(value); });
        listed_ = std::move(common);
    }
    excluded_.insert(other.excluded_.begin(), other.excluded_.end());
    least_ = std::max(least_, other.least_);
    if (other.most_) {
        most_ = std::min(most_.value_or(INT64_MAX), *other.most_);
    }
    needs_label_ = needs_label_ || other.needs_label_;
}

bool ValueSet::has(std::string_view value) const {
    if ((listed_ && !listed_->contains(value)) || excluded_.contains(value)) {
        return false;
    }
    const auto number = parse_integer(value);
    return (!least_ && !most_) ||
           (number && *number >= least_.value_or(INT64_MIN) && *number <= most_.value_or(INT64_MAX));
}

bool ValueSet::allows_absence() const {
    return !needs_label_ || (!listed_ && !excluded_.empty());
}

bool ValueSet::is_contradictory() const {
    if (listed_) {
        return needs_label_ &&
               std::ranges::none_of(*listed_, [&](const std::string& value) { return has(value); });
    }
    if (!least_ || !most_) {
        return false;
    }
    // This ends at the first number that is not excluded.
    for (std::int64_t number = *most_; number >= *least_; --number) {
        if (!excluded_.contains(std::to_string(number))) {
            return false;
        }
    }
    return true;
}

std::optional<Strings> ValueSet::values() const {
    if (!listed_) {
        return std::nullopt;
    }
    Strings left;
    std::ranges::copy_if(*listed_, std::back_inserter(left),
                         [&](const std::string& value) { return has(value); });
    return left;
}

}  // namespace gpuspec::kube
