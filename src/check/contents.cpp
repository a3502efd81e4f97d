#include "gpuspec/check/contents.hpp"

#include <utility>

#include "fixes.hpp"
#include "gpuspec/catalog/keys.hpp"
#include "gpuspec/document/outline.hpp"
#include "gpuspec/document/rules.hpp"
#include "gpuspec/document/templates.hpp"
#include "gpuspec/kube/fragments.hpp"
#include "gpuspec/kube/queues.hpp"
#include "json_patch.hpp"

namespace gpuspec::check {
namespace {

bool has_accelerator_setting(const kube::PodView& pod, const Premises& premises) {
    return speaks_of_accelerators(pod.field("nodeSelector")) ||
           std::ranges::any_of(pod.containers, [&](const kube::Container& container) {
               return std::ranges::any_of(container.amounts(), [&](const Entry* amount) {
                   return premises.is_accelerator_key(amount->key);
               });
           });
}

/// Whether its first line could start a map or a list. A script or a sentence has no such line.
bool starts_like_yaml(std::string_view text) {
    for (std::string_view line : split(text, '\n')) {
        line = trim(line);
        if (!line.empty() && !line.starts_with('#') && !line.starts_with("---")) {
            const std::size_t colon = line.find_first_of(": ");
            return contains("{[-", line.substr(0, 1)) ||
                   (colon != std::string_view::npos && line[colon] == ':');
        }
    }
    return false;
}

/// One map for each line under the keys that `words` end, as far as the lines parse alone.
std::vector<Node> read_lines_under(const Source& source, const WordFinder& words) {
    std::vector<Node> maps;
    const std::string_view text = source.text();
    for (auto match = words.find(text); match; match = words.find(text, match->at + 1)) {
        const std::string& word = words.word(*match);
        const std::string key = word.ends_with("selector") ? "nodeSelector" : word;
        for (const document::Piece& line : document::find_value_lines(text, match->at + word.size())) {
            if (document::Parsed parsed = document::parse(source, line); parsed.root.is_map()) {
                maps.emplace_back().set(key, std::move(parsed.root));
            }
        }
    }
    return maps;
}

/// Whether a line has a retired key, and another line of the template the key that replaced it.
bool is_branch_for_old_clusters(const Node& line, std::string_view template_text) {
    return std::ranges::any_of(line.entries().front().value.entries(), [&](const Entry& amount) {
        const auto successor = catalog::successor_of(amount.key);
        return successor && contains(template_text, std::string(*successor) + ":");
    });
}

const WordFinder& literal_map_words() {
    static const WordFinder words([] {
        Strings all(kube::amount_map_endings.begin(), kube::amount_map_endings.end());
        all.insert(all.end(), kube::node_selector_keys.begin(), kube::node_selector_keys.end());
        return all;
    }());
    return words;
}

}  // namespace

void ContentCheck::check_within(const Subject& subject) {
    check_within(subject, {&subject.ref});
}

bool ContentCheck::check_values(const Subject& subject) {
    return check_values(subject, {&subject.ref});
}

bool ContentCheck::check_template(const Source& source, const document::Piece& piece) {
    const ObjectRef file{.position = source.position(piece.begin)};
    return check_template(source, piece, {&file});
}

void ContentCheck::adopt(Diagnostics found, Links links, Setting setting) {
    const auto limit = [&](Diagnostic& diagnostic) {
        diagnostic.severity =
            std::min(diagnostic.severity, setting.is_data ? Severity::Warning : Severity::Error);
    };
    std::ranges::for_each(found, limit);
    append(diagnostics_, std::move(found));
    for (Links::MpsAsk& ask : links.mps_asks) {
        limit(ask.if_refused);
    }
    links_.append({.toleration_slips = std::move(links.toleration_slips),
                   .taints = std::move(links.taints),
                   .privileged_asks = std::move(links.privileged_asks),
                   .mps_asks = std::move(links.mps_asks)});
}

bool ContentCheck::check_parts(const Subject& subject, Setting setting) {
    Diagnostics found;
    Links links;
    check_fragments(subject, premises_, found, links);
    adopt(std::move(found), std::move(links), setting);
    return std::ranges::any_of(
        subject.pods, [&](const kube::PodView& pod) { return has_accelerator_setting(pod, premises_); });
}

bool ContentCheck::check_values(const Subject& subject, Setting setting) {
    const Context context(subject, premises_, diagnostics_, links_);
    // The plugin reads its file from the ConfigMap, so these faults are errors there too.
    if ((setting.depth > 0 || subject.object.has("version")) && check_node_config(context)) {
        return true;
    }
    note_taints(context);
    Diagnostics of_paths;
    const Node applied = apply_json_patch({subject, premises_, of_paths, links_});
    adopt(std::move(of_paths), {}, setting);
    const Node& root = applied.is_set() ? applied : subject.object;
    std::vector<kube::PodView> pods = kube::find_pods_in_values(root);
    std::ranges::move(kube::find_fragments(root, pods), std::back_inserter(pods));
    const Subject values{subject.source, root, subject.ref, pods, subject.hidden_keys, subject.lookalikes};
    const bool has_settings = check_parts(values, setting);
    std::set<Offset> seen;
    return search(values, root, setting, seen) || has_settings;
}

bool ContentCheck::check_template(const Source& source, const document::Piece& piece, Setting setting) {
    const Source literal = document::without_actions(source, piece);
    if (setting.depth > 0 && !starts_like_yaml(literal.text())) {
        return false;
    }
    const std::size_t first = diagnostics_.size();
    bool has_settings = false;
    // Two lines may be of different branches, so each is checked alone.
    for (const Node& map : read_lines_under(literal, literal_map_words())) {
        if (!is_branch_for_old_clusters(map, literal.text())) {
            has_settings |= check_parts({literal, map, *setting.owner, kube::read_fragments(map)}, setting);
        }
    }
    const auto is_about_action = [](const Diagnostic& each) { return each.rule == &unexpanded_placeholder; };
    diagnostics_.erase(std::remove_if(diagnostics_.begin() + static_cast<std::ptrdiff_t>(first),
                                      diagnostics_.end(), is_about_action),
                       diagnostics_.end());
    pin_to_template(std::span(diagnostics_).subspan(first), literal);
    return has_settings;
}

void ContentCheck::check_inner_object(const Subject& subject, Setting setting) {
    std::vector<kube::PodView> pods = kube::find_pods(subject.object);
    for (kube::PodView& pod : pods) {
        pod.is_partial = pod.is_partial || setting.is_patch;
    }
    ObjectRef owner = subject.ref;
    if (takes_inline_ignores_) {
        std::ranges::move(inline_ignores(subject.object, pods), std::back_inserter(owner.ignored_rules));
    }
    setting.owner = &owner;
    const Subject object{subject.source, subject.object,      owner,
                         pods,           subject.hidden_keys, subject.lookalikes};
    if (setting.is_patch) {
        // The checks of whole objects would fault it for what its base supplies.
        check_parts(object, setting);
    } else {
        Diagnostics found;
        Links links;
        check_object(object, premises_, found, links);
        adopt(std::move(found), std::move(links), setting);
    }
    setting.is_patch = false;
    check_within(object, setting);
}

void ContentCheck::check_within(const Subject& subject, Setting setting) {
    const Node& object = subject.object;
    const bool is_workload = kube::queueing_of(object).is_known;
    if (!is_workload && cluster::find_kind(object) == nullptr) {
        const std::vector<kube::PodView> fragments = kube::find_fragments(object, subject.pods);
        check_parts({subject.source, object, subject.ref, fragments, {}, subject.lookalikes}, setting);
    }
    // The strings of other workloads are their containers' own business.
    if (!is_workload || kube::group_of(object) == "argoproj.io") {
        std::set<Offset> seen;
        for (const kube::PodView& pod : subject.pods) {
            if (pod.form == kube::Form::Patch && pod.spec->is_set()) {
                seen.insert(pod.spec->offset());
            }
        }
        search(subject, object, setting, seen);
    }
}

/// `seen` has the strings that are done, since aliases may repeat one many times.
bool ContentCheck::search(const Subject& subject, const Node& node, Setting setting, std::set<Offset>& seen) {
    if (node.is_string()) {
        const std::string& text = node.text();
        const bool may_be_document = contains(text, "\n") || text.starts_with('{') || text.starts_with('[');
        return may_be_document && setting.depth < deepest_string && seen.insert(node.offset()).second &&
               relevance_.mentions_accelerator(text) && check_string(subject.source, node, setting);
    }
    if (&node != &subject.object && node.has("version") &&
        check_node_config({{subject.source, node, subject.ref, {}}, premises_, diagnostics_, links_})) {
        return true;
    }
    bool has_settings = false;
    for (const Node& item : node.items()) {
        has_settings |= search(subject, item, setting, seen);
    }
    setting.is_data =
        setting.is_data || kube::is_kind(node, "", "ConfigMap") || kube::is_kind(node, "", "Secret");
    for (const Entry& entry : node.entries()) {
        if (!is_among(entry.key, std::array{"metadata", "status", "command", "args", "description"})) {
            Setting inner = setting;
            inner.is_patch = setting.is_patch || contains(to_lower(entry.key), "patch");
            has_settings |= search(subject, entry.value, inner, seen);
        }
    }
    return has_settings;
}

bool ContentCheck::check_string(const Source& source, const Node& string, Setting setting) {
    const Source inner = document::source_of(source, string);
    ++setting.depth;
    bool has_settings = false;
    for (const document::Piece& piece : document::split_documents(inner)) {
        const std::size_t first = diagnostics_.size();
        document::Parsed parsed = document::parse(inner, piece);
        if (parsed.fault && parsed.fault->rule == &document::unrendered_template) {
            has_settings |= check_template(inner, piece, setting);
        }
        std::span<const document::HiddenKey> hidden_keys = parsed.hidden_keys;
        for (const Node& root : document::objects_of(std::move(parsed.root))) {
            const std::vector<kube::PodView> none;
            const Subject subject{
                inner, root, *setting.owner, none, std::exchange(hidden_keys, {}), parsed.lookalikes};
            if (kube::is_object(root)) {
                check_inner_object(subject, setting);
                has_settings = true;
            } else if (!root.is_scalar()) {
                has_settings |= check_values(subject, setting);
            }
        }
        pin_to_file(std::span(diagnostics_).subspan(first), inner, piece);
    }
    return has_settings;
}

}  // namespace gpuspec::check
