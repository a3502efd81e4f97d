#pragma once

#include <span>
#include <string_view>

#include "gpuspec/core/text.hpp"

// Every setting, once. Flags, config keys, help, the manual, completions and the schema all come from this
// table.
namespace gpuspec::spec {

// clang-format off
enum class Field {
    Gpu, MinGpuMemory, Quantity, Partition, Key, Resource, Pool, Sharing, MaxClients, GpuMemory, GpuCores, Distinct,
    Cpu, Memory, Disk, Shm, Devices, Machine,
    Platform, Allocator, MigStrategy, RenameShared, DefaultKey, GpuLabel, NoGuards, KubeVersion, Cluster,
    Kind, Name, Namespace, Labels, Replicas, Nodes, Fabric, Image, Command, Args, Ports, Volumes, EnvFrom, Env,
    SecretEnv, Annotations, NodeSelector, Spot, Zones, Tolerations, RuntimeClass, ServiceAccount, Queue, PodSpec,
    Template, Select, Container, From,
    Partitions, Layouts, DynamicMig, MinNodes, MaxNodes, Taints, DriverVersion, NodeClass,
    AutoMode, Driver, SharedCapacity, SharedAttributes, Publishes,
    Aliases, Fractionals
};
// clang-format on

enum class Shape {
    Text,        ///< One value.
    Switch,      ///< A flag without a value; true or false in a file.
    List,        ///< A repeatable flag; a list in a file.
    Pairs,       ///< A repeatable KEY=VALUE flag; a map in a file. Layers merge by key.
    Structured,  ///< One value as a flag; a list or a map in a file.
};

/// The heading that a field's flag stands under.
enum class Group { Request, Target, Workload, Template, Pool, Resource };

/// Where in a config file a key may stand.
enum Place : unsigned { InTarget = 1U, InWorkload = 2U, InPool = 4U, InResource = 8U };

struct FieldInfo {
    Field field;
    std::string_view key;   ///< In a config file.
    std::string_view flag;  ///< Empty if only files have it.
    Shape shape;
    Group group;
    unsigned places;
    std::string_view placeholder;  ///< "TYPE[:N]", or its choices: "mixed|single".
    std::string_view help;
};

std::span<const FieldInfo> fields();
const FieldInfo& info(Field field);
Strings keys_in(Place place);

/// A choice's words, if the placeholder lists them.
Strings choices_in(std::string_view placeholder);

struct Variable {
    std::string_view name;
    Field field;
    bool is_fallback;  ///< It ranks below config files and snapshots.
};

constexpr Variable variables[] = {
    {"GPUSPEC_PLATFORM", Field::Platform, false},
    {"GPUSPEC_ALLOCATOR", Field::Allocator, false},
    {"GPUSPEC_DEFAULT_KEY", Field::DefaultKey, false},
    {"FLYTE_K8S_GPU_RESOURCE_KEY", Field::DefaultKey, true},
};

}  // namespace gpuspec::spec
