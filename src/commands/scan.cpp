#include "scan.hpp"

#include <filesystem>

#include "gpuspec/check/rules.hpp"
#include "gpuspec/document/rules.hpp"
#include "parallel.hpp"

namespace gpuspec::commands {
namespace {

/// From this size on, a file's own documents are spread over the threads.
constexpr std::uintmax_t large_file = 256 << 10;

class Scanner {
public:
    Scanner(const Invocation& invocation, const check::Premises& premises, const Strings& ignored,
            Applicants applicants)
        : invocation_(invocation), premises_(premises), ignored_(ignored), applicants_(applicants) {}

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
            scan.diagnostics = {diagnose(check::not_a_manifest, {.file = source.name()},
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
                scan_object({source, *object, pods, {hidden, later}, parsed.lookalikes}, scan);
            }
            hidden = later;
        }
    }

    void scan_object(const check::Subject& subject, Scan& scan) const {
        ++scan.objects;
        Diagnostics found;
        check::check_object(subject, premises_, found, scan.links);
        const Strings silenced = invocation_.no_inline_ignore ? Strings() : check::inline_ignores(subject);
        std::erase_if(found, [&](const Diagnostic& d) {
            return is_among(d.rule->name, silenced) || is_among(d.rule->name, ignored_);
        });
        for (const std::string& rule : silenced) {
            scan.silenced.emplace(std::pair(subject.source.name(), kube::title_of(subject.object)), rule);
        }
        if (applicants_ == Applicants::Kept && !subject.pods.empty()) {
            cluster::Applicant& applicant = scan.applicants.emplace_back(
                applicant_of(subject.object, subject.pods, &subject.source,
                             kube::namespace_of(subject.object, premises_.default_namespace),
                             premises_.target.default_key));
            const auto rejection = std::ranges::find_if(found, [](const Diagnostic& d) {
                return d.severity == Severity::Error && d.rule->proof == Proof::ApiServerRejects;
            });
            applicant.rejection = rejection != found.end() ? rejection->message : "";
        }
        std::ranges::move(found, std::back_inserter(scan.diagnostics));
    }

    const Invocation& invocation_;
    const check::Premises& premises_;
    const Strings& ignored_;
    Applicants applicants_;
};

}  // namespace

void Scan::append(Scan other) {
    objects += other.objects;
    std::ranges::move(other.files, std::back_inserter(files));
    std::ranges::move(other.diagnostics, std::back_inserter(diagnostics));
    std::ranges::move(other.applicants, std::back_inserter(applicants));
    std::ranges::move(other.configs, std::back_inserter(configs));
    links.append(std::move(other.links));
    silenced.merge(other.silenced);
}

Scan scan_paths(const std::vector<InputPath>& paths, const Invocation& invocation,
                const check::Premises& premises, const Strings& ignored, Applicants applicants) {
    const Scanner scanner(invocation, premises, ignored, applicants);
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
        all.append(scans[index] ? std::move(*scans[index]) : scanner.scan_file(paths[index], invocation));
    }
    return all;
}

}  // namespace gpuspec::commands
