"""A real Kubernetes control plane on loopback, with no kubelets: the judge of what gpuspec says.

`shared()` starts it once for the test process. Nothing here reads the user's kubeconfig or proxy settings.
"""

import atexit
import contextlib
import functools
import http.client
import json
import os
import secrets
import shutil
import signal
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Iterable, Iterator, Sequence

import server_version

Object = dict[str, Any]
Completed = subprocess.CompletedProcess[str]

PROGRAMS = ("etcd", "kube-apiserver", "kube-scheduler", "kube-controller-manager", "kubectl", "openssl")
FEATURE_GATES = "--feature-gates=" + ",".join(f"{gate}=true" for gate in server_version.FEATURE_GATES)
CONTROLLERS = "resourceclaim-controller,job-controller,deployment-controller,replicaset-controller"
# Nothing reads events, and storing them is much of the API server's work.
SERVED_APIS = (*(f"{version}=true" for version in server_version.DRA_VERSIONS), "/v1/events=false",
               "events.k8s.io/v1=false")
DRA = server_version.DRA_VERSIONS[0]
CLUSTER_SCOPED = {"Namespace", "Node", "DeviceClass", "ResourceSlice", "RuntimeClass", "PriorityClass",
                  "PersistentVolume", "StorageClass", "CustomResourceDefinition", "MutatingWebhookConfiguration",
                  "ValidatingWebhookConfiguration", "ClusterQueue", "Cohort", "ResourceFlavor", "WorkloadPriorityClass",
                  "NodePool", "ClusterRole", "ClusterRoleBinding"}
SNAPSHOT_KINDS = (
    ("v1", "Node"), ("v1", "Pod"), ("v1", "Namespace"), ("v1", "ResourceQuota"), ("v1", "LimitRange"),
    ("node.k8s.io/v1", "RuntimeClass"), ("scheduling.k8s.io/v1", "PriorityClass"), ("v1", "PersistentVolumeClaim"),
    ("v1", "PersistentVolume"), ("storage.k8s.io/v1", "StorageClass"), (DRA, "ResourceSlice"),
    (DRA, "ResourceClaim"), (DRA, "DeviceClass"),
)
# What `reset` removes. Owners come before what they own, or a controller would make it again.
DISPOSABLE = (
    ("batch/v1", "CronJob"), ("batch/v1", "Job"), ("apps/v1", "Deployment"), ("apps/v1", "ReplicaSet"),
    ("apps/v1", "StatefulSet"), ("apps/v1", "DaemonSet"), ("v1", "Pod"), (DRA, "ResourceClaimTemplate"),
    (DRA, "ResourceClaim"), (DRA, "ResourceSlice"), (DRA, "DeviceClass"), ("v1", "Node"),
    ("node.k8s.io/v1", "RuntimeClass"), ("v1", "Service"),
)
# The API server drops a connection that is idle for 90 seconds. A closed one opens again on its next request.
LONGEST_IDLE_SECONDS = 30
# A second user, with no rights until a test grants some. Its context and namespace have the same name.
TENANT = "tenant"
REFUSALS = ("Unschedulable", "SchedulerError")
DELETE_AT_ONCE = {"gracePeriodSeconds": 0, "propagationPolicy": "Background"}


class ApiError(AssertionError):
    """The API server refused a call."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status}: {message}")
        self.status = status


def skip_or_fail(reason: str) -> Exception:
    """What to raise when a program is missing: CI must not pass by skipping."""
    return AssertionError(reason) if os.environ.get("CI") == "true" else unittest.SkipTest(reason)


def gpuspec(*arguments: str, stdin: str = "", check: bool = True, home: Path | None = None) -> Completed:
    """Runs the binary named by GPUSPEC, free of the user's settings. The first argument is the command.

    `--live` needs a `home`, which keeps kubectl from the user's kubeconfig, cache and proxies.
    """
    binary = os.environ.get("GPUSPEC")
    if not binary:
        raise skip_or_fail("set GPUSPEC to the path of the gpuspec binary")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("GPUSPEC_", "FLYTE_"))}
    if "--live" in arguments:
        assert home is not None
        environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return _run([binary, arguments[0], "--no-config", *arguments[1:]], stdin, check, environment)


def _run(command: list[str], stdin: str, check: bool, environment: dict[str, str]) -> Completed:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=environment, timeout=300)
    if check and done.returncode != 0:
        raise AssertionError(f"{' '.join(command)} exited {done.returncode}:\n{done.stderr}{done.stdout}")
    return done


def wait_for(what: str, probe: Callable[[], Any], timeout: float = 120) -> Any:
    """Polls until `probe` returns something true, and returns that. A costly probe is run less often."""
    deadline = time.monotonic() + timeout
    while True:
        started = time.monotonic()
        if result := probe():
            return result
        if started > deadline:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(min(0.05 + 5 * (time.monotonic() - started), 5))


def _plural(kind: str) -> str:
    return f"{kind.lower()}{'es' if kind.endswith('s') else 's'}"


def collection_path(api_version: str, kind: str, namespace: str | None = None) -> str:
    """The URL of a kind's objects; without a namespace, those of every namespace."""
    root = "/api/v1" if api_version == "v1" else f"/apis/{api_version}"
    scope = f"/namespaces/{namespace}" if namespace and kind not in CLUSTER_SCOPED else ""
    return f"{root}{scope}/{_plural(kind)}"


def _collection_of(item: Object) -> str:
    return collection_path(item["apiVersion"], item["kind"], item["metadata"].get("namespace", "default"))


def object_path(item: Object) -> str:
    return f"{_collection_of(item)}/{item['metadata']['name']}"


def refusal(pod: Object) -> str | None:
    """The scheduler's message, if it found no node for the pod or gave up, as on a failing selector."""
    for condition in pod.get("status", {}).get("conditions", []):
        if condition["type"] == "PodScheduled" and condition.get("reason") in REFUSALS:
            return condition.get("message", "Unschedulable")
    return None


def free_ports(count: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class ControlPlane:
    """etcd, the API server, the scheduler and the workload controllers, in a temporary directory."""

    def __init__(self, controllers: Sequence[str] = (), admission_plugins: Sequence[str] = ()) -> None:
        """The controllers and admission plugins run besides the usual ones."""
        self._controllers = ",".join([CONTROLLERS, *controllers])
        self._admission_plugins = ",".join(admission_plugins)
        self.directory = Path(tempfile.mkdtemp(prefix="gpuspec-cluster-"))
        self.kubeconfig = self.directory / "kubeconfig"
        self._certificate = self.directory / "server.crt"
        self._token = secrets.token_hex(16)
        self._tenant_token = secrets.token_hex(16)
        self._port, self._etcd_port, self._etcd_peer_port = free_ports(3)
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(self.directory), "GOGC": "600"}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._per_thread = threading.local()
        self._connections: list[http.client.HTTPSConnection] = []
        self._workers = ThreadPoolExecutor(8)

    def start(self) -> None:
        self._start_etcd()
        self._start_api_server()
        self._write_kubeconfig()
        client = [f"--kubeconfig={self.kubeconfig}", "--leader-elect=false", "--secure-port=0",
                  "--kube-api-qps=5000", "--kube-api-burst=5000", FEATURE_GATES]
        self.spawn("kube-scheduler", *client)
        self.spawn("kube-controller-manager", *client, f"--controllers={self._controllers}",
                   "--pvclaimbinder-sync-period=1s")

    def stop(self) -> None:
        self._workers.shutdown(cancel_futures=True)
        for process in reversed(self._processes.values()):
            process.kill()
            process.wait()
        for connection in self._connections:
            connection.close()
        shutil.rmtree(self.directory, ignore_errors=True)

    def kubectl(self, *arguments: str, stdin: str = "", check: bool = True) -> Completed:
        return _run(["kubectl", f"--kubeconfig={self.kubeconfig}", *arguments], stdin, check, self._environment)

    def apply(self, manifests: str, dry_run: bool = False, check: bool = True) -> Completed:
        """`kubectl apply`, refusing unknown fields. With `dry_run` the server judges but stores nothing."""
        flags = ["--dry-run=server"] if dry_run else []
        return self.kubectl("apply", "--validate=strict", *flags, "-f", "-", stdin=manifests, check=check)

    def snapshot(self) -> Path:
        """The full dump of a plain `kubectl get`."""
        path = self.directory / "snapshot.json"
        kinds = ",".join(_plural(kind) for _, kind in SNAPSHOT_KINDS)
        path.write_text(self.kubectl("get", kinds, "-A", "-o", "json").stdout)
        return path

    def request(self, method: str, path: str, body: Any = None) -> Any:
        """One call to the API server, far faster than kubectl. PATCH is a merge patch."""
        media_type = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": media_type}
        connection = self._connection()
        try:
            connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
            response = connection.getresponse()
            text = response.read().decode()
        except (OSError, http.client.HTTPException):
            connection.close()
            raise
        if response.status >= 300:
            raise ApiError(response.status, f"{method} {path}: {text}")
        return json.loads(text) if text.startswith("{") else text

    def watch(self, path: str) -> Iterator[Object]:
        """Every state of the objects at a URL with `watch=true`, until the plane stops. Give it a thread."""
        context = ssl.create_default_context(cafile=self._certificate)
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", self._port, context=context)) as connection:
            with contextlib.suppress(OSError, http.client.HTTPException):
                connection.request("GET", path, headers={"Authorization": f"Bearer {self._token}"})
                for line in connection.getresponse():
                    if line.endswith(b"\n"):
                        yield json.loads(line)["object"]

    def create(self, item: Object) -> Object:
        return self.request("POST", f"{_collection_of(item)}?fieldValidation=Strict", item)

    def create_all(self, items: Iterable[Object]) -> list[Object]:
        """Creates the objects concurrently, so in no particular order."""
        return self.in_parallel(self.create, items)

    def in_parallel(self, action: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        return list(self._workers.map(action, items))

    def get_all(self, api_version: str, kind: str, namespace: str | None = None,
                selector: str = "") -> list[Object]:
        """The objects of a kind as kubectl prints them; `selector` is a label selector without spaces."""
        path = f"{collection_path(api_version, kind, namespace)}?labelSelector={selector}"
        items = self.request("GET", path)["items"]
        for item in items:
            item["metadata"].pop("managedFields", None)
        return [{"apiVersion": api_version, "kind": kind, **item} for item in items]

    def wait_for_pods(self, count: int, selector: str = "", timeout: float = 120) -> list[Object]:
        """Waits until `count` pods exist, each bound (`spec.nodeName`) or refused (see `refusal`)."""

        def decided() -> list[Object]:
            self.check_alive()
            pods = self.get_all("v1", "Pod", selector=selector)
            done = len(pods) >= count and all(pod["spec"].get("nodeName") or refusal(pod) for pod in pods)
            return pods if done else []

        return wait_for(f"the scheduler to decide on {count} pods", decided, timeout) if count else []

    def reset(self) -> None:
        """Removes every node, pod, workload and DRA object. Namespaces stay."""
        wait_for("an empty cluster", lambda: not sum(self._remove(*each) for each in DISPOSABLE))

    def _remove(self, api_version: str, kind: str) -> int:
        """Deletes the objects of a kind, and returns how many there were."""
        items = [item for item in self.get_all(api_version, kind)
                 if (kind, item["metadata"]["name"]) != ("Service", "kubernetes")]
        self.in_parallel(self.delete, items)
        return len(items)

    def delete(self, item: Object) -> None:
        try:
            if item["metadata"].get("finalizers"):
                self.request("PATCH", object_path(item), {"metadata": {"finalizers": None}})
            self.request("DELETE", object_path(item), DELETE_AT_ONCE)
        except ApiError as error:
            if error.status != http.HTTPStatus.NOT_FOUND:
                raise

    def _connection(self) -> http.client.HTTPSConnection:
        if not hasattr(self._per_thread, "connection"):
            context = ssl.create_default_context(cafile=self._certificate)
            connection = http.client.HTTPSConnection("127.0.0.1", self._port, timeout=120, context=context)
            self._per_thread.connection = connection
            self._connections.append(connection)
        elif time.monotonic() - self._per_thread.last_use > LONGEST_IDLE_SECONDS:
            self._per_thread.connection.close()
        self._per_thread.last_use = time.monotonic()
        return self._per_thread.connection

    def spawn(self, program: str, *flags: str) -> None:
        """Runs a program until the plane stops."""
        with open(self.directory / f"{program}.log", "wb") as log:
            self._processes[program] = subprocess.Popen(
                [program, *flags], stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._environment)

    def check_alive(self) -> None:
        for program, process in self._processes.items():
            if process.poll() is not None:
                log = (self.directory / f"{program}.log").read_text(errors="replace")
                raise AssertionError(f"{program} exited {process.returncode}:\n{log[-2000:]}")

    def _start_etcd(self) -> None:
        clients, peers = (f"http://127.0.0.1:{port}" for port in (self._etcd_port, self._etcd_peer_port))
        self.spawn(
            "etcd", f"--data-dir={self.directory / 'etcd'}", "--unsafe-no-fsync",
            f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}")

    def _start_api_server(self) -> None:
        key, tokens = self.directory / "server.key", self.directory / "tokens.csv"
        tokens.write_text(f"{self._token},test,test,system:masters\n{self._tenant_token},{TENANT},{TENANT}\n")
        _run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=test",
              "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", str(key), "-out", str(self._certificate)],
             "", True, self._environment)
        self.spawn(
            "kube-apiserver", f"--etcd-servers=http://127.0.0.1:{self._etcd_port}",
            "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={self._port}",
            "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/16",
            f"--tls-cert-file={self._certificate}", f"--tls-private-key-file={key}",
            f"--token-auth-file={tokens}", f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}", "--service-account-issuer=gpuspec-test",
            "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
            f"--enable-admission-plugins={self._admission_plugins}", "--allow-privileged=true",
            "--enable-priority-and-fairness=false", "--authorization-mode=RBAC",
            f"--runtime-config={','.join(SERVED_APIS)}", FEATURE_GATES)
        wait_for("the API server", self._is_ready)

    def _is_ready(self) -> bool:
        self.check_alive()
        try:
            self.request("GET", "/readyz")
            self.request("GET", "/api/v1/namespaces/default")
        except (OSError, ApiError):
            return False
        return True

    def _write_kubeconfig(self) -> None:
        server = {"server": f"https://127.0.0.1:{self._port}",
                  "certificate-authority": str(self._certificate)}
        self.kubeconfig.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": self._token}},
                      {"name": TENANT, "user": {"token": self._tenant_token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}},
                         {"name": TENANT, "context": {"cluster": "test", "user": TENANT, "namespace": TENANT}}]}))


def start(controllers: Sequence[str] = (), admission_plugins: Sequence[str] = ()) -> ControlPlane:
    """A new control plane, which is stopped at exit at the latest."""
    missing = [program for program in PROGRAMS if not shutil.which(program)]
    if missing:
        raise skip_or_fail(f"not on PATH: {', '.join(missing)}. Install conda-forge's etcd, openssl, "
                           "kubernetes-server=1.34 and kubernetes-client=1.34")
    plane = ControlPlane(controllers, admission_plugins)
    atexit.register(plane.stop)
    # Exit handlers do not run when a signal ends the process, as a test runner's timeout does.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    plane.start()
    return plane


@functools.cache
def shared() -> ControlPlane:
    """The control plane that the tests of this process share, started on first use."""
    return start()
