#include "interface.hpp"

namespace gpuspec::cli {
namespace {

using spec::Field;
using spec::Group;

constexpr Choices<Group, 5> headings{{"Request", "Target", "Workload", "Template", "Pool"}};

constexpr std::string_view resolve_examples[] = {
    "gpuspec resolve --gpu A100 --partition 1g.5gb",
    "gpuspec resolve --resource aws_p5.48xlarge_2 --explain -o json"};
constexpr std::string_view render_examples[] = {
    "gpuspec render --gpu H100:8 --image example.com/train:1 -- python train.py | kubectl apply -f -",
    "gpuspec render --template job.yaml --platform gke",
    "gpuspec render --kind node-pool --platform gke --gpu A100 --partition 1g.5gb"};
constexpr std::string_view validate_examples[] = {
    "gpuspec validate k8s/ -o github", "helm template ./chart | gpuspec validate - --cluster snapshot.json"};
constexpr std::string_view list_examples[] = {"gpuspec list-resources partitions --gpu H100",
                                              "gpuspec list-resources rules unknown-resource-key"};

constexpr Command command_rows[] = {
    {"resolve", "Print the resource key for a GPU request", "",
     "Prints the Kubernetes resource key of a request. The key is the first of: --key, the partition's key, "
     "the default key, the platform's key. The other formats add the selectors, tolerations and amounts that "
     "go with it.",
     "text|json|yaml|env", resolve_examples, commands::resolve},
    {"render", "Print manifests for a workload or a pool, or change existing ones", "[-- COMMAND...]",
     "Prints a Pod, Job or Deployment that lands on the requested hardware. With a pool kind it prints the "
     "node side instead, and with --template it changes the GPU part of existing manifests. After an error "
     "it prints nothing on standard output.",
     "yaml|json|hcl|tfvars|gcloud", render_examples, commands::render},
    {"validate", "Check manifests, config files or a request, offline", "[PATH...]",
     "Finds the GPU faults in files, directories and standard input (-). With --cluster it also says whether "
     "each workload would schedule. With request flags and no path it checks that request.",
     "text|json|sarif|github|junit", validate_examples, commands::validate},
    {"list-resources", "List GPUs, partitions, named resources, platforms, rules or a cluster's stock",
     "[gpus|partitions|named|platforms|rules|cluster] [PATTERN]",
     "Lists one topic, or with none the GPUs and the named resources. A pattern is a part of a name, or a "
     "glob. The exact name of a rule prints its whole explanation.",
     "table|name|json|yaml", list_examples, commands::list_resources},
};

bool takes(std::string_view command, const spec::FieldInfo& row) {
    if (command == "list-resources") {
        return row.field == Field::Gpu || row.field == Field::Cluster;
    }
    return command == "render" ||
           (command == "validate" ? row.group != Group::Template : row.group <= Group::Target);
}

}  // namespace

std::vector<Option> Command::options() const {
    std::vector<Option> all;
    for (const spec::FieldInfo& row : spec::fields()) {
        if (!row.flag.empty() && takes(name, row)) {
            const std::string_view help = name == "list-resources" && row.field == Field::Gpu
                                              ? "Show only what has this model"
                                              : row.help;
            all.push_back({row.flag, row.field == Field::Namespace ? "-n" : "", row.placeholder, help,
                           headings[row.group],
                           row.shape == spec::Shape::List || row.shape == spec::Shape::Pairs, row.field});
        }
    }
    if (name == "validate") {
        all.insert(all.end(),
                   {{"--together", "", "", "Place all objects in input order, not each alone", "Checks"},
                    {"--require-fit", "", "", "Make every verdict but fits an error", "Checks"},
                    {"--exclude", "", "GLOB", "Skip the paths that match", "Checks", true},
                    {"--no-inline-ignore", "", "", "Disregard gpuspec/ignore annotations", "Checks"},
                    {"--allow-empty", "", "", "Pass even if no object is found", "Checks"}});
    }
    if (name != "list-resources") {
        all.insert(all.end(),
                   {{"--ignore", "", "RULE", "Silence a rule, or several with commas", "Checks", true},
                    {"--stdin-name", "", "NAME", "What findings call standard input", "Files"},
                    {"--only", "", "NAME", "Take one workload or pool of the config file", "Files"}});
    }
    all.insert(
        all.end(),
        {{"--file", "-f", "FILE",
          name == "validate" ? "One more path" : "A config file; flags override its entries", "Files", true},
         {"--config", "", "FILE", "A project file in place of .gpuspec.yaml; later ones win", "Files", true},
         {"--no-config", "", "", "Look for no project file", "Files"},
         {"--output", "-o", formats,
          name == "render" ? "The format. Default yaml, and hcl for a GKE node pool"
                           : "The format. The default is the first",
          "Output"}});
    if (name == "resolve" || name == "render") {
        all.push_back({"--explain", "", "", "Tell each step and assumption on standard error", "Output"});
    }
    all.insert(all.end(), {{"--strict", "", "", "Fail on warnings too", "Output"},
                           {"--color", "", "auto|always|never",
                            "Colour in findings. Default auto, which honours NO_COLOR", "Output"},
                           {"--jobs", "-j", "N", "Threads. Default: one for each core, up to 8", "Output"},
                           {"--version", "", "", "Print the version", "Output"},
                           {"--help", "-h", "", "Print this help", "Output"}});
    return all;
}

std::span<const Command> all_commands() {
    return command_rows;
}

const Command* find_command(std::string_view name) {
    const auto* found = std::ranges::find(command_rows, name, &Command::name);
    return found == std::end(command_rows) ? nullptr : found;
}

}  // namespace gpuspec::cli
