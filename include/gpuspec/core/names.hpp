#pragma once

#include <optional>
#include <string>
#include <string_view>

// The API server's rules for names. Each check returns the rule that the text breaks, as a clause
// ("a label value has at most 63 characters"), or nothing.
namespace gpuspec {

using NameFault = std::optional<std::string_view>;

NameFault dns_label_fault(std::string_view name);
NameFault dns_subdomain_fault(std::string_view name);

/// `[prefix/]name`: the keys of labels, annotations, taints and resources.
NameFault qualified_name_fault(std::string_view name);
NameFault label_value_fault(std::string_view value);

/// `vendor.example/name`, outside kubernetes.io: what a device plugin can advertise.
NameFault extended_resource_fault(std::string_view key);

/// The nearest DNS label: "A100-40GB 1g.5gb" gives "a100-40gb-1g-5gb". Empty if `text` has no letter or
/// digit.
std::string to_dns_label(std::string_view text);

}  // namespace gpuspec
