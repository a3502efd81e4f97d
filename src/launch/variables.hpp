#pragma once

#include <map>

#include "gpuspec/launch/launch.hpp"

namespace gpuspec::launch {

// These stand in a text for what is known only at run time.
constexpr char unknown_value = '\x01';
constexpr char unknown_flags = '\x02';

bool is_literal(std::string_view text);

/// One argument of a command, or a variable's value.
struct Word {
    std::string text;
    const Node* origin = nullptr;
};

struct Variable {
    Word value;
    bool is_exported = true;
    std::string_view field;  ///< The object's field that a controller takes it from, if any.
};

/// The environment of a container, of a shell in it, or of one command.
class Variables {
public:
    Variables() = default;
    /// `outer` must outlive it.
    explicit Variables(Variables* outer) : outer_(outer), is_complete_(outer->is_complete_) {}

    void set(std::string name, Variable variable);
    /// Keeps it exported if it was.
    void assign(const std::string& name, Word value);
    /// After a script that may have set any.
    void forget_all();
    /// For variables that come from a ConfigMap or a Secret.
    void expect_more() { is_complete_ = false; }

    /// Null if nothing in sight sets it.
    [[nodiscard]] const Variable* find(std::string_view name) const;
    /// Whether only the image can set a variable that `find` lacks.
    [[nodiscard]] bool is_complete() const { return is_complete_; }

    /// Its value, or one of the marks.
    std::string expand(std::string_view name);
    /// As the kubelet does with `$(NAME)`.
    std::string expand_references(std::string_view text);

private:
    /// Values that refer to each other can double at every step.
    static constexpr std::size_t most_expanded_bytes = std::size_t{64} << 10U;

    std::optional<std::string> take(std::string_view name);

    Variables* outer_ = nullptr;
    std::map<std::string, Variable, std::less<>> own_;
    bool is_complete_ = true;
    bool hides_outer_ = false;
    std::size_t expanded_bytes_ = 0;  ///< Counted in the outermost.
};

}  // namespace gpuspec::launch
