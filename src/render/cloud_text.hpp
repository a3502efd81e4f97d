#pragma once

#include "gpuspec/render/pools.hpp"

// What the clouds' pools have in common, as HCL and as commands.
namespace gpuspec::render {

/// Missing for nothing, so that a map leaves the field out.
Node number_if(const std::optional<std::int64_t>& count);
Node true_if(bool condition);

/// Adds a variable of the type string. Without `otherwise`, the user must set it.
void add_variable(Node& file, std::string_view name, std::string_view description,
                  const Node& otherwise = {});
void add_resource(Node& file, std::string_view type, std::string_view name, Node body);

/// A shell command with one option on each line.
class Command {
public:
    explicit Command(std::string start) : lines_{std::move(start)} {}

    /// The words are quoted as need be. Without any, the option is left out.
    void option(std::string_view flag, const Strings& words);
    void option(std::string_view flag, const std::string& word);
    /// Takes shell syntax as it is.
    void line(std::string text) { lines_.push_back(std::move(text)); }

    [[nodiscard]] std::string text() const;

private:
    Strings lines_;
};

/// One command for each pool, with an empty line between.
template <std::string (*WriteOne)(const spec::Pool&)>
std::string write_each(const std::vector<spec::Pool>& pools) {
    Strings commands;
    for (const spec::Pool& pool : pools) {
        commands.push_back(WriteOne(pool));
    }
    return join(commands, "\n");
}

/// KEY=VALUE for each entry.
Strings pairs_of(const Node& map);

}  // namespace gpuspec::render
