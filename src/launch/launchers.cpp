// Sources: each program's own parser of arguments. For vLLM, config/parallel.py and engine/arg_utils.py; for
// SGLang, srt/server_args.py; for TGI, launcher/src/main.rs; for torchrun, distributed/run.py; for
// accelerate, commands/launch.py; for DeepSpeed, launcher/runner.py.
#include "launchers.hpp"

#include <fmt/core.h>

#include "gpuspec/kube/kind_fields.hpp"

namespace gpuspec::launch {
namespace {

using MaybeLaunch = std::optional<Launch>;

/// The product of those that are given. Each is 1 by default, and `usual` names the first.
MaybeLaunch multiply(const std::vector<Setting>& factors, std::string_view usual) {
    Launch launch{.setting = std::string(usual)};
    std::int64_t product = 1;
    Strings terms;
    for (const Setting& factor : factors) {
        if (!factor.is_given()) {
            continue;
        }
        const std::optional<std::int64_t> count = factor.count();
        if (!count) {
            return std::nullopt;
        }
        if (product == 1 && (*count > 1 || terms.empty())) {
            launch.setting = factor.name;
            launch.place = factor.place();
        }
        product *= *count;
        terms.push_back(factor.to_string());
    }
    launch.gpus = product;
    launch.arithmetic = terms.empty() ? fmt::format("{} is 1 by default", usual) : join(terms, " x ");
    return launch;
}

/// The default of a launcher that starts a process for each GPU.
Launch every_gpu() {
    return {.arithmetic = "one for each GPU"};
}

void wait_for(Launch& launch, const Setting& pods) {
    if (const std::optional<std::int64_t> count = pods.count()) {
        launch.pods = *count;
        launch.pods_setting = pods.to_string();
    }
}

/// Divides a count among the pods that a launcher is told of. If that number is not literal, the group's is
/// it.
MaybeLaunch spread(MaybeLaunch launch, const Setting& pods) {
    if (!launch || !launch->gpus || !pods.is_given() || pods.count() == 1) {
        return launch;
    }
    wait_for(*launch, pods);
    if (launch->pods == 1) {
        launch->reach = Reach::Group;
        launch->may_use_more = true;
        return launch;
    }
    launch->arithmetic += fmt::format(" / {}", launch->pods_setting);
    launch->may_use_more = launch->may_use_more || *launch->gpus % launch->pods != 0;
    launch->gpus = (*launch->gpus + launch->pods - 1) / launch->pods;
    return launch;
}

bool is_above_one(const Setting& setting) {
    return setting.count() > 1;
}

/// The GPUs that it takes for each index of a list such as "0,1,3" to exist.
MaybeLaunch count_indices(const Setting& setting, std::string_view list) {
    const auto indices = split(list, ',');
    if (indices.empty() ||
        !std::ranges::all_of(indices, [](auto index) { return parse_integer(index) >= 0; })) {
        return std::nullopt;
    }
    std::int64_t reached = 0;
    for (const std::string_view index : indices) {
        reached = std::max(reached, std::min<std::int64_t>(parse_integer(index).value_or(0), INT32_MAX) + 1);
    }
    return Launch{.gpus = reached,
                  .arithmetic = setting.to_string(),
                  .setting = setting.name,
                  .place = setting.place(),
                  .shares_memory = indices.size() > 1,
                  .may_use_more = reached != std::ssize(indices)};
}

MaybeLaunch read_vllm(const Arguments& arguments, const Surroundings& surroundings) {
    const Setting tensor = arguments.flag("tensor-p[arallel-size]|tp");
    const Setting pipeline = arguments.flag("pipeline-p[arallel-size]|pp");
    const Setting context = arguments.flag("prefill-c[ontext-parallel-size]|pcp");
    const Setting local = arguments.flag("data-parallel-size-l[ocal]|dpl");
    const Setting pods = arguments.flag("nnod[es]|n");
    const Setting backend = arguments.flag("distributed-e[xecutor-backend]");
    const Setting data_backend = arguments.flag("data-parallel-backend|dpb");
    const auto may_be_ray = [](const Setting& each) { return each.is_given() && each.value.text != "mp"; };
    const bool is_one_replica = arguments.has("data-parallel-rank|dpn|data-parallel-external-lb|dpe");
    // Either this pod's replicas are stated and nothing else spreads them, or it has an even share of all.
    const bool is_share_unclear =
        local.is_given() || is_one_replica
            ? pods.is_given() || may_be_ray(data_backend)
            : arguments.has("data-parallel-start-rank|dpr|data-parallel-hybrid-lb|dph");
    if (is_share_unclear || arguments.has("config|omni")) {
        return std::nullopt;
    }
    const Setting all = is_one_replica ? Setting() : arguments.flag("data-parallel-size|dp", "VLLM_DP_SIZE");
    MaybeLaunch launch =
        multiply({tensor, pipeline, context, local.is_given() ? local : all}, "--tensor-parallel-size");
    if (!launch) {
        return std::nullopt;
    }
    launch->shares_memory = is_above_one(tensor) || is_above_one(pipeline) || is_above_one(context);
    launch->may_use_more =
        !all.is_given() && !local.is_given() && !is_one_replica && !arguments.shows_all_variables();
    if (pods.is_given()) {
        return spread(launch, pods);
    }
    const bool names_ray = may_be_ray(backend) || may_be_ray(data_backend) || arguments.has("worker-use-ray");
    // Old releases turn to Ray by themselves when a node has too few GPUs.
    const bool takes_ray = names_ray || !backend.is_given();
    if (takes_ray &&
        (surroundings.may_join_ray || (names_ray && (surroundings.has_peers || !surroundings.is_alone)))) {
        launch->reach = Reach::Group;
    }
    return launch;
}

MaybeLaunch read_sglang(const Arguments& arguments, const Surroundings& /*surroundings*/) {
    const Setting tensor = arguments.flag("tp[-size]|tensor-p[arallel-size]");
    const Setting pipeline = arguments.flag("pp[-size]|pipeline-p[arallel-size]");
    const Setting data =
        arguments.has("enable-dp-a[ttention]") ? Setting() : arguments.flag("dp[-size]|data-p[arallel-size]");
    MaybeLaunch launch =
        arguments.has("config|use-ray") ? std::nullopt : multiply({tensor, pipeline, data}, "--tp-size");
    if (launch) {
        launch->shares_memory = is_above_one(tensor) || is_above_one(pipeline);
        launch->may_use_more = arguments.has("base-gpu-id|gpu-id-step");
    }
    launch = spread(launch, arguments.flag("nnod[es]"));
    if (const Setting first = arguments.flag("base-gpu-id");
        launch && launch->reach == Reach::Container && first.count()) {
        launch->gpus = launch->gpus.value_or(1) + first.count().value_or(0);
        launch->arithmetic += " + " + first.to_string();
    }
    return launch;
}

MaybeLaunch read_tgi(const Arguments& arguments, const Surroundings& /*surroundings*/) {
    const Setting shards = arguments.flag("num-shard", "NUM_SHARD");
    const Setting sharded = arguments.flag("sharded", "SHARDED");
    if (shards.is_given()) {
        return multiply({shards}, "--num-shard");
    }
    if (!sharded.is_given()) {
        return arguments.shows_all_variables() ? MaybeLaunch(every_gpu()) : std::nullopt;
    }
    const bool is_on = sharded.value.text == "true";
    if (!is_on && sharded.value.text != "false") {
        return std::nullopt;
    }
    return Launch{.gpus = is_on ? 2 : 1,
                  .arithmetic = sharded.to_string() + (is_on ? " takes 2 or more" : ""),
                  .setting = sharded.name,
                  .place = sharded.place(),
                  .may_use_more = is_on};
}

MaybeLaunch read_torchrun(const Arguments& arguments, const Surroundings& /*surroundings*/) {
    constexpr std::string_view nodes_variable = kube::torchrun_variables[kube::TorchrunVariable::Nodes];
    const Setting processes =
        arguments.flag("nproc-[per-node]", kube::torchrun_variables[kube::TorchrunVariable::Processes]);
    const bool counts_gpus = processes.value.text == "auto" || processes.value.text == "gpu";
    MaybeLaunch launch = counts_gpus ? every_gpu() : multiply({processes}, "--nproc-per-node");
    if (launch) {
        launch->may_use_more = !processes.is_given() && !arguments.shows_all_variables();
        Setting pods = arguments.flag("nnod[es]", nodes_variable);
        const Setting told = arguments.variable(nodes_variable);
        const Setting standalone = arguments.flag("standalone");
        if (standalone.is_given() && told.count() > 1) {
            launch->pods_setting = standalone.name;
            launch->overridden = told.to_string();
            return launch;
        }
        if (pods.count() && told.count() && pods.count() != told.count()) {
            launch->overridden = told.to_string();
        }
        // An elastic job starts with the first number of MIN:MAX.
        pods.value.text.resize(std::min(pods.value.text.find(':'), pods.value.text.size()));
        wait_for(*launch, pods);
    }
    return launch;
}

MaybeLaunch read_accelerate(const Arguments& arguments, const Surroundings& surroundings) {
    const Setting processes = arguments.flag("num-processes");
    const Setting machines = arguments.flag("num-machines");
    const Setting indices = arguments.flag("gpu-ids");
    // A config file, which the image may hold too, fills in the flags that are not given.
    const bool may_span = surroundings.has_peers || arguments.has("config-file|machine-rank|main-process-ip");
    if (arguments.has("cpu|tpu|deepspeed-hostfile") || (!machines.is_given() && may_span)) {
        return std::nullopt;
    }
    if (processes.is_given()) {
        return spread(multiply({processes}, "--num_processes"), machines);
    }
    if (arguments.has("config-file") || machines.is_given()) {
        return std::nullopt;
    }
    return indices.is_given() && indices.value.text != "all" ? count_indices(indices, indices.value.text)
                                                             : every_gpu();
}

MaybeLaunch read_deepspeed(const Arguments& arguments, const Surroundings& /*surroundings*/) {
    constexpr std::string_view own_host = "localhost:";
    const Setting gpus = arguments.flag("num-g[pus]|num-accelerators");
    const Setting included = arguments.flag("include|i");
    const Setting hosts = arguments.flag("num-nodes");
    if (arguments.has("hostfile|H|exclude|e|launcher|no-ssh") || (hosts.is_given() && hosts.count() != 1)) {
        return std::nullopt;
    }
    if (included.is_given()) {
        const std::string_view text = included.value.text;
        return text.starts_with(own_host) ? count_indices(included, text.substr(own_host.size()))
                                          : std::nullopt;
    }
    return gpus.is_given() && gpus.value.text != "-1" ? multiply({gpus}, "--num_gpus") : every_gpu();
}

MaybeLaunch read_ray(const Arguments& arguments, const Surroundings& /*surroundings*/) {
    return ray_launch(arguments.flag("num-gpus"));
}

constexpr Launcher rows[] = {
    {"vLLM",
     "vllm serve|vllm.entrypoints.cli.main "
     "serve|vllm.entrypoints.openai.api_server|vllm.entrypoints.api_server",
     "vllm-openai",
     {},
     read_vllm},
    {"SGLang", "sglang serve|sglang.launch_server", "", {}, read_sglang},
    {"TGI", "text-generation-launcher", "text-generation-inference", {}, read_tgi},
    {"torchrun",
     "torchrun|torch.distributed.run|torch.distributed.launch",
     "",
     {true, "standalone|m|module|no-python|run-path|use-env|virtual-local-rank"},
     read_torchrun},
    {"accelerate",
     "accelerate launch|accelerate-launch|accelerate.commands.launch",
     "",
     {true,
      "cpu|tpu|multi-gpu|m|module|no-python|q|quiet|debug|same-network|enable-cpu-affinity|ipex|use-xpu|"
      "use-deepspeed|use-fsdp|use-megatron-lm|use-parallelism-config"},
     read_accelerate},
    {"DeepSpeed",
     "deepspeed|deepspeed.launcher.runner",
     "",
     {true,
      "module|no-python|no-local-rank|no-ssh|no-ssh-check|force-multi|save-pid|bind-cores-to-rank|elastic-"
      "training"},
     read_deepspeed},
    {"Ray", "ray start", "", {}, read_ray},
};

}  // namespace

std::optional<Launch> ray_launch(const Setting& gpus) {
    MaybeLaunch launch = gpus.is_given() ? multiply({gpus}, "--num-gpus") : std::nullopt;
    if (launch) {
        launch->program = "Ray";
        launch->shares_memory = false;
    }
    return launch;
}

std::span<const Launcher> launchers() {
    return rows;
}

}  // namespace gpuspec::launch
