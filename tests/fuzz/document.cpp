// The input is a file as a user saved it. It is read and written back, and then given to a command.
#include "../unit/document/same_reading.hpp"
#include "gpuspec/document/writer.hpp"
#include "invocation.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

using document::Node;

void check_reader(std::string_view input) {
    const document::Decoded decoded = document::decode("input.yaml", std::string(input));
    if (!decoded.source) {
        require(decoded.fault.has_value(), "a refusal has a reason");
        return;
    }
    for (const document::Piece& piece : document::split_documents(*decoded.source)) {
        require(document::reads_the_same_in_parts(*decoded.source, piece), "parts read as their whole");
    }
    for (const document::Piece& piece : document::split_objects(*decoded.source)) {
        const Node root = document::parse(*decoded.source, piece).root;
        if (root.is_map()) {
            require(document::parse_embedded(document::to_json(root)).is_map(), "written JSON can be read");
            require(document::parse_embedded(document::to_yaml(root)) == root,
                    "written YAML reads back equal");
        }
    }
}

void validate(std::string_view input, Node flags) {
    commands::Invocation invocation = piping(input, std::move(flags));
    invocation.operands = {"-"};
    invocation.skips_unrelated = input.size() % 8 >= 4;
    const Strings formats = report::formats.all();
    invocation.output = formats[stable_hash(input) % formats.size()];
    require(find_invalid_utf8(commands::validate(invocation).output) == std::string::npos,
            "a report is UTF-8");
}

}  // namespace

void try_input(std::string_view input) {
    check_reader(input);
    // The length picks the command, so that a mutation can both keep and change it.
    switch (input.size() % 4) {
    case 0:
        validate(input, Node::map({{"cluster", Node::list({"-"})}}));
        break;
    case 1:
        commands::render(piping(input, Node::map({{"template", "-"}, {"platform", "gke"}})));
        break;
    default:
        validate(input, Node::map());
    }
}

}  // namespace gpuspec::fuzz
