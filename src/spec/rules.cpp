// The rules that every reader of settings reports.
#include "gpuspec/spec/rules.hpp"

namespace gpuspec::spec {

const Rule invalid_setting({
    .name = "invalid-setting",
    .summary = "A flag, a variable or a config key has a value that it cannot take",
    .explanation = "The message names the setting, the value and the rule that it breaks.",
    .source = "The format gpuspec/v1, and the API server's rules for names and quantities",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{memory: 16GB}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{memory: 16Gi}]\n",
});

const Rule conflicting_settings({
    .name = "conflicting-settings",
    .summary = "Two settings contradict each other, or one needs another",
    .explanation =
        "gpuspec does not guess which was meant. A workload that contradicts its pool is reported with the "
        "position of both.",
    .source = "The format gpuspec/v1",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: 'T4:2', quantity: 4}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: 'T4:2'}]\n",
});

const Rule unknown_name({
    .name = "unknown-name",
    .summary = "A model, machine, named resource or pool does not exist",
    .explanation =
        "`gpuspec list-resources` shows the names. A config file adds models under `accelerators`. A machine "
        "that the catalog lacks is only a warning where the platform is stated.",
    .source = "The catalog",
    .failing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: H1000}]\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "workloads: [{gpu: H100}]\n",
});

const Rule duplicate_name({
    .name = "duplicate-name",
    .summary = "Two declarations, aliases or generated names collide",
    .explanation =
        "A name must mean one thing. A later config file may replace a declaration, and any file may replace "
        "a built-in one.",
    .source = "The format gpuspec/v1",
    .failing = "apiVersion: gpuspec/v1\n"
               "resources: {a: {gpu: T4}, b: {gpu: L4, aliases: [a]}}\n",
    .passing = "apiVersion: gpuspec/v1\n"
               "resources: {a: {gpu: T4}, b: {gpu: L4}}\n",
});

}  // namespace gpuspec::spec
