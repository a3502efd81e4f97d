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
    "gpuspec render --gpu H100:8 --nodes 4 --platform eks --image example.com/train:1 -- torchrun train.py",
    "gpuspec render --template job.yaml --platform gke",
    "gpuspec render --template k8s/ --allocator dra --write",
    "gpuspec render --kind node-pool --platform gke --gpu A100 --partition 1g.5gb",
    "gpuspec render --kind snapshot --live > snapshot.json"};
constexpr std::string_view validate_examples[] = {
    "gpuspec validate --pending --live", "gpuspec validate k8s/ -o github", "gpuspec validate k8s/ --fix",
    "helm template ./chart | gpuspec validate - --cluster snapshot.json"};
constexpr std::string_view list_examples[] = {"gpuspec list-resources partitions --gpu H100",
                                              "gpuspec list-resources holders --live",
                                              "gpuspec list-resources rules unknown-resource-key"};

constexpr Command command_rows[] = {
    {Resolve, "resolve", "Print the resource key for a GPU request", "",
     "Prints the Kubernetes resource key that a pod must ask for. That is --key if it is given, or else the "
     "key of the partition, the default key or the platform's own, in this order. The formats other than "
     "text add the selectors, tolerations and amounts that go with the key.",
     resolve_examples, commands::resolve},
    {Render, "render", "Print manifests for a workload or a pool, or change existing ones", "[-- COMMAND...]",
     "Prints a Pod, a Job or another workload that lands on the requested hardware. With --nodes, its pods "
     "work as one job. A pool kind, such as --kind node-pool, prints what sets up the nodes instead. With "
     "--template, it changes the GPU part of existing manifests, and --write puts the result back in their "
     "files. With --kind snapshot, it saves a cluster for later use with --cluster. After an error it prints "
     "nothing on standard output, and changes no file.",
     render_examples, commands::render},
    {Validate, "validate", "Check manifests, config files, a request, or a cluster's waiting pods",
     "[PATH...]",
     "Finds the GPU faults in files, directories and standard input (-). With --cluster or --live, it also "
     "says whether each workload would schedule. With --pending, it explains why the cluster's own pods are "
     "waiting. Given the flags of a request and no path, it checks that request.",
     validate_examples, commands::validate},
    {ListResources, "list-resources",
     "List GPUs, partitions, machines, named resources, platforms, rules, or what a cluster has",
     "[gpus|partitions|machines|named|platforms|rules|cluster|pools|nodes|holders] [PATTERN]",
     "Lists one topic, or without one the GPUs and the named resources. A pattern is a glob or a part of a "
     "name. "
     "For nodes and holders, it may match any column. The exact name of a rule prints its whole explanation.",
     list_examples, commands::list_resources},
};

struct FlagRow {
    unsigned commands;
    Option option;
};

constexpr unsigned all_but_list = Resolve | Render | Validate;
constexpr unsigned all = all_but_list | ListResources;
constexpr bool repeats = true;
constexpr std::string_view format_help = "The format. The default is the first";

// The flags that are no settings, in the order of the help. `read_options` in parse.cpp reads each.
// clang-format off
constexpr FlagRow flag_rows[] = {
    {all, {"--live", "", "", "Read the cluster by running kubectl", "Cluster"}},
    {all, {"--context", "", "NAME", "The context that kubectl uses", "Cluster"}},
    {all, {"--kubeconfig", "", "FILE", "The file that kubectl uses", "Cluster"}},
    {all, {"--request-timeout", "", "SECONDS", "How long the cluster may take to answer. Default 20", "Cluster"}},
    {Validate, {"--pending", "", "", "Explain the cluster's own waiting accelerator work", "Checks"}},
    {Validate, {"--together", "", "", "Judge the workloads as if all were applied, in the order of the input", "Checks"}},
    {Validate, {"--require-fit", "", "", "Treat every verdict other than fits as an error", "Checks"}},
    {Validate, {"--fix", "", "", "Fix the findings that have one certain cure, and report the rest", "Checks"}},
    {Validate, {"--exclude", "", "GLOB", "Skip the paths that match", "Checks", repeats}},
    {Validate, {"--skip-unrelated", "", "", "Pass over documents that cannot concern accelerators, also in named files", "Checks"}},
    {Validate, {"--no-skip-unrelated", "", "", "Parse every document, also in directories", "Checks"}},
    {Validate, {"--baseline", "", "FILE", "An earlier JSON report, whose findings are not reported again", "Checks"}},
    {Validate, {"--no-inline-ignore", "", "", "Disregard gpuspec/ignore annotations", "Checks"}},
    {Validate, {"--allow-empty", "", "", "Pass even if no object is found", "Checks"}},
    {all_but_list, {"--ignore", "", "RULE", "Silence a rule, or several with commas", "Checks", repeats}},
    {Render, {"--write", "", "", "Change the files of --template in place, and print nothing", "Files"}},
    {Render, {"--exclude", "", "GLOB", "Skip the paths that match, in a directory of --template", "Files", repeats}},
    {all_but_list, {"--stdin-name", "", "NAME", "What findings call standard input", "Files"}},
    {all_but_list, {"--only", "", "NAME", "Take one workload or pool of the config file", "Files"}},
    {Validate, {"--file", "-f", "FILE", "A path to check, like PATH", "Files", repeats}},
    {Resolve | Render | ListResources,
     {"--file", "-f", "FILE", "A config file; flags override its entries", "Files", repeats}},
    {all, {"--config", "", "FILE", "A project file in place of .gpuspec.yaml; later ones win", "Files", repeats}},
    {all, {"--no-config", "", "", "Look for no project file", "Files"}},
    {Resolve, {"--output", "-o", "text|json|yaml|env", format_help, "Output"}},
    {Render, {"--output", "-o", "yaml|json|diff|hcl|tfvars|gcloud|az",
              "The format. Default yaml, and hcl for a GKE or AKS node pool. diff shows what --write would do", "Output"}},
    {Validate, {"--output", "-o", "text|json|sarif|github|junit|diff",
                "The format. Default text. diff shows what --fix would do", "Output"}},
    {ListResources, {"--output", "-o", "table|name|json|yaml", format_help, "Output"}},
    {Resolve | Render, {"--explain", "", "", "Tell each step and assumption on standard error", "Output"}},
    {Validate, {"--explain", "", "", "List on standard error the files that were checked only in part", "Output"}},
    {all, {"--strict", "", "", "Fail on warnings too", "Output"}},
    {all, {"--color", "", "auto|always|never", "Colour in findings. Default auto, which honours NO_COLOR", "Output"}},
    {all, {"--jobs", "-j", "N", "Threads. Default: one for each core, up to 8", "Output"}},
    {all, {"--version", "", "", "Print the version", "Output"}},
    {all, {"--help", "-h", "", "Print this help", "Output"}},
};
// clang-format on

bool takes(CommandId command, const spec::FieldInfo& setting) {
    switch (command) {
    case Resolve:
        return setting.group == Group::Request || setting.group == Group::Target;
    case Validate:
        return setting.group != Group::Template;
    case ListResources:
        return setting.field == Field::Gpu || setting.field == Field::Cluster ||
               setting.field == Field::Namespace;
    case Render:
        break;
    }
    return true;
}

std::string_view help_of(CommandId command, const spec::FieldInfo& setting) {
    if (command != ListResources || setting.field == Field::Cluster) {
        return setting.help;
    }
    return setting.field == Field::Gpu ? "Show only what has this model"
                                       : "Show only the pods of this namespace";
}

Option option_of(CommandId command, const spec::FieldInfo& setting) {
    return {.flag = setting.flag,
            .short_flag = setting.field == Field::Namespace ? "-n" : "",
            .placeholder = setting.placeholder,
            .help = help_of(command, setting),
            .heading = headings[setting.group],
            .repeats = setting.shape == spec::Shape::List || setting.shape == spec::Shape::Pairs ||
                       setting.field == Field::PodSpec,
            .field = setting.field};
}

}  // namespace

std::vector<Option> Command::options() const {
    std::vector<Option> taken;
    for (const spec::FieldInfo& setting : spec::fields()) {
        if (!setting.flag.empty() && takes(id, setting)) {
            taken.push_back(option_of(id, setting));
        }
    }
    for (const FlagRow& row : flag_rows) {
        if ((row.commands & id) != 0) {
            taken.push_back(row.option);
        }
    }
    // Its users seldom describe a request.
    if (id == Validate) {
        constexpr std::array leading{"Checks", "Cluster", "Target", "Files", "Output"};
        std::ranges::stable_sort(
            taken, {}, [&](const Option& option) { return std::ranges::find(leading, option.heading); });
    }
    return taken;
}

std::span<const Command> all_commands() {
    return command_rows;
}

const Command* find_command(std::string_view name) {
    const auto* found = std::ranges::find(command_rows, name, &Command::name);
    return found == std::end(command_rows) ? nullptr : found;
}

}  // namespace gpuspec::cli
