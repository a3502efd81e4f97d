#include "kubectl.hpp"

#include <cstdlib>
#include <system_error>

#include <fmt/core.h>

#include "gpuspec/core/names.hpp"
#include "gpuspec/document/item_stream.hpp"

namespace gpuspec::live {
namespace {

using std::chrono::seconds;

/// Lets kubectl's own timeout come first, since that has words for it.
constexpr seconds grace{3};
/// kubectl prints a list only once it has all its pages, each of which is a request.
constexpr int pages_of_silence = 6;

/// "E1229 10:00:00.000000  42 memcache.go:265] ..."
bool is_log_line(std::string_view line) {
    return line.size() > 5 && is_upper(line[0]) &&
           std::all_of(line.begin() + 1, line.begin() + 5, is_digit) && contains(line, "] ");
}

/// What kubectl has told its user, or failing that the last line of its log.
std::string words_in(std::string_view errors) {
    Strings told;
    std::string logged;
    for (const std::string_view line : split(errors, '\n')) {
        if (is_log_line(line)) {
            logged = trim(line.substr(line.find("] ") + 2));
        } else if (!trim(line).empty()) {
            append_unique(told, trim(line));
        }
    }
    return told.empty() ? logged : join(told, " ");
}

/// A proxy may answer an expired login with the same code, and an API server take it for no login at all.
bool is_lack_of_rights(std::string_view errors) {
    return contains(errors, "(Forbidden)") && contains(errors, " is forbidden") &&
           !contains(errors, "system:anonymous");
}

[[noreturn]] void fail(std::string_view task, Ending ending, seconds patience, std::string_view errors) {
    const std::string words = words_in(errors);
    if (ending == Ending::FellSilent) {
        throw Failure{
            fmt::format("kubectl could not {} within {} seconds{}{}; check the connection and the "
                        "login, or raise --request-timeout",
                        task, patience.count(), words.empty() ? "" : ": ", words)};
    }
    throw Failure{
        fmt::format("kubectl could not {}: {}", task, words.empty() ? "it failed without a word" : words)};
}

}  // namespace

Kubectl::Reply Kubectl::call(Strings arguments, seconds patience,
                             const std::function<void(std::string_view)>& on_output) const {
    constexpr std::size_t most_errors = std::size_t{1} << 16U;
    const Access& access = order_.access;
    arguments.insert(arguments.begin(), "kubectl");
    if (!access.context.empty()) {
        arguments.push_back("--context=" + access.context);
    }
    if (!access.kubeconfig.empty()) {
        arguments.push_back("--kubeconfig=" + access.kubeconfig);
    }
    // Within a pod, kubectl gives up its service account for any flag that overrides a setting.
    if (std::getenv("KUBERNETES_SERVICE_HOST") == nullptr) {
        arguments.push_back(fmt::format("--request-timeout={}s", access.patience.count()));
    }
    Reply reply;
    std::size_t relayed = 0;
    const auto user_waits_from = std::chrono::steady_clock::now() + seconds(1);
    const auto on_errors = [&](std::string_view bytes) {
        reply.errors += bytes;
        // The last lines say why it has failed.
        const std::size_t dropped =
            reply.errors.size() > 2 * most_errors ? reply.errors.find('\n', most_errors) : 0;
        relayed -= std::min(relayed, dropped);
        reply.errors.erase(0, dropped);
    };
    const auto on_tick = [&] {
        if (order_.on_prompt && relayed < reply.errors.size() &&
            std::chrono::steady_clock::now() > user_waits_from) {
            for (const std::string_view line : split(std::string_view(reply.errors).substr(relayed), '\n')) {
                if (!trim(line).empty() && !is_log_line(line)) {
                    order_.on_prompt(line);
                }
            }
            relayed = reply.errors.size();
        }
        on_tick_();
    };
    try {
        reply.ending = run_program(arguments, patience, {on_output, on_errors, on_tick});
    } catch (const std::system_error& error) {
        throw Failure{
            fmt::format("--live cannot start kubectl: {}; put it on the PATH, or use --cluster FILE",
                        error.code().message())};
    }
    return reply;
}

Strings Kubectl::served_resources() const {
    std::string output;
    const seconds patience = order_.access.patience + grace;
    const Reply reply = call({"api-resources", "--verbs=list", "-o", "name"}, patience,
                             [&](std::string_view bytes) { output += bytes; });
    Strings names;
    for (const std::string_view line : split(output, '\n')) {
        names.emplace_back(trim(line));
    }
    // It also fails where a single extension is down, such as the metrics API, and then lists the rest.
    if (reply.ending == Ending::FellSilent || !is_among("pods", names)) {
        fail("ask the cluster for its kinds", reply.ending, patience,
             reply.ending == Ending::Succeeded ? "pods are not among them" : reply.errors);
    }
    return names;
}

std::string Kubectl::own_namespace() const {
    std::string output;
    const Reply reply =
        call({"config", "view", "--minify", "-o", "jsonpath={.contexts[0].context.namespace}"},
             order_.access.patience + grace, [&](std::string_view bytes) { output += bytes; });
    const std::string name(trim(output));
    return reply.ending == Ending::Succeeded && !dns_label_fault(name) ? name : "";
}

std::optional<std::string> Kubectl::list(const cluster::KindRow& kind,
                                         const std::string& namespace_name) const {
    const std::string resource = kind.resource();
    Strings arguments{"get", resource, "-o", "json"};
    if (kind.scope != cluster::Scope::Cluster) {
        arguments.push_back(namespace_name.empty() ? "--all-namespaces" : "--namespace=" + namespace_name);
    }
    if (!kind.only_name.empty()) {
        arguments.push_back(fmt::format("--field-selector=metadata.name={}", kind.only_name));
    }
    document::ItemStream items([&](std::string text) { order_.take(resource, std::move(text)); });
    const seconds patience = order_.access.patience * pages_of_silence;
    const Reply reply =
        call(std::move(arguments), patience, [&](std::string_view bytes) { items.feed(bytes); });
    if (reply.ending == Ending::Failed && is_lack_of_rights(reply.errors)) {
        return words_in(reply.errors);
    }
    if (reply.ending != Ending::Succeeded || !items.is_complete()) {
        fail("list " + resource, reply.ending, patience,
             reply.ending == Ending::Succeeded ? "its output is cut off, or is no JSON list" : reply.errors);
    }
    return std::nullopt;
}

}  // namespace gpuspec::live
