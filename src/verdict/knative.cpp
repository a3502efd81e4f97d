// The pod fields that Knative's webhook refuses. Source: config/core/configmaps/features.yaml of
// knative/serving.
#include <fmt/core.h>

#include "gpuspec/document/reader.hpp"
#include "stages.hpp"
#include "template_readers.hpp"

namespace gpuspec::verdict {
namespace {

struct Feature {
    std::string_view field;
    std::string_view flag;  ///< After "kubernetes.podspec-". Each is disabled by default.
};

constexpr Feature pod_features[] = {
    {"nodeSelector", "nodeselector"},
    {"affinity", "affinity"},
    {"tolerations", "tolerations"},
    {"topologySpreadConstraints", "topologyspreadconstraints"},
    {"runtimeClassName", "runtimeclassname"},
    {"priorityClassName", "priorityclassname"},
    {"schedulerName", "schedulername"},
    {"initContainers", "init-containers"},
    {"hostIPC", "hostipc"},
    {"hostPID", "hostpid"},
    {"hostNetwork", "hostnetwork"},
    {"hostAliases", "hostaliases"},
    {"shareProcessNamespace", "shareprocessnamespace"},
    {"dnsPolicy", "dnspolicy"},
    {"dnsConfig", "dnsconfig"},
};
constexpr Feature volume_features[] = {
    {"persistentVolumeClaim", "persistent-volume-claim"},
    {"hostPath", "volumes-hostpath"},
    {"csi", "volumes-csi"},
    {"ephemeral", "volumes-ephemeral"},
    {"image", "volumes-image"},
};

void add_features(const Node& owner, std::span<const Feature> features, Strings& flags) {
    for (const Feature& feature : features) {
        if (const Node& value = owner[feature.field]; !value.is_empty() && value.value() != "false") {
            append_unique(flags, fmt::format("kubernetes.podspec-{}", feature.flag));
        }
    }
}

Serving serving_of_mode(std::string_view mode) {
    if (mode == "Serverless" || mode == "Knative") {
        return Serving::Knative;
    }
    return mode == "RawDeployment" || mode == "Standard" || mode == "ModelMesh" ? Serving::Plain
                                                                                : Serving::ByKServeDefault;
}

Serving kserve_default(const KnownObjects& objects) {
    const Node* config = objects.only(ObjectKind::KServeConfig);
    if (config == nullptr) {
        return Serving::ByKServeDefault;
    }
    return serving_of_mode(
        document::parse_embedded((*config)["data"]["deploy"].text())["defaultDeploymentMode"].text());
}

}  // namespace

Serving read_serving(const Node& object) {
    if (kube::is_kind(object, "serving.kserve.io", "InferenceService")) {
        // KServe runs a multi-node predictor only as plain Deployments.
        return object["spec"]["predictor"].has("workerSpec")
                   ? Serving::Plain
                   : serving_of_mode(
                         object["metadata"]["annotations"]["serving.kserve.io/deploymentMode"].text());
    }
    return kube::is_kind(object, "serving.knative.dev", "Service") ? Serving::Knative : Serving::Plain;
}

Strings read_knative_features(const kube::PodView& view) {
    Strings flags;
    add_features(*view.spec, pod_features, flags);
    for (const Node& volume : view.field("volumes").items()) {
        add_features(volume, volume_features, flags);
    }
    return flags;
}

void check_knative(const Setting& setting, StageResult& result) {
    Strings disabled = setting.pod_set.knative_features;
    Serving serving = setting.workload.serving;
    if (serving == Serving::ByKServeDefault) {
        serving = kserve_default(setting.objects);
    }
    if (disabled.empty() || serving == Serving::Plain) {
        return;
    }
    const Node* features = setting.objects.only(ObjectKind::KnativeFeatures);
    if (features == nullptr) {
        result.assumed.push_back(fmt::format(
            "Knative allows {}: the snapshot has not saved its config-features", enumerate(disabled, "and")));
        return;
    }
    std::erase_if(disabled, [&](const std::string& flag) {
        return is_among(to_lower((*features)["data"][flag].text()), Strings{"enabled", "allowed"});
    });
    if (disabled.empty()) {
        return;
    }
    const std::string reason = "Knative's config-features does not enable " + enumerate(disabled, "and");
    if (serving == Serving::Knative) {
        result.refuse(
            reason + ", which the pod's fields need",
            "enable that in the ConfigMap config-features of knative-serving, or deploy without Knative");
    } else {
        result.unknowns.push_back(fmt::format("KServe's default deployment mode, since {}", reason));
    }
}

}  // namespace gpuspec::verdict
