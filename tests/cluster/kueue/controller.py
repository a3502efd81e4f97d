"""Kueue's controller beside a control plane. Only its webhook listens, and only on loopback."""

import base64
import json
import os
from pathlib import Path

import yaml

from control_plane import ApiError, ControlPlane, Object, free_ports, wait_for

API = "kueue.x-k8s.io/v1beta2"
# Kueue needs only the definitions of these kinds, and not their operators.
CUSTOM_KINDS = {"JobSet": "jobset.x-k8s.io/v1alpha2", "LeaderWorkerSet": "leaderworkerset.x-k8s.io/v1",
                "PyTorchJob": "kubeflow.org/v1", "RayJob": "ray.io/v1", "RayCluster": "ray.io/v1"}
MUTATED_KINDS = {"ClusterQueue": API, "ResourceFlavor": API, "Workload": API, "Pod": "v1", "Job": "batch/v1",
                 "Deployment": "apps/v1", "StatefulSet": "apps/v1"} | CUSTOM_KINDS
CONVERTED_KINDS = ("ClusterQueue", "Cohort", "LocalQueue", "Workload")
FRAMEWORKS = ["batch/job", "pod", "deployment", "statefulset",
              *(f"{version.partition('/')[0]}/{kind.lower()}" for kind, version in CUSTOM_KINDS.items())]
# Kueue reads a key pair from a fixed folder even with metrics off. This gives it one that no other process sees.
WITH_PRIVATE_CERTIFICATES = ('mount -t tmpfs none /etc && mkdir -p /etc/kueue/metrics && '
                             'cp -r "$0" /etc/kueue/metrics/certs && exec "$@"')


def paths() -> tuple[Path, Path]:
    """The controller, and the folder of its CRDs."""
    found = [os.environ.get(name) for name in ("GPUSPEC_KUEUE", "GPUSPEC_KUEUE_CRDS")]
    if not all(found):
        raise AssertionError("set GPUSPEC_KUEUE to Kueue's controller, and GPUSPEC_KUEUE_CRDS to its CRDs' folder")
    return Path(found[0]).resolve(), Path(found[1]).resolve()


def _bare_definition(kind: str, api_version: str) -> Object:
    group, version = api_version.split("/")
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}"},
            "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                     "versions": [{"name": version, "served": True, "storage": True, "schema": schema,
                                   "subresources": {"status": {}}}]}}


class Controller:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        (self._port,) = free_ports(1)

    def start(self) -> None:
        program, definitions = paths()
        self._define([yaml.safe_load(path.read_text()) for path in sorted(definitions.glob("*.yaml"))])
        certificates = self._plane.directory / "kueue-certificates"
        certificates.mkdir()
        for name in ("crt", "key"):
            (certificates / f"tls.{name}").write_bytes((self._plane.directory / f"server.{name}").read_bytes())
        config = self._plane.directory / "kueue.json"
        config.write_text(json.dumps({
            "apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration", "namespace": "kube-system",
            "webhook": {"host": "127.0.0.1", "port": self._port, "certDir": str(certificates)},
            "health": {"healthProbeBindAddress": "0"}, "metrics": {"bindAddress": "0"},
            "featureGates": {"VisibilityOnDemand": False}, "internalCertManagement": {"enable": False},
            "leaderElection": {"leaderElect": False}, "clientConnection": {"qps": 5000, "burst": 5000},
            "integrations": {"frameworks": FRAMEWORKS}}))
        self._plane.spawn("unshare", "--map-root-user", "--mount", "sh", "-c", WITH_PRIVATE_CERTIFICATES,
                          str(certificates), str(program), f"--config={config}", "--zap-log-level=error",
                          f"--kubeconfig={self._plane.kubeconfig}")
        self._register("Mutating", "mutate", MUTATED_KINDS)
        self._register("Validating", "validate", MUTATED_KINDS | {"Cohort": API})
        wait_for("Kueue's webhook", self._answers)

    def _client(self, path: str) -> Object:
        certificate = (self._plane.directory / "server.crt").read_bytes()
        return {"url": f"https://127.0.0.1:{self._port}/{path}", "caBundle": base64.b64encode(certificate).decode()}

    def _define(self, definitions: list[Object]) -> None:
        for definition in definitions:
            if definition["spec"]["names"]["kind"] in CONVERTED_KINDS:
                definition["spec"]["conversion"] = {"strategy": "Webhook", "webhook": {
                    "clientConfig": self._client("convert"), "conversionReviewVersions": ["v1"]}}
        self._plane.create_all([*definitions, *(_bare_definition(*each) for each in CUSTOM_KINDS.items())])
        self._plane.kubectl("wait", "--for=condition=Established", "customresourcedefinitions", "--all")

    def _register(self, title: str, verb: str, kinds: dict[str, str]) -> None:
        hooks = []
        for kind, api_version in kinds.items():
            group, _, version = api_version.rpartition("/")
            hooks.append({
                "name": f"{kind.lower()}.kueue.test", "sideEffects": "None", "admissionReviewVersions": ["v1"],
                "timeoutSeconds": 30,
                "clientConfig": self._client(f"{verb}-{group.replace('.', '-')}-{version}-{kind.lower()}"),
                "rules": [{"apiGroups": [group], "apiVersions": [version], "resources": [f"{kind.lower()}s"],
                           "operations": ["CREATE"]}]})
        self._plane.create({"apiVersion": "admissionregistration.k8s.io/v1", "kind": f"{title}WebhookConfiguration",
                            "metadata": {"name": "kueue"}, "webhooks": hooks})

    def _answers(self) -> bool:
        """Whether the webhook has given a new flavor its finalizer."""
        self._plane.check_alive()
        try:
            flavor = self._plane.request("POST", f"/apis/{API}/resourceflavors?dryRun=All", {
                "apiVersion": API, "kind": "ResourceFlavor", "metadata": {"name": "probe"}})
        except ApiError:
            return False
        return bool(flavor["metadata"].get("finalizers"))
