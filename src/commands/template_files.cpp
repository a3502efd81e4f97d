#include "template_files.hpp"

#include <map>
#include <set>

#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/check/relevance.hpp"
#include "gpuspec/document/outline.hpp"
#include "gpuspec/document/rules.hpp"
#include "gpuspec/platform/labels.hpp"
#include "gpuspec/spec/config.hpp"
#include "parallel.hpp"
#include "policy.hpp"
#include "rendering.hpp"

namespace gpuspec::commands {
namespace {

/// A path that is named counts whatever is excluded.
std::vector<InputPath> find_templates(const spec::Settings& settings, const Invocation& invocation,
                                      const Globs& excluded) {
    std::set<std::string> snapshots;
    for (const spec::Value& value : settings.items(Field::Cluster)) {
        snapshots.insert(real_path(path_of(value)));
    }
    std::vector<InputPath> inputs;
    std::map<std::string, std::size_t> indices;
    for (const spec::Value& value : settings.items(Field::Template)) {
        const std::string path = path_of(value);
        if (path == "-" && invocation.write) {
            throw CannotRun{"--write cannot change standard input; name the files, or leave out --write"};
        }
        for (InputPath& input : expand_path(path, excluded)) {
            const std::string real = real_path(input.path);
            if (!input.was_named && (snapshots.contains(real) || input.path.ends_with(".gpuspec.yaml"))) {
                continue;
            }
            if (const auto [known, is_new] = indices.emplace(real, inputs.size()); is_new) {
                inputs.push_back(std::move(input));
            } else if (input.was_named) {
                inputs[known->second] = std::move(input);
            }
        }
    }
    return inputs;
}

bool is_manifest(const Node& root) {
    return kube::is_object(root) && kube::group_of(root) != "kustomize.config.k8s.io";
}

/// Tells the manifests of a directory from all else that a repository holds.
class Sieve {
public:
    /// Unless `takes_unrelated`, a manifest that cannot concern accelerators is not even parsed.
    Sieve(const check::Relevance& relevance, const Strings& own_keys, bool takes_unrelated)
        : relevance_(relevance), own_keys_(own_keys), takes_unrelated_(takes_unrelated) {}

    bool takes(const document::Decoded& decoded, Diagnostics& diagnostics) const {
        if (decoded.fault) {
            if (!decoded.refused || names_accelerator(replace_all(decoded.refused->text(), {"\0", 1}, ""))) {
                diagnostics.push_back(*decoded.fault);
            }
            return false;
        }
        const Source& source = *decoded.source;
        const std::vector<document::Piece> pieces = document::split_documents(source);
        const auto can_matter = [&](const document::Piece& piece) {
            return relevance_.can_matter(piece.in(source), document::read_heading(source, piece));
        };
        if (!takes_unrelated_ && std::ranges::none_of(pieces, can_matter)) {
            return false;
        }
        bool has_manifest = false;
        for (const document::Piece& piece : pieces) {
            document::Parsed parsed = document::parse(source, piece);
            if (spec::is_config(parsed.root)) {
                continue;
            }
            parsed = document::as_manifest(source, piece, std::move(parsed));
            if (parsed.fault) {
                report_unparsed(source, std::move(*parsed.fault), diagnostics);
                return false;
            }
            if (is_manifest(parsed.root)) {
                has_manifest = true;
            } else if (names_accelerator(piece.in(source))) {
                diagnostics.push_back(diagnose(
                    render::template_passed_over, source.position(find_mention(source, piece)),
                    "this mentions an accelerator, but is no Kubernetes object, so it stays as it is", cure));
            }
        }
        return has_manifest;
    }

private:
    static constexpr const char* cure = "change it by hand if need be; --exclude skips a path";

    /// By a resource key, a node label or a claim. The word "gpu" is in dashboards and lock files too.
    [[nodiscard]] bool names_accelerator(std::string_view text) const {
        // A JSON patch writes the slash of a key as `~1`, at the end of a path.
        std::string words =
            replace_all(replace_all(document::without_comments(text), "limits/", " "), "~1", "/");
        std::ranges::replace_if(
            words, [](char c) { return !is_alnum(c) && !contains("./_-", {&c, 1}); }, ' ');
        return std::ranges::any_of(split(words, ' '), [&](std::string_view word) {
            return contains(word, "resourceClaim") || word == "deviceClassName" ||
                   (contains(word, "/") && (catalog::describe_key(word) ||
                                            platform::is_hardware_label(word) || is_among(word, own_keys_)));
        });
    }

    /// The first line that shows it by itself, or else the start of the piece.
    [[nodiscard]] Offset find_mention(const Source& source, const document::Piece& piece) const {
        for (const std::string_view line : split(piece.in(source), '\n')) {
            if (names_accelerator(line)) {
                return static_cast<Offset>(trim(line).data() - source.text().data());
            }
        }
        return piece.begin;
    }

    /// The other documents stay too, since a template's conditions may span them.
    void report_unparsed(const Source& source, Diagnostic fault, Diagnostics& diagnostics) const {
        if (!names_accelerator(source.text())) {
            return;
        }
        const bool is_broken_manifest =
            fault.rule != &document::unrendered_template && contains(source.text(), "apiVersion");
        diagnostics.push_back(
            is_broken_manifest
                ? std::move(fault)
                : diagnose(render::template_passed_over, fault.position,
                           "the file mentions an accelerator, but stays as it is: " + fault.message, cure));
    }

    const check::Relevance& relevance_;
    const Strings& own_keys_;
    bool takes_unrelated_;
};

}  // namespace

std::vector<render::TemplateFile> read_templates(const spec::Site& site, const Invocation& invocation,
                                                 const spec::Settings& settings, Diagnostics& diagnostics) {
    // The command itself reports what is wrong with the policy and the target.
    Diagnostics told_elsewhere;
    const std::vector<InputPath> inputs =
        find_templates(settings, invocation, read_policy(site, invocation, told_elsewhere).excluded);
    spec::Faults faults(settings, told_elsewhere);
    const check::Premises premises{
        site.catalog(), spec::read_stated_target(faults), {settings.text(Field::Key)}};
    const check::Relevance relevance(premises, invocation.live || settings.has(Field::Cluster));
    const bool prints_all = changing_flag(invocation).empty();
    const Strings own_keys{settings.text(Field::Key), settings.text(Field::DefaultKey)};
    const Sieve sieve(relevance, own_keys,
                      prints_all || settings.has(Field::Select) || settings.has(Field::Container));

    std::vector<render::TemplateFile> files(inputs.size());
    std::vector<Diagnostics> findings(inputs.size());
    for_each_index(inputs.size(), invocation, "files", [&](std::size_t index) {
        const InputPath& input = inputs[index];
        const document::Decoded decoded = read_input(input.path, invocation);
        if (input.was_named && decoded.fault) {
            findings[index] = {*decoded.fault};
        } else if (input.was_named || sieve.takes(decoded, findings[index])) {
            files[index] = {decoded.source, input.was_named};
        }
    });
    for (Diagnostics& found : findings) {
        append(diagnostics, std::move(found));
    }
    std::erase_if(files, [](const render::TemplateFile& file) { return !file.source; });
    return files;
}

}  // namespace gpuspec::commands
