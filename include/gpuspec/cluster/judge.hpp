#pragma once

#include "gpuspec/cluster/cluster.hpp"
#include "gpuspec/cluster/demand.hpp"

namespace gpuspec::cluster {

enum class Verdict { Fits, Busy, Never, Unknown };
constexpr Choices<Verdict, 4> verdicts{{"fits", "busy", "never", "unknown"}};

/// An object whose pods are to be judged.
struct Applicant {
    std::string kind;
    std::string namespace_name;
    std::string name;
    struct Template {
        Demand demand;
        Position position;
    };
    std::vector<Template> templates;
    std::string rejection;  ///< Why the API server would not accept it; empty if it would.
};

struct Judgement {
    std::string file;
    std::string kind;
    std::string namespace_name;
    std::string name;
    std::string path;
    Verdict verdict = Verdict::Unknown;
    std::string reason;
    std::int64_t replicas = 0;
    std::int64_t placed = 0;
    std::int64_t node_count = 0;  ///< Those that could take one replica now.
    Strings nodes;                ///< The first 20 of them.
};

class Judge {
public:
    enum class Company {
        Alone,     ///< Each object meets the snapshot as it is.
        Together,  ///< Each object meets those before it too.
    };

    /// `claims` are those of the input. All three must outlive the judge.
    Judge(const Cluster& cluster, const kube::Claims& claims, const spec::StatedTarget& target,
          Company company)
        : cluster_(cluster),
          claims_(claims),
          target_(target),
          company_(company),
          usage_(cluster.current()),
          empty_(cluster.empty()) {}

    /// One judgement for each template that asks for an accelerator. Adds the findings that go with them.
    std::vector<Judgement> judge(const Applicant& applicant, Diagnostics& diagnostics);

private:
    const Cluster& cluster_;
    const kube::Claims& claims_;
    const spec::StatedTarget& target_;
    Company company_;
    Usage usage_;
    Usage empty_;
};

}  // namespace gpuspec::cluster
