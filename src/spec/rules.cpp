#include "gpuspec/spec/rules.hpp"

#include <array>

namespace gpuspec::spec {

const Rule unknown_config_key{
    .name = "unknown-config-key",
    .summary = "A config file has a key that gpuspec does not know",
    .explanation =
        "A misspelt key would otherwise be ignored, and the request would differ from what was meant.",
    .source = "The format gpuspec/v1",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{quantiy: 2}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{quantity: 2}]\n",
};

const Rule invalid_setting{
    .name = "invalid-setting",
    .summary = "A flag, a variable or a config key has a value that it cannot take",
    .explanation = "The message names the setting, the value and the rule that it breaks.",
    .source = "The format gpuspec/v1, and the API server's rules for names and quantities",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{memory: 16GB}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{memory: 16Gi}]\n",
};

const Rule conflicting_settings{
    .name = "conflicting-settings",
    .summary = "Two settings contradict each other, or one needs another",
    .explanation =
        "gpuspec does not guess which was meant. A workload that contradicts its pool is reported with the "
        "position of both.",
    .source = "The format gpuspec/v1",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: 'T4:2', quantity: 4}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: 'T4:2'}]\n",
};

const Rule unknown_name{
    .name = "unknown-name",
    .summary = "A model, machine, named resource or pool does not exist",
    .explanation =
        "`gpuspec list-resources` shows the names. A config file adds models under `accelerators`. A machine "
        "that the catalog lacks is only a warning where the platform is stated.",
    .source = "The catalog",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: H1000}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: H100}]\n",
};

const Rule duplicate_name{
    .name = "duplicate-name",
    .summary = "Two declarations, aliases or generated names collide",
    .explanation =
        "A name must mean one thing. A later config file may replace a declaration, and any file may replace "
        "a built-in one.",
    .source = "The format gpuspec/v1",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "resources: {a: {gpu: T4}, b: {gpu: L4, aliases: [a]}}\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "resources: {a: {gpu: T4}, b: {gpu: L4}}\n",
};

const Rule invalid_fraction{
    .name = "invalid-fraction",
    .summary = "A named resource cannot be divided in that way",
    .explanation = "Each part must have whole GPUs, and lie between nothing and the whole host.",
    .source = "The format gpuspec/v1",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "resources: {a: {gpu: 'L4:6', fractionals: powers-of-two-gpus}}\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "resources: {a: {gpu: 'L4:6', fractionals: {suffixes: {half: 1/2}}}}\n",
};

const Rule profile_not_on_model{
    .name = "profile-not-on-model",
    .summary = "The selected accelerator does not have that partition",
    .explanation =
        "MIG profiles are named for the memory that they hold, so each card has its own. `gpuspec "
        "list-resources partitions` shows them.",
    .source = "NVIDIA's MIG user guide",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: H100, partition: 1g.5gb}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "workloads: [{gpu: H100, partition: 1g.10gb}]\n",
};

const Rule mig_layout_does_not_fit{
    .name = "mig-layout-does-not-fit",
    .summary = "The MIG instances do not fit on one card",
    .explanation =
        "An instance takes consecutive memory slices from one of a few fixed starts, and the instances of a "
        "card cannot overlap.",
    .source = "NVIDIA's MIG user guide",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "pools: [{gpu: A100, partitions: {3g.20gb: 2, 1g.5gb: 1}}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "pools: [{gpu: A100, partitions: {3g.20gb: 1, 1g.5gb: 4}}]\n",
};

const Rule undeclared_capacity{
    .name = "undeclared-capacity",
    .summary = "A device consumes capacity that its pool does not have",
    .explanation =
        "Such a device can never be allocated. Declare the group and the item, with at least the amount that "
        "one device takes.",
    .source = "The resource.k8s.io API",
    .failing =
        "apiVersion: gpuspec/v1\n"
        "pools:\n"
        "- driver: a.example.com\n"
        "  sharedCapacity: [{name: card, items: {memory: 1Gi}}]\n"
        "  publishes: [{name: a, consumes: {card: {memory: 2Gi}}}]\n",
    .passing =
        "apiVersion: gpuspec/v1\n"
        "pools:\n"
        "- driver: a.example.com\n"
        "  sharedCapacity: [{name: card, items: {memory: 2Gi}}]\n"
        "  publishes: [{name: a, consumes: {card: {memory: 2Gi}}}]\n",
};

Rules rules() {
    static constexpr std::array all{&unknown_config_key,   &invalid_setting,         &conflicting_settings,
                                    &unknown_name,         &duplicate_name,          &invalid_fraction,
                                    &profile_not_on_model, &mig_layout_does_not_fit, &undeclared_capacity};
    return all;
}

}  // namespace gpuspec::spec
