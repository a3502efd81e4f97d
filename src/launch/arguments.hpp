#pragma once

#include <span>

#include "variables.hpp"

namespace gpuspec::launch {

/// A flag or a variable that a launcher reads.
struct Setting {
    std::string name;  ///< As it is written; empty if it is not given.
    Word value;

    [[nodiscard]] bool is_given() const { return !name.empty(); }
    /// Nothing unless it is a literal number that could count GPUs.
    [[nodiscard]] std::optional<std::int64_t> count() const;
    /// "--tp 4" or "NUM_SHARD=4"
    [[nodiscard]] std::string to_string() const;
    [[nodiscard]] Place place() const { return {value.origin, name}; }
};

/// Where a launcher's own flags end.
struct Syntax {
    bool ends_at_script = false;
    std::string_view switches;  ///< If so, those of its flags that take no value, as for `Arguments::flag`.
};

/// The flags and variables of one command.
class Arguments {
public:
    /// `words` follow the command's name.
    Arguments(std::span<const Word> words, const Syntax& syntax, const Variables& variables);

    /// The last flag with one of the names, which have no dashes before them and `|` between them. A name's
    /// part in brackets may be cut short, and `_` is `-`. Failing that, the variable.
    [[nodiscard]] Setting flag(std::string_view names, std::string_view variable = "") const;
    [[nodiscard]] bool has(std::string_view names) const { return flag(names).is_given(); }
    [[nodiscard]] Setting variable(std::string_view name) const;

    /// Whether some word may turn into any flag at run time.
    [[nodiscard]] bool is_open() const { return is_open_; }
    [[nodiscard]] bool shows_all_variables() const { return variables_.is_complete(); }

private:
    std::vector<Setting> flags_;
    const Variables& variables_;
    bool is_open_ = false;
};

}  // namespace gpuspec::launch
