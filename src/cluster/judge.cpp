#include "gpuspec/cluster/judge.hpp"

#include <fmt/core.h>

#include "fit.hpp"
#include "gpuspec/cluster/rules.hpp"
#include "gpuspec/platform/rules.hpp"

namespace gpuspec::cluster {
namespace {

constexpr std::size_t most_named_nodes = 20;

/// The judging of one pod template.
class Hearing {
public:
    Hearing(Fit& fit, Usage& usage, Usage& empty, Judgement& judgement)
        : fit_(fit), demand_(fit.demand()), usage_(usage), empty_(empty), out_(judgement) {}

    struct Finding {
        const Rule* rule;
        std::string message;
        std::string help;
    };

    std::vector<Finding> run() {
        out_.replicas = demand_.replicas.value_or(1);
        if (!demand_.obscured_by.empty()) {
            doubt(demand_.obscured_by);
            return findings_;
        }
        find_open_nodes();
        if (!fit_.failure()) {
            place_replicas();
        }
        decide();
        if (out_.verdict != Verdict::Never) {
            warn_of_shares();
        }
        return findings_;
    }

private:
    void find_open_nodes() {
        for (std::size_t node = 0; node < fit_.cluster().nodes().size(); ++node) {
            if (!fit_.is_eligible(node)) {
                continue;
            }
            eligible_.push_back(node);
            if (fit_.has_room(node, usage_)) {
                open_.push_back(node);
            } else if (!refusing_ && fit_.room(node, usage_) > 0 && fit_.refusal(node)) {
                refusing_ = node;
            }
        }
        if (demand_.runs_on_every_node) {
            out_.replicas = std::ssize(eligible_);
        }
        if (fit_.failure()) {
            open_.clear();
        }
        out_.node_count = std::ssize(open_);
        for (std::size_t at = 0; at < open_.size() && at < most_named_nodes; ++at) {
            out_.nodes.push_back(fit_.cluster().nodes()[open_[at]].name);
        }
    }

    /// The replicas are alike, so their order does not change how many fit, unless they share a claim.
    void place_replicas() {
        if (out_.replicas > 1 && !demand_.runs_on_every_node && fit_.shares_new_claim(usage_)) {
            put_roomiest_first();
        }
        for (auto node = open_.begin(); node != open_.end() && out_.placed < out_.replicas; ++node) {
            out_.placed +=
                fit_.place(*node, demand_.runs_on_every_node ? 1 : out_.replicas - out_.placed, usage_);
        }
    }

    /// A shared claim on a node's own devices ties every replica to the node that the first one gets.
    void put_roomiest_first() {
        const Devices& devices = fit_.cluster().devices();
        const auto is_local = [&](std::size_t device) { return !devices[device].source->node.empty(); };
        const auto ties = [&](const kube::ClaimKey& claim, const Usage& usage) {
            const auto placed = usage.placed_claims.find(claim);
            return placed != usage.placed_claims.end() && std::ranges::any_of(placed->second, is_local);
        };
        Usage trial = usage_;
        std::vector<std::int64_t> counts;
        for (const std::size_t node : open_) {
            counts.push_back(fit_.place(node, out_.replicas, trial));
            if (std::ranges::none_of(demand_.claims, [&](const auto& claim) { return ties(claim, trial); })) {
                return;
            }
            // A trial on one node changes nothing for the next, unless they reach the same devices.
            if (std::ranges::all_of(devices.on_node(node), is_local)) {
                trial.placed_claims = usage_.placed_claims;
            } else {
                trial = usage_;
            }
        }
        if (!counts.empty()) {
            const auto most = std::ranges::max_element(counts);
            depends_on_first_node_ = std::ranges::min(counts) < *most;
            std::iter_swap(open_.begin(), open_.begin() + (most - counts.begin()));
        }
    }

    /// The nodes that could take one replica if they were empty.
    std::vector<std::size_t> find_capable_nodes() {
        std::vector<std::size_t> capable;
        fit_.forget_search_failure();
        for (auto node = eligible_.begin(); node != eligible_.end() && !fit_.failure(); ++node) {
            if (fit_.has_room(*node, empty_)) {
                capable.push_back(*node);
            }
        }
        return fit_.failure() || capable.empty() ? open_ : capable;
    }

    void decide() {
        const bool is_short = out_.placed < out_.replicas || open_.empty();
        const std::string doubt_now = fit_.doubt();
        const std::optional<DeviceOutcome> failure_now = fit_.failure();
        const std::vector<std::size_t> capable = is_short ? find_capable_nodes() : open_;
        if (capable.empty() &&
            (fit_.failure() || fit_.doubt().empty() || !has_room_but_for_devices(empty_))) {
            never();
        } else if (is_short && !fit_.doubt().empty() &&
                   (capable.empty() || (!doubt_now.empty() && has_room_but_for_devices(usage_)))) {
            doubt(fit_.doubt());
        } else if (out_.placed < out_.replicas) {
            const Explanation why = failure_now ? Explanation{failure_now->reason, failure_now->cure}
                                                : explain_busy(fit_, capable, usage_);
            conclude(Verdict::Busy, cluster_busy,
                     out_.placed == 0
                         ? "no replica fits now"
                         : fmt::format("only {} of {} replicas fit now", out_.placed, out_.replicas),
                     why);
        } else if (const Strings open_questions = unevaluated(); !open_questions.empty()) {
            doubt(enumerate(open_questions, "and"));
        } else {
            out_.verdict = Verdict::Fits;
            warn_of_stall();
        }
    }

    [[nodiscard]] bool has_room_but_for_devices(const Usage& usage) const {
        return std::ranges::any_of(eligible_, [&](std::size_t node) { return fit_.room(node, usage) > 0; });
    }

    [[nodiscard]] Strings unevaluated() const {
        Strings questions = demand_.unevaluated;
        for (const std::string& question : {demand_.completed_by, fit_.doubt()}) {
            if (!question.empty()) {
                questions.push_back(question);
            }
        }
        if (depends_on_first_node_) {
            questions.emplace_back(
                "the node that the first replica gets, since the others must follow the "
                "claim that they share, and not every node has room for all");
        }
        for (const RunningPod* pod : fit_.cluster().pods_that_repel()) {
            if (std::ranges::any_of(pod->repelled, [&](const kube::Term& term) {
                    return kube::matches(term, demand_.labels);
                })) {
                questions.push_back(fmt::format("the anti-affinity of the running pod {}/{}",
                                                pod->namespace_name, pod->name));
                break;
            }
        }
        return questions;
    }

    void conclude(Verdict verdict, const Rule& rule, std::string_view headline, const Explanation& why) {
        out_.verdict = verdict;
        out_.reason = why.reason;
        findings_.push_back({&rule, fmt::format("{}: {}", headline, why.reason), why.cure});
    }

    void doubt(const std::string& subject) {
        conclude(Verdict::Unknown, fit_unknown, "cannot tell whether it schedules",
                 {"it depends on " + subject, "gpuspec does not evaluate that; check it in the cluster"});
    }

    void never() {
        Explanation why =
            fit_.failure() ? Explanation{fit_.failure()->reason, fit_.failure()->cure} : explain_never(fit_);
        if (!fit_.failure() && std::ranges::any_of(fit_.cluster().nodes(), &ClusterNode::shows_autoscaler)) {
            why.cure +=
                "; the nodes show signs of an autoscaler, and a snapshot cannot show a pool that has scaled "
                "to zero: describe such a pool under pools in a config file, and pass that with a second "
                "--cluster";
        }
        conclude(Verdict::Never, never_schedulable, "no node can take this pod", why);
    }

    void warn_of_shares() {
        const auto name = [&](std::size_t node) { return fit_.cluster().nodes()[node].name; };
        if (refusing_) {
            findings_.push_back({&platform::refused_device_count,
                                 fmt::format("the scheduler may pick {}, which has {}", name(*refusing_),
                                             fit_.refusal(*refusing_)->reason),
                                 "keep the pod off shared nodes with a selector"});
        } else if (const auto shared = std::ranges::find_if(
                       open_, [&](std::size_t node) { return !fit_.repeated_share(node).empty(); });
                   shared != open_.end()) {
            findings_.push_back(
                {&platform::shared_replicas_as_gpus,
                 fmt::format("on {}, {} counts shared replicas, so several of them may all be one GPU",
                             name(*shared), fit_.repeated_share(*shared)),
                 "ask for 1, select nodes with whole GPUs, or use DRA or HAMi for different cards"});
        }
    }

    void warn_of_stall() {
        if (demand_.stalls_without_spare &&
            std::ranges::none_of(open_, [&](std::size_t node) { return fit_.has_room(node, usage_); })) {
            findings_.push_back({&rolling_update_stalls,
                                 "the replicas leave no room for one more, so a rolling update would wait "
                                 "for ever for its first new pod",
                                 "set strategy.rollingUpdate to {maxSurge: 0, maxUnavailable: 1}, or "
                                 "strategy.type to Recreate"});
        }
    }

    Fit& fit_;
    const Demand& demand_;
    Usage& usage_;
    Usage& empty_;
    Judgement& out_;
    std::vector<std::size_t> eligible_;
    std::vector<std::size_t> open_;
    std::optional<std::size_t> refusing_;
    bool depends_on_first_node_ = false;
    std::vector<Finding> findings_;
};

}  // namespace

std::vector<Judgement> Judge::judge(const Applicant& applicant, Diagnostics& diagnostics) {
    if (company_ == Company::Alone) {
        usage_ = cluster_.current();
    }
    const std::string title = applicant.kind + "/" + applicant.name;
    std::vector<kube::ClaimKey> claims;
    for (const Applicant::Template& each : applicant.templates) {
        claims.insert(claims.end(), each.demand.claims.begin(), each.demand.claims.end());
    }
    cluster_.release(applicant.namespace_name, title, claims, usage_);
    std::vector<Judgement> judgements;
    for (const auto& [demand, position] : applicant.templates) {
        Judgement judgement{position.file, applicant.kind, applicant.namespace_name, applicant.name,
                            demand.path};
        std::vector<Hearing::Finding> findings;
        if (applicant.rejection.empty()) {
            Fit fit(cluster_, demand, claims_, target_);
            findings = Hearing(fit, usage_, empty_, judgement).run();
        } else {
            judgement.verdict = Verdict::Never;
            judgement.reason = "the API server rejects it: " + applicant.rejection;
            judgement.replicas = demand.replicas.value_or(1);
        }
        if (!demand.wants_accelerator) {
            continue;
        }
        for (Hearing::Finding& finding : findings) {
            // Where some node would take the pod, one that would refuse it is only a risk.
            const Severity severity =
                finding.rule == &platform::refused_device_count ? Severity::Warning : finding.rule->severity;
            diagnostics.push_back({finding.rule, severity, position, title, std::move(finding.message),
                                   std::move(finding.help)});
        }
        judgements.push_back(std::move(judgement));
    }
    return judgements;
}

}  // namespace gpuspec::cluster
