#include "scan.hpp"

#include <filesystem>
#include <numeric>

#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/check/contents.hpp"
#include "gpuspec/document/fix.hpp"
#include "gpuspec/document/outline.hpp"
#include "gpuspec/document/rules.hpp"
#include "gpuspec/document/templates.hpp"
#include "parallel.hpp"

namespace gpuspec::commands {
namespace {

using document::Node;

const Rule not_a_manifest({
    .name = "not-a-manifest",
    .severity = Severity::Note,
    .summary = "A file holds no Kubernetes object, and no setting of accelerators",
    .explanation = "Of values files, patches and other YAML, only such settings are checked.",
    .source = "gpuspec itself",
    .flags = "--allow-empty",
    .failing = "replicas: 2\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

bool names_pool(const kube::PodView& pod) {
    const kube::Terms selection = pod.selection();
    return std::ranges::any_of(autoscale::pool_labels(), [&](const autoscale::PoolLabel& label) {
        return !label.names_in(selection).empty();
    });
}

/// Helm names a template by its chart's name, which need not be the path of the chart's folder.
void name_helm_sections(Source& source) {
    std::vector<Source::Section> sections = document::find_helm_sections(source);
    const std::filesystem::path chart(source.name());
    if (std::error_code error; !sections.empty() && std::filesystem::exists(chart / "Chart.yaml", error)) {
        for (Source::Section& section : sections) {
            if (contains(section.file, "/")) {
                section.file =
                    (chart / section.file.substr(section.file.find('/') + 1)).lexically_normal().string();
            }
        }
    }
    source.set_sections(std::move(sections));
}

/// One file, and how it is to be read.
struct File {
    std::shared_ptr<const Source> source;
    bool is_meant_as_config = false;
    bool skips_unrelated = false;
    /// What a directory holds beside manifests need not even be YAML that kubectl could read.
    bool may_be_foreign = false;

    /// What Helm has made from another file cannot be fixed here.
    void locate(SharedFix& fix, const Position& finding, const document::Piece& piece) const {
        if (finding.file == source->name()) {
            document::locate(fix, source, piece);
        }
    }
};

class Scanner {
public:
    Scanner(const Invocation& invocation, const ScanOptions& options)
        : invocation_(invocation), options_(options), relevance_(options.premises, options.has_cluster) {}

    /// `threads` says how many this file may use.
    [[nodiscard]] Scan scan_file(const InputPath& input, const Invocation& threads) const {
        const auto held = options_.held.find(input.path);
        const document::Decoded decoded =
            held != options_.held.end() ? held->second : read_input(input.path, invocation_);
        const bool is_meant_as_config =
            input.path.ends_with(".gpuspec.yaml") || is_among(input.path, invocation_.files);
        const File file{decoded.source, is_meant_as_config,
                        invocation_.skips_unrelated.value_or(!input.was_named) && !is_meant_as_config,
                        !input.was_named && !is_meant_as_config};
        if (decoded.fault) {
            Scan scan{.files = {decoded.fault->position.file}};
            // Without its NULs, UTF-16 that lacks its mark shows its words.
            if (file.skips_unrelated && decoded.refused &&
                !relevance_.mentions_accelerator(replace_all(decoded.refused->text(), {"\0", 1}, ""))) {
                ++scan.skipped;
            } else {
                scan.diagnostics = {*decoded.fault};
            }
            return scan;
        }
        if (input.path == "-") {
            name_helm_sections(*decoded.source);
        }
        Scan scan{.files = {file.source->name()}};
        const auto take = [&](const document::Piece& piece, Scan& batch) {
            const std::size_t findings = batch.diagnostics.size();
            const std::size_t keys = batch.links.renamed_keys.size();
            scan_piece(file, piece, batch);
            for (Diagnostic& finding : std::span(batch.diagnostics).subspan(findings)) {
                file.locate(finding.fix, finding.position, piece);
            }
            for (check::Links::RenamedKey& key : std::span(batch.links.renamed_keys).subspan(keys)) {
                file.locate(key.fix, key.object.position, piece);
            }
        };
        for (Scan& batch : take_in_batches<Scan>(*file.source, threads, take)) {
            scan.append(std::move(batch));
        }
        if (scan.objects == 0 && scan.diagnostics.empty() && !scan.has_loose_settings &&
            !file.skips_unrelated) {
            scan.diagnostics = {diagnose(not_a_manifest, {.file = file.source->name()},
                                         "no Kubernetes object here, so the file was not checked",
                                         "an object has apiVersion and kind; --exclude skips a path")};
        }
        return scan;
    }

private:
    [[nodiscard]] check::ContentCheck contents(Scan& scan) const {
        return {options_.premises, relevance_, !invocation_.no_inline_ignore, scan.diagnostics, scan.links};
    }

    void scan_piece(const File& file, const document::Piece& piece, Scan& scan) const {
        const std::string_view text = piece.in(*file.source);
        const Node heading = file.skips_unrelated ? document::read_heading(*file.source, piece) : Node();
        const auto skip = [&] {
            scan.skipped += document::has_content(text) ? 1 : 0;
            scan.objects += kube::is_object(heading) && !document::has_action_as_value(text) ? 1 : 0;
        };
        if (file.skips_unrelated && !relevance_.can_matter(text, heading)) {
            skip();
            return;
        }
        document::Parsed parsed = document::parse(*file.source, piece);
        if (spec::is_config(parsed.root) || (file.is_meant_as_config && parsed.root.is_map() &&
                                             !parsed.root.has("apiVersion") && !parsed.root.has("kind"))) {
            ++scan.objects;
            scan.configs.push_back({file.source, std::move(parsed), piece});
            return;
        }
        parsed = document::as_manifest(*file.source, piece, std::move(parsed));
        if (parsed.fault && file.skips_unrelated &&
            !relevance_.mentions_accelerator(document::without_comments(text))) {
            skip();
        } else if (parsed.fault) {
            scan_unparsed(file, piece, std::move(*parsed.fault), scan);
        } else {
            scan_document(*file.source, std::move(parsed), scan);
        }
    }

    void scan_unparsed(const File& file, const document::Piece& piece, Diagnostic fault, Scan& scan) const {
        const bool is_template = fault.rule == &document::unrendered_template;
        const bool is_foreign = file.may_be_foreign && fault.rule != &document::input_limit_exceeded &&
                                !contains(piece.in(*file.source), "apiVersion");
        const bool has_settings =
            (is_template || is_foreign) && contents(scan).check_template(*file.source, piece);
        scan.has_loose_settings = scan.has_loose_settings || has_settings;
        if (is_template) {
            fault.message += ", so only its literal keys and counts were checked";
        }
        if (is_foreign) {
            fault.severity = Severity::Note;
        }
        if (has_settings || !is_foreign) {
            scan.diagnostics.push_back(std::move(fault));
        }
    }

    void scan_document(const Source& source, document::Parsed parsed, Scan& scan) const {
        const std::vector<Node> objects = document::objects_of(std::move(parsed.root));
        std::ranges::sort(parsed.hidden_keys, {}, &document::HiddenKey::winner_offset);
        auto hidden = parsed.hidden_keys.begin();
        for (auto object = objects.begin(); object != objects.end(); ++object) {
            const auto later =
                std::find_if(hidden, parsed.hidden_keys.end(), [&](const document::HiddenKey& key) {
                    return object + 1 != objects.end() && key.winner_offset >= object[1].offset();
                });
            const bool is_object = kube::is_object(*object);
            const auto pods = is_object ? kube::find_pods(*object) : std::vector<kube::PodView>();
            ObjectRef ref = is_object ? kube::ref_of(*object, source, options_.default_namespace)
                                      : ObjectRef{.position = source.position(object->offset())};
            if (!invocation_.no_inline_ignore) {
                ref.ignored_rules = check::inline_ignores(*object, pods);
            }
            const check::Subject subject{source, *object, ref, pods, {hidden, later}, parsed.lookalikes};
            if (is_object) {
                scan_object(subject, scan);
                contents(scan).check_within(subject);
            } else if (!object->is_scalar()) {
                scan.has_loose_settings = contents(scan).check_values(subject) || scan.has_loose_settings;
            }
            hidden = later;
        }
    }

    void scan_object(const check::Subject& subject, Scan& scan) const {
        ++scan.objects;
        Diagnostics found;
        check::check_object(subject, options_.premises, found, scan.links);
        if (!invocation_.no_inline_ignore) {
            check::check_inline_ignores(subject, found);
        }
        scan.definitions.add(subject.object, options_.default_namespace,
                             cluster::Objects::Overlap::NeitherCounts, &subject.source);
        if (options_.has_cluster ? !subject.pods.empty() : std::ranges::any_of(subject.pods, names_pool)) {
            verdict::Workload& workload = scan.workloads.emplace_back(
                verdict::expand(subject.object, subject.pods, subject.ref, &subject.source,
                                options_.premises.target.default_key));
            const auto rejection = std::ranges::find_if(found, [](const Diagnostic& d) {
                return d.severity == Severity::Error && d.rule->proof == Proof::ApiServerRejects;
            });
            if (rejection != found.end()) {
                workload.rejection = "the API server rejects it: " + rejection->message;
            }
        }
        append(scan.diagnostics, std::move(found));
    }

    const Invocation& invocation_;
    const ScanOptions& options_;
    check::Relevance relevance_;
};

/// 0 for what is no regular file.
std::uintmax_t size_of(const InputPath& input) {
    std::error_code error;
    const std::uintmax_t size = input.path == "-" ? 0 : std::filesystem::file_size(input.path, error);
    return error ? 0 : size;
}

}  // namespace

void Scan::append(Scan other) {
    objects += other.objects;
    skipped += other.skipped;
    has_loose_settings = has_loose_settings || other.has_loose_settings;
    std::ranges::move(other.files, std::back_inserter(files));
    std::ranges::move(other.diagnostics, std::back_inserter(diagnostics));
    std::ranges::move(other.workloads, std::back_inserter(workloads));
    std::ranges::move(other.configs, std::back_inserter(configs));
    definitions.append(std::move(other.definitions), cluster::Objects::Overlap::NeitherCounts);
    links.append(std::move(other.links));
}

Scan scan_paths(const std::vector<InputPath>& paths, const Invocation& invocation,
                const ScanOptions& options) {
    const Scanner scanner(invocation, options);
    const Invocation one_thread;
    std::vector<std::optional<Scan>> scans(paths.size());
    std::vector<std::uintmax_t> sizes(paths.size());
    std::ranges::transform(paths, sizes.begin(), size_of);
    // A file that would keep one thread busy after the others are done has its documents spread over all.
    constexpr std::uintmax_t least_large = 256 << 10;
    const std::uintmax_t large =
        std::max(least_large, std::reduce(sizes.begin(), sizes.end()) /
                                  (std::uintmax_t{4} * std::max(invocation.jobs, 1U)));
    for_each_index(paths.size(), invocation, "files", [&](std::size_t index) {
        if (sizes[index] > 0 && sizes[index] < large) {
            scans[index] = scanner.scan_file(paths[index], one_thread);
        }
    });
    Scan all;
    for (std::size_t index = 0; index < paths.size(); ++index) {
        std::optional<Scan>& scan = scans[index];
        all.append(scan ? std::move(*scan) : scanner.scan_file(paths[index], invocation));
    }
    return all;
}

}  // namespace gpuspec::commands
