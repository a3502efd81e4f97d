"""Stands in for the kubelet and the cluster's DNS: runs the commands of pods as local processes.

usage: kubelet.py, with a JSON list of pods and Services on standard input. Prints each pod's result as JSON.

It must run in network and mount namespaces of its own: torchrun listens on every interface, and the pods' names
go into /etc/hosts.
"""
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

SECONDS_TO_FINISH = 240


def field_of(pod, path):
    found = re.fullmatch(r"metadata\.(annotations|labels)\['(.+)'\]", path)
    return pod["metadata"][found[1]][found[2]]


def expand(text, variables):
    return re.sub(r"\$\((\w+)\)", lambda found: variables.get(found[1], found[0]), text)


def variables_of(pod):
    """A value sees only the variables before it."""
    variables = {}
    for entry in pod["spec"]["containers"][0].get("env", []):
        source = entry.get("valueFrom")
        variables[entry["name"]] = (field_of(pod, source["fieldRef"]["fieldPath"]) if source
                                    else expand(entry["value"], variables))
    return variables


def names_of(pod, services):
    """A pod has a name in DNS only under a headless Service that selects it, and here none is ever ready."""
    spec = pod["spec"]
    return [f"{spec['hostname']}.{service['metadata']['name']}" for service in services
            if service["metadata"]["name"] == spec.get("subdomain") and service["spec"]["clusterIP"] == "None"
            and service["spec"].get("publishNotReadyAddresses")
            and service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()]


def start(pod, scratch):
    container, variables = pod["spec"]["containers"][0], variables_of(pod)
    command = [expand(word, variables) for word in container["command"] + container.get("args", [])]
    image = {"PATH": os.environ["PATH"], "HOME": str(scratch), "TMPDIR": str(scratch), "GLOO_SOCKET_IFNAME": "lo",
             "OMP_NUM_THREADS": "1"}
    with open(scratch / pod["metadata"]["name"], "w") as log:
        return subprocess.Popen(command, env=image | variables, cwd=Path(__file__).parent, stdin=subprocess.DEVNULL,
                                stdout=log, stderr=log)


def finish(process):
    try:
        return process.wait(SECONDS_TO_FINISH)
    except subprocess.TimeoutExpired:
        process.kill()
        return None


def main():
    addresses = json.loads(subprocess.run(["ip", "-json", "address"], check=True, capture_output=True).stdout)
    if any(each["addr_info"] for each in addresses):
        sys.exit("kubelet.py runs only in a new network namespace")
    objects = json.load(sys.stdin)
    pods, services = ([each for each in objects if each["kind"] == kind] for kind in ("Pod", "Service"))
    names = ["localhost", socket.gethostname(), *(name for pod in pods for name in names_of(pod, services))]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "hosts").write_text("".join(f"127.0.0.1 {name}\n" for name in names))
        subprocess.run(["mount", "--bind", scratch / "hosts", "/etc/hosts"], check=True)
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        # Rank 0 comes last, since nothing orders the start of real pods.
        ordered = sorted(pods, key=lambda pod: pod["spec"]["hostname"], reverse=True)
        statuses = [finish(process) for process in [start(pod, scratch) for pod in ordered]]
        json.dump([{"status": status, "log": (scratch / pod["metadata"]["name"]).read_text()}
                   for pod, status in zip(ordered, statuses)], sys.stdout)


if __name__ == "__main__":
    main()
