#include "gpuspec/spec/config.hpp"

#include <fmt/core.h>

#include "gpuspec/core/suggest.hpp"
#include "gpuspec/spec/rules.hpp"
#include "gpuspec/spec/values.hpp"

namespace gpuspec::spec {
namespace {

using document::Entry;

/// Removes what it reports, so that later steps meet only well-formed values.
class Checker {
public:
    Checker(const Source& source, Diagnostics& diagnostics) : source_(source), diagnostics_(diagnostics) {}

    void check_root(Node& root) {
        if (!expect(root, "a config file", document::Kind::Map)) {
            return;
        }
        if (const Node& version = root["apiVersion"]; version.is_set() && version.text() != config_version) {
            report(version, fmt::format("apiVersion is {}, not {}", quote(version.text()), config_version),
                   is_config(root) ? "upgrade gpuspec, or correct the version"
                                   : "this is no config file: check manifests with 'gpuspec validate FILE', "
                                     "and change them with --template");
            root = Node::map();
        }
        keep_known(root, {"apiVersion", "target", "accelerators", "resources", "pools", "workloads", "rules",
                          "exclude", "strict"});
        for (Entry& section : root.entries()) {
            if (section.key == "exclude" || section.key == "strict") {
                check_shape(section, section.key == "strict" ? Shape::Switch : Shape::List);
            } else {
                check_section(section.key, section.value);
            }
        }
    }

private:
    void check_section(const std::string& name, Node& section) {
        if (name == "target") {
            check_settings(section, "target", InTarget);
        } else if ((name == "pools" || name == "workloads") && expect(section, name, document::Kind::List)) {
            for (Node& entry : section.items()) {
                check_settings(entry, "an entry of " + name, name == "pools" ? InPool : InWorkload);
            }
            std::erase_if(section.items(), [](const Node& entry) { return !entry.is_map(); });
        } else if (name == "resources" && expect(section, name, document::Kind::Map)) {
            for (Entry& entry : section.entries()) {
                check_settings(entry.value, "the resource " + quote(entry.key), InResource);
            }
        } else if (name == "accelerators" && expect(section, name, document::Kind::Map)) {
            for (Entry& entry : section.entries()) {
                check_accelerator(entry);
            }
        } else if (name == "rules" && expect(section, name, document::Kind::Map)) {
            check_rules(section);
        }
    }

    void check_rules(Node& rules) {
        keep_known(rules, {"ignore", "severity", "paths"});
        for (Entry& field : rules.entries()) {
            if (field.key == "ignore") {
                check_shape(field, Shape::List);
            } else if (field.key == "severity" && expect(field.value, field.key, document::Kind::Map)) {
                std::erase_if(field.value.entries(), [&](const Entry& grade) { return !check_grade(grade); });
            } else if (field.key == "paths" && expect(field.value, field.key, document::Kind::List)) {
                std::erase_if(field.value.items(), [&](Node& entry) { return !check_path_entry(entry); });
            }
        }
    }

    bool check_grade(const Entry& grade) {
        const std::string& word = grade.value.text();
        if (!severities.find(word)) {
            report(grade.value.is_set() ? grade.value : Node(document::Kind::Null, "", grade.offset),
                   fmt::format("{} is no severity", grade.value.is_scalar() ? quote(word) : "this"),
                   did_you_mean(
                       word, severities.all(),
                       fmt::format("give {}; rules.ignore silences a rule", enumerate(severities.all()))));
        }
        return severities.find(word).has_value();
    }

    bool check_path_entry(Node& entry) {
        const std::size_t faults = diagnostics_.size();
        if (!expect(entry, "an entry of paths", document::Kind::Map)) {
            return false;
        }
        keep_known(entry, {"glob", "ignore"});
        for (Entry& field : entry.entries()) {
            check_shape(field, field.key == "glob" ? Shape::Text : Shape::List);
        }
        if (diagnostics_.size() == faults && (entry["glob"].text().empty() || !entry.has("ignore"))) {
            report(entry, "an entry of paths needs both glob and ignore",
                   "write it as in {glob: \"legacy/**\", ignore: [unused-claim]}");
        }
        return diagnostics_.size() == faults;
    }

    void check_accelerator(Entry& accelerator) {
        expect(accelerator.value, "the accelerator " + quote(accelerator.key), document::Kind::Map);
        keep_known(accelerator.value, {"memory", "products", "aliases", "vendor", "key", "gke"});
        for (Entry& field : accelerator.value.entries()) {
            const bool is_list = field.key == "products" || field.key == "aliases" || field.key == "gke";
            check_shape(field, is_list ? Shape::List : Shape::Text);
        }
    }

    void check_settings(Node& settings, const std::string& what, Place place) {
        expect(settings, what, document::Kind::Map);
        std::erase_if(settings.entries(), [&](Entry& entry) {
            for (const FieldInfo& row : fields()) {
                if (row.key == entry.key && (row.places & place) != 0) {
                    check_shape(entry, row.shape,
                                row.field == Field::Tolerations || row.field == Field::Taints);
                    return false;
                }
            }
            diagnostics_.push_back(diagnose_unknown_key(source_, entry, keys_in(place)));
            return true;
        });
    }

    void check_shape(Entry& entry, Shape shape, bool takes_maps = false) {
        Node& value = entry.value;
        if (shape == Shape::Text && value.is_set() && !value.is_scalar()) {
            refuse(value, entry.key, "one value");
        } else if (shape == Shape::Switch && value.is_set() && value.kind() != document::Kind::Bool) {
            refuse(value, entry.key, "true or false");
        } else if (shape == Shape::Pairs) {
            expect(value, entry.key, document::Kind::Map);
        } else if (shape == Shape::List) {
            if (value.is_scalar() && entry.key != "command" && entry.key != "args") {
                value = Node::list({value});
            }
            expect(value, entry.key, document::Kind::List);
            for (Node& item : value.items()) {
                if (!item.is_scalar() && !(takes_maps && item.is_map())) {
                    refuse(item, "an item of " + entry.key, "one value, in quotes if it holds ': '");
                }
            }
            std::erase_if(value.items(), [](const Node& item) { return item.is_missing(); });
        }
    }

    void keep_known(Node& map, const Strings& known) {
        std::erase_if(map.entries(), [&](const Entry& entry) {
            const bool is_unknown = !is_among(entry.key, known);
            if (is_unknown) {
                diagnostics_.push_back(diagnose_unknown_key(source_, entry, known));
            }
            return is_unknown;
        });
    }

    bool expect(Node& node, const std::string& what, document::Kind kind) {
        if (node.is_set() && node.kind() != kind) {
            refuse(node, what, describe(kind));
        }
        return node.is_set();
    }

    void refuse(Node& node, const std::string& what, std::string_view wanted) {
        report(node, fmt::format("{} is {}", what, describe(node.kind())), fmt::format("give {}", wanted));
        node = Node();
    }

    void report(const Node& node, std::string message, std::string help) {
        diagnostics_.push_back(
            diagnose(invalid_setting, source_.position(node.offset()), std::move(message), std::move(help)));
    }

    const Source& source_;
    Diagnostics& diagnostics_;
};

Diagnostic as_error(Diagnostic diagnostic) {
    diagnostic.severity = Severity::Error;
    return diagnostic;
}

void check_text(const Source& source, const document::Parsed& parsed, Diagnostics& diagnostics) {
    for (const document::Lookalike& lookalike : parsed.lookalikes) {
        diagnostics.push_back(as_error(document::diagnose_lookalike(source, lookalike)));
    }
    for (const document::HiddenKey& key : parsed.hidden_keys) {
        diagnostics.push_back(
            diagnose(duplicate_name, source.position(key.winner_offset),
                     fmt::format("{} is given twice, here and on line {}", quote(key.hidden.key),
                                 source.position(key.hidden.offset).line),
                     "keep one"));
    }
}

}  // namespace

bool is_config(const Node& document) {
    return document["apiVersion"].text().starts_with("gpuspec/");
}

Config check_config(std::shared_ptr<const Source> source, document::Parsed parsed, Diagnostics& diagnostics) {
    check_text(*source, parsed, diagnostics);
    document::trim_bare_keys(*source, parsed.root);
    Checker(*source, diagnostics).check_root(parsed.root);
    return {std::move(source), std::move(parsed.root)};
}

std::vector<Node> read_documents(const Source& source, const document::ForEach& for_each,
                                 Diagnostics& diagnostics) {
    std::vector<Node> roots;
    for (const document::Piece& piece : document::split_documents(source)) {
        std::optional<document::Parsed> joined = document::parse_in_parts(source, piece, for_each);
        document::Parsed parsed = joined ? std::move(*joined) : document::parse(source, piece);
        if (parsed.fault) {
            diagnostics.push_back(as_error(std::move(*parsed.fault)));
        } else if (parsed.root.is_set()) {
            check_text(source, parsed, diagnostics);
            roots.push_back(std::move(parsed.root));
        }
    }
    return roots;
}

std::vector<Config> read_configs(const std::shared_ptr<const Source>& source,
                                 const document::ForEach& for_each, Diagnostics& diagnostics) {
    std::vector<Config> configs;
    for (Node& root : read_documents(*source, for_each, diagnostics)) {
        configs.push_back(check_config(source, {std::move(root)}, diagnostics));
    }
    return configs;
}

}  // namespace gpuspec::spec
