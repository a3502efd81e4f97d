#include "arguments.hpp"

namespace gpuspec::launch {
namespace {

bool is_flag(std::string_view word) {
    return word.size() > 1 && word[0] == '-' && !is_digit(word[1]);
}

bool is_known(std::string_view text) {
    return is_literal(text) && !kube::is_placeholder(text);
}

bool is_named(std::string_view flag, std::string_view names) {
    const std::string given = replace_all(flag.substr(flag.starts_with("--") ? 2 : 1), "_", "-");
    return std::ranges::any_of(split(names, '|'), [&](std::string_view name) {
        const std::string_view stem = name.substr(0, name.find('['));
        const std::string_view ending = name.substr(std::min(stem.size() + 1, name.size()));
        return given.starts_with(stem) && ending.starts_with(std::string_view(given).substr(stem.size()));
    });
}

}  // namespace

std::optional<std::int64_t> Setting::count() const {
    constexpr std::int64_t most = 30'000;
    const std::optional<std::int64_t> number = parse_integer(trim(value.text));
    return number >= 1 && number <= most ? number : std::nullopt;
}

std::string Setting::to_string() const {
    const bool is_variable = !name.starts_with('-') && to_upper(name) == name;
    return name + (is_variable ? "=" : " ") + std::string(trim(value.text));
}

Arguments::Arguments(std::span<const Word> words, const Syntax& syntax, const Variables& variables)
    : variables_(variables) {
    for (std::size_t at = 0; at < words.size(); ++at) {
        const std::string& text = words[at].text;
        const std::string name = text.substr(0, text.find('='));
        if (!is_flag(text)) {
            // A server's first word is its model.
            const bool is_model = at == 0 && !syntax.ends_at_script;
            const bool is_script = text.ends_with(".py") || text.ends_with(".sh");
            is_open_ =
                is_open_ || contains(text, {&unknown_flags, 1}) || !(is_known(text) || is_model || is_script);
            if (syntax.ends_at_script) {
                break;
            }
            continue;
        }
        is_open_ = is_open_ || !is_known(name) || contains(name, " ");
        Setting& flag = flags_.emplace_back(Setting{name, {"", words[at].origin}});
        if (name.size() < text.size()) {
            flag.value.text = text.substr(name.size() + 1);
        } else if (at + 1 < words.size() && !is_flag(words[at + 1].text) &&
                   !is_named(name, syntax.switches) &&
                   !(syntax.ends_at_script && words[at + 1].text.ends_with(".py"))) {
            flag.value = words[++at];
        }
        is_open_ = is_open_ || contains(flag.value.text, {&unknown_flags, 1});
    }
}

Setting Arguments::flag(std::string_view names, std::string_view variable) const {
    const auto last = std::find_if(flags_.rbegin(), flags_.rend(),
                                   [&](const Setting& each) { return is_named(each.name, names); });
    return last != flags_.rend() ? *last : this->variable(variable);
}

Setting Arguments::variable(std::string_view name) const {
    const Variable* found = name.empty() ? nullptr : variables_.find(name);
    if (found == nullptr) {
        return {};
    }
    // The image, or `set -a`, may have exported it.
    return {std::string(found->field.empty() ? name : found->field),
            found->is_exported ? found->value : Word{{unknown_value}}};
}

}  // namespace gpuspec::launch
