// From a container to the commands that it runs, through shells and wrappers.
#include "gpuspec/kube/kind_fields.hpp"
#include "launchers.hpp"
#include "shell.hpp"

namespace gpuspec::launch {
namespace {

using Words = std::span<const Word>;

constexpr std::string_view shells[] = {"sh", "bash", "dash", "ash", "zsh"};
/// Each runs the rest of its arguments, after any flags of its own.
constexpr std::string_view wrappers[] = {"exec",   "env",  "time", "nohup",    "setsid",
                                         "stdbuf", "sudo", "tini", "dumb-init"};
/// These use no GPU, and start nothing that does.
constexpr std::string_view plain_commands[] = {
    ":",        "[",      "[[",   "apt",   "apt-get", "cat",        "cd",   "chmod", "cp",
    "curl",     "date",   "df",   "echo",  "exit",    "git",        "grep", "hf",    "huggingface-cli",
    "ldconfig", "ln",     "ls",   "mkdir", "mv",      "nvidia-smi", "pip",  "pip3",  "printenv",
    "printf",   "pwd",    "rm",   "set",   "sleep",   "tar",        "tee",  "test",  "touch",
    "true",     "ulimit", "wait", "wget"};
constexpr int deepest_shell = 4;

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

bool is_python(std::string_view name) {
    return name.starts_with("python") && name.find_first_not_of("0123456789.", 6) == std::string_view::npos;
}

Words without_flags(Words words) {
    const auto is_flag = [](const Word& word) {
        return word.text.starts_with('-') && word.text != "-m" && word.text != "-c";
    };
    return {std::ranges::find_if_not(words, is_flag), words.end()};
}

/// The script of `sh -c`, or null.
const Word* script_of(Words words) {
    bool takes_script = false;
    for (std::size_t at = 1; at < words.size(); ++at) {
        const std::string& text = words[at].text;
        if (!text.starts_with('-') && !text.starts_with('+')) {
            return takes_script ? &words[at] : nullptr;
        }
        if (!text.starts_with("--")) {
            takes_script = takes_script || contains(text, "c");
            at += contains(text, "o") ? 1 : 0;
        }
    }
    return nullptr;
}

/// How many of the words name the launcher; 0 if they name another program.
std::size_t name_length(const Launcher& launcher, Words words) {
    for (const std::string_view command : split(launcher.commands, '|')) {
        const auto parts = split(command, ' ');
        if (parts.size() <= words.size() && base_name(words[0].text) == parts[0] &&
            (parts.size() == 1 || words[1].text == parts[1])) {
            return parts.size();
        }
    }
    return 0;
}

const Launcher* launcher_of_image(std::string_view image) {
    const std::string_view name = base_name(image.substr(0, image.find('@')));
    const auto found = std::ranges::find(launchers(), name.substr(0, name.find(':')), &Launcher::image);
    return found == launchers().end() || found->image.empty() ? nullptr : &*found;
}

bool suggests_ray(std::string_view word) {
    std::string letters = " " + to_lower(word);
    std::ranges::replace_if(letters, [](char c) { return !is_lower(c); }, ' ');
    return std::ranges::any_of(std::array{" ray", " multi node", " multinode", " cluster"},
                               [&](const char* start) { return contains(letters, start); });
}

/// Collects the launches among the commands of one container.
class Finder {
public:
    explicit Finder(Surroundings surroundings) : surroundings_(surroundings) {}

    void run(const Command& command, int depth = 0) {
        Variables variables(&command.variables);
        const Words words = unwrap(command.words, variables);
        if (words.empty()) {
            return;
        }
        const Word* script = is_among(base_name(words[0].text), shells) ? script_of(words) : nullptr;
        if (script != nullptr && depth < deepest_shell) {
            read_script(*script, variables, [&](const Command& inner) {
                run({inner.words, inner.variables, inner.is_certain && command.is_certain}, depth + 1);
            });
            return;
        }
        for (const Launcher& launcher : launchers()) {
            if (const std::size_t length = name_length(launcher, words); length > 0) {
                start(launcher, {words.subspan(length), variables, command.is_certain}, words[0]);
                return;
            }
        }
        note_other(words);
    }

    /// The command's words are the launcher's arguments.
    void start(const Launcher& launcher, const Command& command, const Word& name) {
        const Arguments arguments(command.words, launcher.syntax, command.variables);
        Surroundings surroundings = surroundings_;
        surroundings.may_join_ray = surroundings.may_join_ray || arguments.variable("RAY_ADDRESS").is_given();
        std::optional<Launch> launch =
            command.is_certain && !arguments.is_open() && !arguments.has("help|version")
                ? launcher.read(arguments, surroundings)
                : std::nullopt;
        const bool is_ray = base_name(name.text) == "ray";
        surroundings_.may_join_ray = surroundings_.may_join_ray || is_ray;
        surroundings_.is_alone = false;
        gpu_programs_ += is_ray && !launch ? 0 : 1;
        if (!launch || !narrow(*launch, arguments)) {
            return;
        }
        launch->program = launcher.title;
        const Setting shm_is_off = arguments.variable("NCCL_SHM_DISABLE");
        launch->shares_memory =
            launch->shares_memory && (!shm_is_off.is_given() || shm_is_off.value.text == "0");
        if (launch->place.node == nullptr) {
            launch->place = {name.origin, name.text};
        }
        launches_.push_back(std::move(*launch));
    }

    std::vector<Launch> finish() && {
        for (Launch& launch : launches_) {
            launch.may_use_more = launch.may_use_more || gpu_programs_ > 1;
            launch.shares_memory = launch.shares_memory && !resizes_shm_;
        }
        return std::move(launches_);
    }

private:
    /// Takes assignments, wrappers and `python -m` off the front.
    static Words unwrap(Words words, Variables& variables) {
        while (!words.empty()) {
            const std::string& text = words[0].text;
            const Words rest = without_flags(words.subspan(1));
            if (const std::size_t length = assigned_name_length(text); length > 0) {
                variables.set(text.substr(0, length), {{text.substr(text.find('=') + 1), words[0].origin}});
                words = words.subspan(1);
            } else if (is_among(base_name(text), wrappers)) {
                if (base_name(text) == "sudo" ||
                    (base_name(text) == "env" && rest.size() + 1 < words.size())) {
                    variables.forget_all();
                }
                words = rest;
            } else if (rest.size() > 1 && rest[0].text == (is_python(base_name(text)) ? "-m" : "run") &&
                       (is_python(base_name(text)) || base_name(text) == "uv")) {
                words = without_flags(rest.subspan(1));
            } else {
                break;
            }
        }
        return words;
    }

    /// Applies a variable that hides some of the GPUs. Returns whether anything certain is left.
    static bool narrow(Launch& launch, const Arguments& arguments) {
        const bool hides_gpus = std::ranges::any_of(
            std::array{"CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES"},
            [&](const char* name) { return arguments.variable(name).is_given(); });
        if (const std::string list = arguments.variable("CUDA_VISIBLE_DEVICES").value.text;
            !list.empty() && list.find_first_not_of("0123456789,") == std::string::npos) {
            launch.visible = std::ssize(split(list, ','));
        }
        launch.may_use_more = launch.may_use_more || hides_gpus;
        return launch.gpus || !hides_gpus;
    }

    void note_other(Words words) {
        const std::string_view name = base_name(words[0].text);
        resizes_shm_ =
            resizes_shm_ || (name == "mount" && std::ranges::any_of(words, kube::is_shm_path, &Word::text));
        if (is_among(name, plain_commands)) {
            return;
        }
        gpu_programs_ += name == "ray" ? 0 : 1;
        surroundings_.is_alone = false;
        // The script that starts Ray is seldom in sight.
        surroundings_.may_join_ray = surroundings_.may_join_ray || surroundings_.has_peers ||
                                     !is_literal(name) ||
                                     std::ranges::any_of(words, suggests_ray, &Word::text);
    }

    Surroundings surroundings_;
    std::vector<Launch> launches_;
    int gpu_programs_ = 0;  ///< Or programs that may use GPUs.
    bool resizes_shm_ = false;
};

void read_variables(const Node& object, const kube::PodView& pod, const Node& container,
                    Variables& variables) {
    if (!container["envFrom"].is_empty() || pod.is_partial || pod.may_be_completed) {
        variables.expect_more();
    }
    for (const Node& entry : container["env"].items()) {
        const Node& value = entry["value"];
        const std::string text = entry.has("valueFrom") ? std::string(1, unknown_value)
                                                        : variables.expand_references(value.text());
        variables.set(entry["name"].text(), {{text, &value}});
    }
    if (const std::optional<kube::ProcessCount> count = kube::process_count(object)) {
        const Node& stated = *count->stated;
        variables.set(std::string(kube::torchrun_variables[kube::TorchrunVariable::Processes]),
                      {stated.is_set() ? Word{stated.text(), &stated} : Word{"auto"}, true, count->field});
        variables.set(std::string(kube::torchrun_variables[kube::TorchrunVariable::Nodes]),
                      {{{unknown_value}}});
    }
}

Surroundings surroundings_of(const Node& object, const kube::PodView& pod, const Node& container) {
    const bool is_ray = kube::group_of(object) == "ray.io";
    return {.has_peers = pod.gang.has_value() ||
                         (!kube::is_kind(object, "apps", "Deployment") && pod.replicas.value > 1),
            .may_join_ray = is_ray,
            .is_alone = pod.containers.size() == 1 && !container["lifecycle"].has("postStart")};
}

}  // namespace

std::vector<Launch> find_launches(const Node& object, const kube::PodView& pod,
                                  const kube::Container& container) {
    const Node& fields = *container.node;
    Variables variables;
    read_variables(object, pod, fields, variables);
    std::vector<Word> words;
    for (const char* field : {"command", "args"}) {
        for (const Node& word : fields[field].items()) {
            words.push_back({variables.expand_references(word.text()), &word});
        }
        // A placeholder for the whole list may hold anything.
        if (fields.has(field) && !fields[field].is_list()) {
            words.push_back({{unknown_flags}, &fields[field]});
        }
    }
    Finder finder(surroundings_of(object, pod, fields));
    const Launcher* entry_point =
        fields["command"].is_empty() ? launcher_of_image(fields["image"].text()) : nullptr;
    if (entry_point != nullptr) {
        finder.start(*entry_point, {words, variables}, {"", &fields["image"]});
    } else {
        finder.run({words, variables});
    }
    std::vector<Launch> launches = std::move(finder).finish();
    // A patch's base, or a serving runtime, may supply more arguments.
    if (pod.form == kube::Form::PodSpec && (pod.is_partial || pod.may_be_completed)) {
        for (Launch& launch : launches) {
            launch.may_use_more = true;
        }
    }
    if (const std::optional<kube::Path> path = kube::ray_gpus_path(object, pod, container)) {
        const Node& stated = path->in(object);
        const std::string field = path->to_string();
        if (std::optional<Launch> ray =
                ray_launch({field.substr(field.rfind('.') + 1), {stated.text(), &stated}})) {
            launches.push_back(std::move(*ray));
        }
    }
    return launches;
}

}  // namespace gpuspec::launch
