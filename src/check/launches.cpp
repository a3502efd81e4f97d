// A container's command, against the GPUs that it has.
#include <utility>

#include <fmt/core.h>

#include "gpuspec/kube/kind_fields.hpp"
#include "gpuspec/launch/launch.hpp"
#include "held_gpus.hpp"

namespace gpuspec::check {

struct LaunchSite {
    launch::Launch launch;  ///< Its place points nowhere.
    Position position;
    ObjectRef object;
    Holding own;
    std::shared_ptr<const Group> group;  ///< Null unless its size is known.
    bool has_shm = false;
};

namespace {

using launch::Launch;
using launch::Reach;

const Rule launch_exceeds_gpus({
    .name = "launch-exceeds-gpus",
    .severity = Severity::Warning,
    .summary = "A command uses more GPUs than its container or its group of pods has",
    .explanation =
        "The pod is scheduled, and then crashes, waits for ever, or puts several workers on one GPU. gpuspec "
        "reads the flags and variables of vLLM, SGLang, TGI, torchrun, accelerate, DeepSpeed and Ray, also "
        "in a "
        "shell's script. It is silent where a value is not literal, or the script is not in the manifest.",
    .source = "The source code of each launcher",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [vllm, serve, /models/llm, --tensor-parallel-size=2]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n"
               "    volumeMounts: [{name: shm, mountPath: /dev/shm}]\n"
               "  volumes: [{name: shm, emptyDir: {medium: Memory}}]\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [vllm, serve, /models/llm, --tensor-parallel-size=2]\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n"
               "    volumeMounts: [{name: shm, mountPath: /dev/shm}]\n"
               "  volumes: [{name: shm, emptyDir: {medium: Memory}}]\n",
});

const Rule idle_gpus({
    .name = "idle-gpus",
    .severity = Severity::Warning,
    .summary = "A command leaves some of its GPUs idle",
    .explanation =
        "Nothing fails, but no other pod can have those GPUs. vLLM, SGLang and torchrun use one GPU unless "
        "they "
        "are told otherwise. If the pod takes a whole node on purpose, or each process drives several GPUs, "
        "ignore this rule for that object.",
    .source = "The source code of each launcher",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [torchrun, train.py]\n"
               "    resources: {limits: {nvidia.com/gpu: 8}}\n"
               "    volumeMounts: [{name: shm, mountPath: /dev/shm}]\n"
               "  volumes: [{name: shm, emptyDir: {medium: Memory}}]\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [torchrun, --nproc-per-node=8, train.py]\n"
               "    resources: {limits: {nvidia.com/gpu: 8}}\n"
               "    volumeMounts: [{name: shm, mountPath: /dev/shm}]\n"
               "  volumes: [{name: shm, emptyDir: {medium: Memory}}]\n",
});

const Rule missing_shared_memory({
    .name = "missing-shared-memory",
    .severity = Severity::Warning,
    .summary = "Several GPU processes have only the default /dev/shm",
    .explanation =
        "A container gets 64 MiB there. NCCL and vLLM's workers pass data through it, and fail with a bus "
        "error "
        "or a system error once it is full. Any volume at /dev/shm will do, and so will `hostIPC`.",
    .source = "containerd, and the guides of vLLM and TGI",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [vllm, serve, /models/llm, --tensor-parallel-size=2]\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/serve:1\n"
               "    command: [vllm, serve, /models/llm, --tensor-parallel-size=2]\n"
               "    resources: {limits: {nvidia.com/gpu: 2}}\n"
               "    volumeMounts: [{name: shm, mountPath: /dev/shm}]\n"
               "  volumes: [{name: shm, emptyDir: {medium: Memory}}]\n",
});

const Rule launch_overrides_nodes({
    .name = "launch-overrides-nodes",
    .severity = Severity::Warning,
    .summary = "A flag of torchrun disagrees with the number of pods in its variable",
    .explanation = "The flag wins, and torchrun says nothing. With `--nnodes 1` each pod trains alone and "
                   "exits with 0, and "
                   "with `--standalone` each waits for ever.",
    .source = "PyTorch 2.14",
    .failing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    command: [torchrun, --standalone, train.py]\n"
               "    env: [{name: PET_NNODES, value: \"2\"}]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "spec:\n"
               "  containers:\n"
               "  - name: main\n"
               "    image: example.com/train:1\n"
               "    command: [torchrun, train.py]\n"
               "    env: [{name: PET_NNODES, value: \"2\"}]\n"
               "    resources: {limits: {nvidia.com/gpu: 1}}\n",
});

const Rule reserved_variable({
    .name = "reserved-variable",
    .summary = "A TrainJob sets a variable that its controller keeps for itself",
    .explanation = "Under a runtime for PyTorch, Kubeflow Trainer's webhook refuses torchrun's five `PET_` "
                   "variables. Use "
                   "`numNodes` and `numProcPerNode`, or torchrun's flags.",
    .source = "The torch plugin of kubeflow/trainer",
    .failing = "apiVersion: trainer.kubeflow.org/v1alpha1\n"
               "kind: TrainJob\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  runtimeRef: {name: torch-distributed}\n"
               "  trainer:\n"
               "    env: [{name: PET_NNODES, value: \"2\"}]\n"
               "    resourcesPerNode: {limits: {nvidia.com/gpu: 1}}\n",
    .passing = "apiVersion: trainer.kubeflow.org/v1alpha1\n"
               "kind: TrainJob\n"
               "metadata: {name: train}\n"
               "spec:\n"
               "  runtimeRef: {name: torch-distributed}\n"
               "  trainer:\n"
               "    numNodes: 2\n"
               "    resourcesPerNode: {limits: {nvidia.com/gpu: 1}}\n",
});

void check_reserved_variables(const Context& context) {
    const Node& spec = context.object["spec"];
    if (!kube::is_kind(context.object, "trainer.kubeflow.org", "TrainJob") ||
        spec["runtimeRef"]["name"].text() != kube::stock_torch_runtime) {
        return;
    }
    for (const Node& variable : spec["trainer"]["env"].items()) {
        if (const Node& name = variable["name"]; kube::torchrun_variables.find(name.text())) {
            context.report(
                reserved_variable, name.offset(),
                fmt::format("the controller sets {} itself, and refuses a TrainJob that does", name.text()),
                "leave it out; a flag of torchrun wins over its variable");
        }
    }
}

bool has_shared_memory(const Node& object, const kube::PodView& pod, const kube::Container& container) {
    const auto covers_shm = [](const Node& mount) {
        const std::string& path = mount["mountPath"].text();
        return kube::is_shm_path(path) || path == "/dev" || kube::is_placeholder(path);
    };
    const Node& mounts = (*container.node)["volumeMounts"];
    const Node& host_ipc = pod.field("hostIPC");
    return pod.is_partial || pod.may_be_completed || host_ipc.is_true() || host_ipc.is_string() ||
           (mounts.is_set() && !mounts.is_list()) || std::ranges::any_of(mounts.items(), covers_shm) ||
           pod.annotations().has("io.kubernetes.cri-o.ShmSize") ||
           kube::ray_gpus_path(object, pod, container).has_value();
}

/// The flag within a script, where the file holds that script.
Position position_of(const launch::Place& place, const Source& source, Offset otherwise) {
    if (place.node == nullptr || place.node->offset() == 0) {
        return source.position(otherwise);
    }
    const std::string& text = place.node->text();
    const std::size_t at = text.rfind(place.spelling);
    if (!contains(text, " ") || place.spelling.empty() || at == std::string::npos) {
        return source.position(place.node->offset());
    }
    return document::source_of(source, *place.node).position(static_cast<Offset>(at));
}

class Assessor {
public:
    Assessor(const Links& links, Diagnostics& diagnostics) : links_(links), diagnostics_(diagnostics) {}

    void assess(const LaunchSite& site) {
        const std::optional<GpuCount> own = count_gpus(site.own, links_);
        // A container without any may run on CPUs, or see its node's GPUs by other means.
        if (!own || (own->gpus == 0 && site.launch.reach == Reach::Container)) {
            return;
        }
        if (site.launch.reach == Reach::Container) {
            const bool is_narrowed = site.launch.visible && *site.launch.visible < own->gpus;
            compare(site, is_narrowed ? GpuCount{*site.launch.visible} : *own,
                    is_narrowed ? "its CUDA_VISIBLE_DEVICES" : "the container");
            check_pods(site, *own);
        } else if (const std::optional<GpuCount> all = count_group(site); all && all->gpus > 0) {
            compare(site, {all->gpus, all->is_exclusive && site.group->has_one_task},
                    fmt::format("its group of {} pods", site.group->pods));
        }
        check_shared_memory(site, *own);
    }

private:
    void report(const LaunchSite& site, const Rule& rule, std::string message, std::string help) {
        diagnostics_.push_back(
            {&rule, rule.severity, site.position, site.object, std::move(message), std::move(help)});
    }

    std::optional<GpuCount> count_group(const LaunchSite& site) {
        if (!site.group) {
            return std::nullopt;
        }
        const auto [known, is_new] = groups_.try_emplace(site.group.get());
        if (is_new) {
            known->second = count_gpus(*site.group, links_);
        }
        return known->second;
    }

    void compare(const LaunchSite& site, GpuCount held, std::string_view holder) {
        const Launch& launch = site.launch;
        const std::int64_t used = launch.gpus.value_or(held.gpus);
        const std::string_view each = launch.pods > 1 ? " in each pod" : "";
        if (used > held.gpus) {
            report(site, launch_exceeds_gpus,
                   fmt::format("{} is told to use {} GPUs{} ({}), but {} has {}", launch.program, used, each,
                               launch.arithmetic, holder, held.gpus),
                   fmt::format("give {} {} GPUs, or lower {}", holder, used, launch.setting));
        } else if (used < held.gpus && held.is_exclusive && !launch.may_use_more) {
            report(site, idle_gpus,
                   fmt::format("{} uses {}{} ({}), but {} has {}, which leaves {} idle", launch.program,
                               count_of(used, "GPU"), each, launch.arithmetic, holder, held.gpus,
                               held.gpus - used),
                   fmt::format("raise {}, or give {} {}", launch.setting, holder, count_of(used, "GPU")));
        }
    }

    void check_pods(const LaunchSite& site, GpuCount own) {
        const Launch& launch = site.launch;
        if (site.group && launch.pods > site.group->pods) {
            const std::int64_t each = launch.gpus.value_or(own.gpus);
            report(site, launch_exceeds_gpus,
                   fmt::format("{} waits for {} GPUs ({} x {} in each pod), but its group has {} pods",
                               launch.program, launch.pods * std::min<std::int64_t>(each, INT32_MAX),
                               launch.pods_setting, each, site.group->pods),
                   fmt::format("run {} pods, or tell it of {}", launch.pods, site.group->pods));
        } else if (!launch.overridden.empty()) {
            report(site, launch_overrides_nodes,
                   fmt::format("{} follows {} and not {}, so its pods do not all meet", launch.program,
                               launch.pods_setting, launch.overridden),
                   "leave the flag out, or make the two agree");
        }
    }

    void check_shared_memory(const LaunchSite& site, GpuCount own) {
        const Launch& launch = site.launch;
        const std::int64_t processes = std::min(launch.gpus.value_or(own.gpus), own.gpus);
        if (processes > 1 && launch.shares_memory && !site.has_shm) {
            report(site, missing_shared_memory,
                   fmt::format("{} runs {} GPU processes here ({}), and they share a /dev/shm of only 64 MiB",
                               launch.program, processes, launch.arithmetic),
                   "mount an emptyDir with medium: Memory at /dev/shm, as 'gpuspec render --shm auto' does");
        }
    }

    const Links& links_;
    Diagnostics& diagnostics_;
    std::map<const Group*, std::optional<GpuCount>> groups_;
};

/// Most launches are sound, and need not be kept. But a later document may define a claim of its own or of
/// its group.
void keep_unless_sound(LaunchSite site, Links& links) {
    const bool is_decided = site.own.claims.empty() && !site.group;
    Diagnostics found;
    if (is_decided) {
        Assessor(links, found).assess(site);
    }
    if (!is_decided || !found.empty()) {
        links.launches.push_back(std::make_shared<const LaunchSite>(std::move(site)));
    }
}

}  // namespace

void note_launches(const Context& context) {
    check_reserved_variables(context);
    std::optional<std::map<int, std::shared_ptr<const Group>>> groups;
    for (const kube::PodView& pod : context.subject.pods) {
        // The controller of an unknown kind may add flags, and pods for them.
        if (!pod.is_known_kind) {
            continue;
        }
        std::vector<Holding> holdings;
        for (std::size_t index = 0; index < pod.containers.size(); ++index) {
            const kube::Container& container = pod.containers[index];
            for (Launch& launch : launch::find_launches(context.object, pod, container)) {
                if (holdings.empty()) {
                    holdings = read_holdings(context, pod);
                }
                if (!groups) {
                    groups = read_groups(context);
                }
                const auto group = pod.gang ? groups->find(pod.gang->gang) : groups->end();
                Position position = position_of(std::exchange(launch.place, {}), context.subject.source,
                                                container.node->offset());
                keep_unless_sound({std::move(launch), std::move(position), context.subject.ref,
                                   holdings[index], group == groups->end() ? nullptr : group->second,
                                   has_shared_memory(context.object, pod, container)},
                                  context.links);
            }
        }
    }
}

void settle_launches(const Links& links, Diagnostics& diagnostics) {
    Assessor assessor(links, diagnostics);
    for (const auto& site : links.launches) {
        assessor.assess(*site);
    }
}

}  // namespace gpuspec::check
