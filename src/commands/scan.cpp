#include "scan.hpp"

#include <filesystem>

#include "gpuspec/autoscale/autoscale.hpp"
#include "gpuspec/document/rules.hpp"
#include "parallel.hpp"

namespace gpuspec::commands {
namespace {

using document::Node;

const Rule not_a_manifest({
    .name = "not-a-manifest",
    .severity = Severity::Note,
    .summary = "A file holds no Kubernetes object",
    .explanation = "Values files, patches and other YAML are passed over.",
    .source = "gpuspec itself",
    .flags = "--allow-empty",
    .failing = "replicas: 2\n",
    .passing = "resources: {limits: {nvidia.com/gpu: 1}}\n",
});

/// From this size on, a file's own documents are spread over the threads.
constexpr std::uintmax_t large_file = 256 << 10;

bool names_pool(const kube::PodView& pod) {
    const kube::Terms selection = pod.selection();
    return std::ranges::any_of(autoscale::pool_labels(), [&](const autoscale::PoolLabel& label) {
        return !label.names_in(selection).empty();
    });
}

class Scanner {
public:
    Scanner(const Invocation& invocation, const ScanOptions& options)
        : invocation_(invocation), options_(options) {}

    /// `threads` says how many this file may use.
    [[nodiscard]] Scan scan_file(const InputPath& input, const Invocation& threads) const {
        document::Decoded decoded = read_input(input.path, invocation_);
        if (decoded.fault) {
            return {.files = {decoded.fault->position.file}, .diagnostics = {*decoded.fault}};
        }
        const Source& source = *decoded.source;
        const bool is_meant_as_config =
            input.path.ends_with(".gpuspec.yaml") || is_among(input.path, invocation_.files);
        Scan scan{.files = {source.name()}};
        const auto take = [&](document::Parsed parsed, Scan& batch) {
            if (spec::is_config(parsed.root) ||
                (is_meant_as_config && parsed.root.is_map() && !parsed.root.has("apiVersion") &&
                 !parsed.root.has("kind"))) {
                ++batch.objects;
                batch.configs.push_back({decoded.source, std::move(parsed)});
            } else {
                scan_document(source, std::move(parsed), batch);
            }
        };
        for (Scan& batch : parse_in_batches<Scan>(source, threads, take)) {
            scan.append(std::move(batch));
        }
        // What a directory holds beside manifests need not even be YAML that kubectl could read.
        const bool is_foreign = !input.was_named && !is_meant_as_config &&
                                !contains(source.text(), "apiVersion") &&
                                std::ranges::none_of(scan.diagnostics, [](const Diagnostic& d) {
                                    return d.rule == &document::input_limit_exceeded;
                                });
        if (scan.objects == 0 && (scan.diagnostics.empty() || is_foreign)) {
            scan.diagnostics = {diagnose(not_a_manifest, {.file = source.name()},
                                         "no Kubernetes object here, so the file was not checked",
                                         "an object has apiVersion and kind; --exclude skips a path")};
        }
        return scan;
    }

private:
    void scan_document(const Source& source, document::Parsed parsed, Scan& scan) const {
        if (parsed.fault) {
            scan.diagnostics.push_back(std::move(*parsed.fault));
        }
        const std::vector<Node> objects = document::objects_of(std::move(parsed.root));
        std::ranges::sort(parsed.hidden_keys, {}, &document::HiddenKey::winner_offset);
        auto hidden = parsed.hidden_keys.begin();
        for (auto object = objects.begin(); object != objects.end(); ++object) {
            const auto later =
                std::find_if(hidden, parsed.hidden_keys.end(), [&](const document::HiddenKey& key) {
                    return object + 1 != objects.end() && key.winner_offset >= object[1].offset();
                });
            if (kube::is_object(*object)) {
                const std::vector<kube::PodView> pods = kube::find_pods(*object);
                ObjectRef ref = kube::ref_of(*object, source, options_.default_namespace);
                if (!invocation_.no_inline_ignore) {
                    ref.ignored_rules = check::inline_ignores(*object, pods);
                }
                scan_object({source, *object, ref, pods, {hidden, later}, parsed.lookalikes}, scan);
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
};

}  // namespace

void Scan::append(Scan other) {
    objects += other.objects;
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
    for_each_index(paths.size(), invocation, "files", [&](std::size_t index) {
        std::error_code error;
        if (paths[index].path != "-" && std::filesystem::file_size(paths[index].path, error) < large_file) {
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
