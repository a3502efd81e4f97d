// The input is tried as a device selector, as a pattern and as the text of a string literal.
#include "gpuspec/cel/expression.hpp"
#include "gpuspec/cel/regex.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

cel::Device sample_device() {
    return {.driver = "gpu.nvidia.com",
            .attributes = {{"productName", std::string("NVIDIA A100-SXM4-40GB")},
                           {"index", std::int64_t{3}},
                           {"healthy", true},
                           {"driverVersion", cel::Version{.major = 570, .minor = 86, .patch = 15}}},
            .capacity = {{"memory", Quantity::of_mib(40960)}}};
}

void check_selector(std::string_view text) {
    static const cel::Device device = sample_device();
    const cel::Expression expression(text);
    const cel::Outcome outcome = expression.evaluate(device);
    require(expression.fault().empty() || outcome.result != cel::Result::True,
            "a rejected selector matches nothing");
    static_cast<void>(expression.references());
    static_cast<void>(expression.conditions());
}

void check_literal(std::string_view text) {
    constexpr std::size_t longest_text = 200;
    if (text.size() > longest_text || find_invalid_utf8(text) != std::string_view::npos) {
        return;
    }
    const cel::Expression comparison("device.driver == " + cel::literal(text));
    require(comparison.evaluate({.driver = std::string(text)}).result == cel::Result::True,
            "a literal means its text");
}

}  // namespace

void try_input(std::string_view input) {
    check_selector(input);
    check_literal(input);
    cel::search(input, "NVIDIA A100-SXM4-40GB");
}

}  // namespace gpuspec::fuzz
