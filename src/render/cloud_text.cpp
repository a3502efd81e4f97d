#include "cloud_text.hpp"

#include <fmt/core.h>

#include "gpuspec/document/hcl.hpp"

namespace gpuspec::render {

Node number_if(const std::optional<std::int64_t>& count) {
    return count ? Node::number(*count) : Node();
}

Node true_if(bool condition) {
    return condition ? Node::boolean(true) : Node();
}

void add_variable(Node& file, std::string_view name, std::string_view description, const Node& otherwise) {
    file.set(fmt::format("variable {} {{", document::hcl_string(name)),
             Node::map({{"description", description},
                        {"type", document::hcl_expression("string")},
                        {"default", otherwise}}));
}

void add_resource(Node& file, std::string_view type, std::string_view name, Node body) {
    file.set(fmt::format("resource {} {} {{", document::hcl_string(type), document::hcl_string(name)),
             std::move(body));
}

void Command::option(std::string_view flag, const Strings& words) {
    std::string text(flag);
    for (const std::string& word : words) {
        text += " " + shell_word(word);
    }
    if (!words.empty()) {
        line(std::move(text));
    }
}

void Command::option(std::string_view flag, const std::string& word) {
    option(flag, word.empty() ? Strings() : Strings{word});
}

std::string Command::text() const {
    return join(lines_, " \\\n  ") + "\n";
}

Strings pairs_of(const Node& map) {
    Strings words;
    for (const document::Entry& entry : map.entries()) {
        words.push_back(entry.key + "=" + entry.value.text());
    }
    return words;
}

}  // namespace gpuspec::render
