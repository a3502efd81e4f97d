// The input is a file. Its documents are changed at random, and the edited text must read as they do.
#include "../unit/document/random_change.hpp"
#include "gpuspec/document/editor.hpp"
#include "gpuspec/document/markers.hpp"
#include "gpuspec/document/writer.hpp"
#include "target.hpp"

namespace gpuspec::fuzz {
namespace {

using document::Node;
using Action = document::Revision::Action;

/// Nothing unless each is a map, as in a manifest, or empty.
std::optional<std::vector<Node>> documents_of(const Source& source) {
    std::vector<Node> roots;
    for (const document::Piece& piece : document::split_documents(source)) {
        document::Parsed parsed = document::as_manifest(source, piece, document::parse(source, piece));
        if (parsed.fault || (parsed.root.is_set() && !parsed.root.is_map())) {
            return std::nullopt;
        }
        roots.push_back(std::move(parsed.root));
    }
    return roots;
}

std::vector<Node> objects_in(const std::vector<Node>& roots) {
    std::vector<Node> objects;
    for (const Node& root : roots) {
        std::ranges::move(document::objects_of(root), std::back_inserter(objects));
    }
    return objects;
}

/// JSON that is written anew spells a key that is no string as kubectl does: `1.0` becomes "1".
bool mean_the_same(const std::vector<Node>& one, const std::vector<Node>& other) {
    const auto as_json = [](const Node& object) {
        return document::parse_embedded(document::to_json(object));
    };
    return std::ranges::equal(one, other, [&](const Node& left, const Node& right) {
        return left == right || (as_json(left).is_set() && as_json(left) == as_json(right));
    });
}

/// Whether a line starts with a directive or a byte-order mark. Each reads otherwise after a new `---`.
bool depends_on_its_place(std::string_view text) {
    return text.starts_with('%') || contains(text, "\n%") || text.starts_with(document::byte_order_mark) ||
           contains(text, "\n" + std::string(document::byte_order_mark));
}

}  // namespace

void try_input(std::string_view input) {
    const document::Decoded decoded = document::decode("input.yaml", std::string(input));
    const auto roots = decoded.source ? documents_of(*decoded.source) : std::nullopt;
    if (!roots) {
        return;
    }
    const Source& source = *decoded.source;
    const std::vector<document::Piece> pieces = document::split_documents(source);
    document::RandomChange random(stable_hash(input));
    std::vector<document::Revision> revisions;
    std::vector<Node> wanted;
    document::FileEditor editor(source);
    Diagnostics diagnostics;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        Node root = (*roots)[index];
        if (!root.is_set()) {
            continue;
        }
        if (random.one_in(6)) {
            wanted.push_back(Node::map({{"added", random.value(2)}}));
            revisions.push_back({Action::InsertBefore, pieces[index], wanted.back()});
        }
        if (random.one_in(8)) {
            revisions.push_back({Action::Remove, pieces[index]});
            continue;
        }
        for (std::size_t count = 1 + random.below(3); count > 0; --count) {
            random.apply(root);
        }
        wanted.push_back(root);
        if (document::Revision update{Action::Update, pieces[index], std::move(root)};
            !pieces[index].is_json && random.one_in(2)) {
            editor.write_early({update}, diagnostics);
        } else {
            revisions.push_back(std::move(update));
        }
    }
    const Source edited("", std::move(editor).finish(revisions, diagnostics));
    if (has_errors(diagnostics) && depends_on_its_place(source.text())) {
        return;
    }
    const auto read = documents_of(edited);
    require(read && mean_the_same(objects_in(*read), objects_in(wanted)),
            ("an edited file reads as it was meant to:\n" + std::string(edited.text())).c_str());
}

}  // namespace gpuspec::fuzz
