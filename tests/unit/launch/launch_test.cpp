#include "gpuspec/launch/launch.hpp"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"

using namespace gpuspec;
using document::Node;

namespace {

/// "vLLM 4", with "+" where it may use more, "all" for every GPU, and " in a group" or " x2" for several
/// pods.
std::string launches_of(const Node& container) {
    const Node pod = Node::map({{"apiVersion", "v1"},
                                {"kind", "Pod"},
                                {"spec", Node::map({{"containers", Node::list({container})}})}});
    const std::vector<kube::PodView> pods = kube::find_pods(pod);
    Strings found;
    for (const launch::Launch& each :
         launch::find_launches(pod, pods.front(), pods.front().containers.front())) {
        found.push_back(
            fmt::format("{} {}{}{}{}", each.program, each.gpus ? std::to_string(*each.gpus) : "all",
                        each.may_use_more ? "+" : "", each.reach == launch::Reach::Group ? " in a group" : "",
                        each.pods > 1 ? fmt::format(" x{}", each.pods) : ""));
    }
    return join(found, ", ");
}

std::string in_container(const std::string& fields) {
    Node container = document::parse_embedded("{" + fields + "}");
    REQUIRE(container.is_map());
    container.set("image", container.has("image") ? container["image"] : Node("example.com/app:1"));
    return launches_of(container);
}

std::string in_shell(const std::string& script, const std::string& variables = "[]") {
    return launches_of(Node::map({{"image", "example.com/app:1"},
                                  {"command", Strings{"/bin/bash", "-c", script}},
                                  {"env", document::parse_embedded(variables)}}));
}

using Rows = std::vector<std::pair<std::string, std::string>>;

void check_scripts(const Rows& rows) {
    for (const auto& row : rows) {
        CAPTURE(row.first);
        CHECK(in_shell(row.first) == row.second);
    }
}

}  // namespace

TEST_CASE("vLLM multiplies its parallel sizes") {
    check_scripts({
        {"vllm serve m", "vLLM 1"},
        {"vllm serve m -tp 2 -pp=3 --prefill_context_parallel_size 5 -dp 7", "vLLM 210"},
        {"vllm serve m --tensor-parallel 4", "vLLM 4"},
        {"vllm serve m -tp 8 --tensor-parallel-size=2", "vLLM 2"},
        {"vllm serve m -tp 4 --enable-expert-parallel --decode-context-parallel-size 2", "vLLM 4"},
        {"VLLM_DP_SIZE=2 vllm serve m -tp 4", "vLLM 8"},
        {"vllm serve m -tp 2 --data-parallel-size 16 --data-parallel-size-local 4", "vLLM 8"},
        {"vllm serve m -tp 2 -dp 16 --data-parallel-rank $RANK", "vLLM 2"},
        {"vllm serve m -tp 8 -pp 2 --nnodes 2", "vLLM 8 x2"},
        {"vllm serve m -tp 8 -pp 2 --nnodes $N", "vLLM 16+ in a group"},
        {"python3.12 -u -m vllm.entrypoints.openai.api_server --model m -tp 2", "vLLM 2"},
        {"vllm serve m -tp 2 --config c.yaml", ""},
        {"vllm serve m -dp 4 -dpl 0", ""},
        {"vllm serve m -dp 16 --data-parallel-start-rank 8", ""},
        {"vllm bench serve --model m", ""},
    });
}

TEST_CASE("vLLM reaches other pods only where a Ray cluster may be running") {
    check_scripts({
        {"vllm serve m -tp 16 --distributed-executor-backend ray", "vLLM 16"},
        {"RAY_ADDRESS=head:6379 vllm serve m -tp 16 --distributed-executor-backend ray",
         "vLLM 16 in a group"},
        {"ray start --head; vllm serve m -tp 16", "vLLM 16 in a group"},
        {"bash /workspace/multi-node-serving.sh leader; vllm serve m -tp 16", "vLLM 16+ in a group"},
        {"ray start --head; vllm serve m -tp 16 --distributed-executor-backend mp", "vLLM 16"},
        {"python download.py && vllm serve m -tp 16", "vLLM 16+"},
    });
}

TEST_CASE("each other launcher has its own arithmetic") {
    check_scripts({
        {"python -m sglang.launch_server --tp 2 --dp-size 2 --pp 2", "SGLang 8"},
        {"sglang serve --tp-size 8 --dp 8 --enable-dp-attention", "SGLang 8"},
        {"sglang serve --tp 16 --nnodes 2", "SGLang 8 x2"},
        {"sglang serve --tp 2 --base-gpu-id 2", "SGLang 4+"},
        {"text-generation-launcher", "TGI all"},
        {"NUM_SHARD=4 text-generation-launcher --num-shard 2", "TGI 2"},
        {"SHARDED=false text-generation-launcher", "TGI 1"},
        {"text-generation-launcher --sharded true", "TGI 2+"},
        {"torchrun t.py", "torchrun 1"},
        {"torchrun --standalone --nproc_per_node gpu t.py", "torchrun all"},
        {"python -m torch.distributed.run --nnodes 2:4 --nproc-per-node 8 t.py", "torchrun 8 x2"},
        {"torchrun --nproc-per-node cpu t.py", ""},
        {"accelerate launch --multi_gpu t.py", "accelerate all"},
        {"accelerate launch --num_processes 16 --num_machines 2 t.py", "accelerate 8 x2"},
        {"accelerate launch --gpu_ids 0,1 t.py", "accelerate 2"},
        {"accelerate launch --config_file c.yaml --num_processes 16 t.py", ""},
        {"accelerate launch --cpu --num_processes 16 t.py", ""},
        {"deepspeed t.py", "DeepSpeed all"},
        {"deepspeed --include localhost:0,1,2 t.py", "DeepSpeed 3"},
        {"deepspeed --hostfile h --num_gpus 8 t.py", ""},
        {"ray start --num-gpus=4 --block", "Ray 4"},
        {"ray start --head --num-gpus=0", ""},
    });
}

TEST_CASE("a training launcher's flags end at its script") {
    check_scripts({
        {"torchrun --nproc-per-node 2 t.py --nproc-per-node 8", "torchrun 2"},
        {"torchrun --standalone train --nproc-per-node 8", "torchrun 1"},
        {"torchrun --nproc-per-node 2 -m train $ARGS", "torchrun 2"},
        {"accelerate launch --a_new_switch t.py --num_processes 8", "accelerate all"},
        {"deepspeed --num_gpus 2 $HOME/t.py --num_gpus 8", "DeepSpeed 2"},
    });
}

TEST_CASE("a script is read as a shell reads it") {
    check_scripts({
        {"set -e\ncd /app  # vllm serve m -tp 8\nexec vllm serve m \\\n  -tp '4' 2>&1 >log | tee log",
         "vLLM 4"},
        {"echo \"vllm serve m -tp 8\"; echo 'a; torchrun t.py'", ""},
        {"cat > run.sh <<-'END'\nvllm serve m -tp 8\n\tEND\nvllm serve m -tp 2", "vLLM 2"},
        {"TP=4\nvllm serve m -tp \"${TP}\"", "vLLM 4"},
        {"FLAGS=\"--nproc-per-node 4 --nnodes $N\"; torchrun $FLAGS t.py", ""},
        {"GROUP=\"--nproc-per-node 4 --nnodes $N\"; torchrun $GROUP t.py", "torchrun 4"},
        {"export NUM_SHARD=2; text-generation-launcher", "TGI 2"},
        {"env A=1 nohup /opt/bin/torchrun --nproc-per-node=2 t.py &\nwait", "torchrun 2"},
        {"uv run --frozen vllm serve m -tp 2", "vLLM 2"},
        {"sh -ec 'bash -o pipefail -c \"vllm serve m -tp 2\"'", "vLLM 2"},
        {"vllm serve m --port $(( 8000 + (1) )) --host `hostname -i` -tp 2", "vLLM 2"},
        {"if true; then echo a; fi\nf() { echo b; }\nvllm serve m -tp 2", "vLLM 2+"},
        {"vllm serve <model> -tp 2", "vLLM 2"},
    });
    CHECK(in_shell("vllm serve m -tp $A -pp $(B) -dp ${A:-8}",
                   "[{name: A, value: '2'}, {name: B, value: $(A)}]") == "vLLM 8");
}

TEST_CASE("what is known only at run time gives no count") {
    for (const char* script : {
             "vllm serve m -tp $TP",
             "vllm serve m -tp ${TP:-4}",
             "vllm serve m -tp $(nvidia-smi -L | wc -l)",
             "vllm serve m -tp 4 $MORE",
             "vllm serve m -tp 4 --enforce-eager $EXTRA_ARGS",
             "vllm serve m -tp 4 --enforce-eager \"$@\"",
             "A=(-tp 4); vllm serve m --enforce-eager \"${A[@]}\"",
             "vllm serve m -tp {{ .Values.tp }}",
             "torchrun $DISTRIBUTED t.py",
             "TP=2; if big; then TP=4; fi; vllm serve m -tp $TP",
             "TP=2; source env.sh; vllm serve m -tp $TP",
             "TP=2; for TP in 4 8; do :; done; vllm serve m -tp $TP",
             "NUM_SHARD=2; text-generation-launcher",
             "if big; then vllm serve m -tp 8; else vllm serve m -tp 2; fi",
             "case $N in 8) vllm serve m -tp 8;; esac",
             "[ $N = 8 ] &&\n vllm serve m -tp 8",
             "big || vllm serve m -tp 2",
             "serve() {\n vllm serve m -tp 8\n}",
             "function serve {\n vllm serve m -tp 8\n}",
             "CUDA_VISIBLE_DEVICES=0 text-generation-launcher",
             "./serve.sh --tensor-parallel-size 8",
             "mpirun -np 2 torchrun --nproc-per-node 8 t.py",
         }) {
        CAPTURE(script);
        CHECK(in_shell(script).empty());
    }
}

TEST_CASE("anything else that may use the GPUs is noted") {
    check_scripts({
        {"pip install a && nvidia-smi && vllm serve m", "vLLM 1"},
        {"vllm serve m & python other.py", "vLLM 1+"},
        {"CUDA_VISIBLE_DEVICES=0 vllm serve a & CUDA_VISIBLE_DEVICES=1 vllm serve b", "vLLM 1+, vLLM 1+"},
        {"PET_NPROC_PER_NODE=8 env -i torchrun t.py", "torchrun 1+"},
    });
}

TEST_CASE("without a shell, the kubelet fills in variables and the image may be the launcher") {
    CHECK(in_container("command: [vllm, serve], args: [m, -tp, '$(N)'], env: [{name: N, value: '4'}]") ==
          "vLLM 4");
    CHECK(in_container("command: [vllm, serve, m, -tp, '$$(N)'], env: [{name: N, value: '4'}]").empty());
    CHECK(in_container("command: [vllm, serve, m, -tp, '$N'], env: [{name: N, value: '4'}]").empty());
    CHECK(in_container("command: [vllm, serve, m, '$(FLAGS)']").empty());
    CHECK(in_container("command: [vllm, serve, m, '-tp 4']").empty());
    CHECK(in_container("command: [vllm, serve, m], args: $ARGS").empty());
    CHECK(in_container("command: [torchrun, t.py], envFrom: [{configMapRef: {name: a}}]") == "torchrun 1+");
    CHECK(
        in_container("command: [torchrun, t.py], env: [{name: PET_NPROC_PER_NODE, valueFrom: {}}]").empty());
    CHECK(in_container("args: [python3, -m, sglang.launch_server, --tp, '2']") == "SGLang 2");
    CHECK(in_container("image: 'mirror:5000/vllm/vllm-openai:v1@sha256:ab', args: [-tp, '2']") == "vLLM 2");
    CHECK(in_container("image: vllm/vllm-openai, command: [serve.sh], args: [-tp, '2']").empty());
    CHECK(
        in_container(
            "image: ghcr.io/huggingface/text-generation-inference:3, env: [{name: NUM_SHARD, value: '2'}]") ==
        "TGI 2");
    CHECK(in_container("image: ''").empty());
}

TEST_CASE("a script that is cut short, or whose variables double, still ends") {
    const std::string whole = "A=\"a$(b ')' `c`)\\\"\" ${d:-{}} <<E <(e) 2>&1 {{ f }}\nE\nvllm serve m -tp 2";
    for (std::size_t length = 0; length < whole.find("vllm"); ++length) {
        CHECK(in_shell(whole.substr(0, length)).empty());
    }
    std::string doubling = "A=x;";
    for (int step = 0; step < 100; ++step) {
        doubling += "A=$A$A;";
    }
    CHECK(in_shell(doubling + "vllm serve m -tp 2") == "vLLM 2");
    CHECK(in_shell(doubling + "vllm serve m -tp 2 --name $A").empty());
}
