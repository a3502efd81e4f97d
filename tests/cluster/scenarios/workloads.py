"""A scenario's workload as gpuspec reads it, and the pods that its controller would make."""

from control_plane import Object
from scenarios.scenario import APPLICANT_LABEL, HOSTNAME_LABEL, SCENARIO_LABEL, Dice, Scenario, labelled, make

TEMPLATE_HASH = "pod-template-hash"


def make_gang(dice: Dice, scenario: Scenario) -> None:
    scenario.is_gang = True
    scenario.kind = dice.choice(["Job", "Job", "Job", "JobSet", "PyTorchJob"])
    size = str(scenario.replicas)
    scenario.main().update(dice.choice([
        {"env": [{"name": "PET_NNODES", "value": size}]},
        {"env": [{"name": "MASTER_ADDR", "value": f"{scenario.name}-0.{scenario.name}"}]},
        {"command": ["torchrun", f"--nnodes={size}", "train.py"]},
        {"command": ["torchrun"], "args": ["--nnodes", size, "train.py"]},
    ]))


def _template(scenario: Scenario) -> Object:
    selector = {**scenario.pod_spec.get("nodeSelector", {}), SCENARIO_LABEL: scenario.name}
    spec = {**scenario.pod_spec, "nodeSelector": selector}
    if scenario.kind not in ("Pod", "Deployment"):
        spec["restartPolicy"] = "Never"
    return {"metadata": {"labels": {**scenario.pod_labels, APPLICANT_LABEL: scenario.name}}, "spec": spec}


def manifest(scenario: Scenario) -> Object:
    template, count = _template(scenario), scenario.replicas
    job = {"parallelism": count, "completions": count + 1, "template": template}
    if scenario.is_gang:
        job.update(completions=count, completionMode="Indexed")
    selector = {"matchLabels": {APPLICANT_LABEL: scenario.name}}
    api_version, spec = {
        "Pod": ("v1", template["spec"]),
        "Deployment": ("apps/v1", {"replicas": count, "selector": selector, "template": template}),
        "Job": ("batch/v1", job),
        "JobSet": ("jobset.x-k8s.io/v1alpha2",
                   {"replicatedJobs": [{"name": "workers", "replicas": 1, "template": {"spec": job}}]}),
        "PyTorchJob": ("kubeflow.org/v1",
                       {"pytorchReplicaSpecs": {"Worker": {"replicas": count, "template": template}}}),
    }[scenario.kind]
    item = scenario.own(make(api_version, scenario.kind, scenario.name, spec=spec))
    return labelled(item, template["metadata"]["labels"]) if scenario.kind == "Pod" else item


def has_controller(scenario: Scenario) -> bool:
    """Whether to leave the pods to a controller. None of them tells at once that a pod was refused."""
    return scenario.kind in ("Deployment", "Job") and not scenario.is_guarded and "nodeName" not in scenario.pod_spec


def _as_the_kubelet_judges(spec: Object) -> Object:
    """No kubelet runs, so the scheduler gets a pod that only the named node can take, whatever keeps others off."""
    selector = {**spec["nodeSelector"], HOSTNAME_LABEL: spec["nodeName"]}
    tolerations = [*spec.get("tolerations", []), {"operator": "Exists", "effect": "NoSchedule"}]
    rest = {key: value for key, value in spec.items() if key != "nodeName"}
    return {**rest, "nodeSelector": selector, "tolerations": tolerations}


def replica(scenario: Scenario, index: int) -> list[Object]:
    """The claims that one pod gets from templates, and then that pod."""
    template, name = _template(scenario), f"{scenario.name}-{index}"
    spec, labels = template["spec"], template["metadata"]["labels"]
    if "nodeName" in spec:
        spec = _as_the_kubelet_judges(spec)
    if scenario.kind == "Deployment":
        labels[TEMPLATE_HASH] = "7b6c5d4f89"
    claims = [make(each["apiVersion"], "ResourceClaim", f"{name}-claim-{number}", spec=each["spec"]["spec"])
              for number, each in enumerate(scenario.claims) if each["kind"] == "ResourceClaimTemplate"]
    if claims:
        spec["resourceClaims"] = [{"name": entry["name"], "resourceClaimName": claim["metadata"]["name"]}
                                  for entry, claim in zip(spec["resourceClaims"], claims)]
    return [scenario.own(item) for item in [*claims, labelled(make("v1", "Pod", name, spec=spec), labels)]]
