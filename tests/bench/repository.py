"""A tree in the proportions of an operator's repository.

By bytes, about 85% is CRDs, 9% JSON, 3% about accelerators, and the rest small files. By count, those are most.
"""

import base64
import json
import random
from pathlib import Path
from typing import Iterator

import pods
from crds import crd

# A relative path and its text.
File = tuple[str, str]

_CRD_KILOBYTES = (700, 20, 1400, 250, 60, 3200, 900, 8, 500, 1500)
_TEMPLATE = """\
{{- if .Values.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-PART
  labels:
    {{- include "chart.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.PART.replicas | default 1 }}
  selector:
    matchLabels: {app: PART}
  template:
    metadata:
      labels: {app: PART}
    spec:
      containers:
        - name: PART
          image: "{{ .Values.PART.image.repository }}:{{ .Values.PART.image.tag }}"
          resources:
            {{- toYaml .Values.PART.resources | nindent 12 }}
{{- end }}
"""


def _service(index: int) -> Iterator[File]:
    """The manifests of a web service, which have nothing to do with accelerators."""
    chance = random.Random(f"service {index}")
    name = f"web-{index}"
    variables = "".join(f"        - name: SETTING_{number}\n          value: \"{chance.randrange(9999)}\"\n"
                        for number in range(chance.randint(2, 30)))
    rules = "".join(f"- apiGroups:\n  - example.com\n  resources:\n  - widget{number}s\n  verbs: [get, list, watch]\n"
                    for number in range(chance.randint(2, 60)))
    routes = "".join(f"    location /v{number}/ {{\n      proxy_pass http://{name}:{8000 + number};\n    }}\n"
                     for number in range(chance.randint(1, 60)))
    head = f"metadata:\n  name: {name}\n  labels:\n    app: {name}\n"
    files = {
        "deployment.yaml": f"""\
apiVersion: apps/v1
kind: Deployment
{head}spec:
  replicas: {chance.randint(1, 5)}
  selector:
    matchLabels: {{app: {name}}}
  template:
    metadata:
      labels: {{app: {name}}}
    spec:
      containers:
      - name: web
        image: example.com/{name}:1.{chance.randrange(30)}
        resources:
          limits: {{cpu: 500m, memory: 256Mi}}  # From the load test.
        env:
{variables}""",
        "service.yaml": f"apiVersion: v1\nkind: Service\n{head}spec:\n  selector:\n    app: {name}\n"
                        "  ports:\n  - port: 80\n    targetPort: 8000\n",
        "rbac.yaml": f"apiVersion: v1\nkind: ServiceAccount\n{head}---\n"
                     f"apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\n{head}rules:\n{rules}",
        "routes.yaml": f"apiVersion: v1\nkind: ConfigMap\n{head}data:\n  routes.conf: |\n{routes}"}
    listed = "".join(f"- {file}\n" for file in files)
    files["kustomization.yaml"] = f"apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n" \
                                  f"namespace: web\nresources:\n{listed}"
    yield from ((f"config/{name}/{file}", text) for file, text in files.items())


def _chart(index: int) -> Iterator[File]:
    """In every third, one part has a GPU."""
    folder, values = f"charts/app-{index}", "enabled: true\n"
    yield f"{folder}/Chart.yaml", f"apiVersion: v2\nname: app-{index}\nversion: 1.{index}.0\n"
    for part in ("api", "worker", "gateway", "cache", "exporter"):
        gpu = "      nvidia.com/gpu: 1\n" if part == "worker" and index % 3 == 0 else ""
        values += f"""
{part}:
  # -- How many copies of the {part} run.
  replicas: {1 + index % 3}
  image:
    repository: example.com/{part}
    tag: "2.{index}"  # Empty means the chart's appVersion.
  # -- Raise these if the {part} is throttled.
  resources:
    limits:
      memory: 2Gi
{gpu}  nodeSelector: {{}}
  tolerations: []
"""
        yield f"{folder}/templates/{part}.yaml", _TEMPLATE.replace("PART", part)
    yield f"{folder}/values.yaml", values


def _workflow(index: int) -> str:
    steps = "".join(f"""\
      - name: Test part {part}
        if: ${{{{ !cancelled() }}}}
        run: |
          make test PART={part} VERSION=${{{{ matrix.version }}}}
          echo "part-{part}=done" >> "$GITHUB_OUTPUT"
""" for part in range(5 + index * 7 % 30))
    return (f"name: Suite {index}\non: [push, pull_request]\njobs:\n  test:\n    runs-on: ubuntu-latest\n"
            f"    strategy:\n      matrix:\n        version: ['1.33', '1.34']\n    steps:\n{steps}")


def _dashboard(index: int) -> str:
    """Every fourth plots a GPU metric."""
    chance = random.Random(f"dashboard {index}")
    metrics = ["http_requests_total", "workqueue_depth", "container_cpu_usage_seconds_total"]
    metrics += [] if index % 4 else ["DCGM_FI_DEV_GPU_UTIL"]
    panels = [{"id": number, "type": "timeseries", "title": f"Panel {number}",
               "gridPos": {"h": 8, "w": 12, "x": number % 2 * 12, "y": number // 2 * 8},
               "fieldConfig": {"defaults": {"unit": "short", "custom": {"lineWidth": 1, "fillOpacity": 10}}},
               "targets": [{"expr": f'sum(rate({chance.choice(metrics)}{{namespace=~"$namespace"}}[5m])) by (pod)',
                            "legendFormat": "{{pod}}", "refId": "A"}]} for number in range(chance.randint(20, 200))]
    return json.dumps({"title": f"Overview {index}", "schemaVersion": 39, "panels": panels}, indent=2)


def _lock_file(index: int) -> str:
    chance = random.Random(f"lock {index}")
    packages = {f"node_modules/library-{number}": {
        "version": f"{chance.randrange(9)}.{chance.randrange(30)}.0",
        "resolved": f"https://packages.example.com/library-{number}.tgz",
        "integrity": "sha512-" + base64.b64encode(chance.randbytes(64)).decode(),
        "dependencies": {f"library-{chance.randrange(1500)}": "^1.0.0" for _ in range(chance.randrange(5))}}
        for number in range(1500)}
    return json.dumps({"name": f"site-{index}", "lockfileVersion": 3, "packages": packages}, indent=2)


def _files(scale: float) -> Iterator[File]:
    def some(count: int) -> range:
        return range(max(round(count * scale), 1))

    for index in some(40):
        yield f"config/crd/widget{index}s.yaml", crd(index, 1000 * _CRD_KILOBYTES[index % len(_CRD_KILOBYTES)])
    for index in some(100):
        yield from _service(index)
    for index in some(12):
        yield from _chart(index)
    for index in some(20):
        # Not in .github: gpuspec passes over hidden folders, and must read whatever its peers read.
        yield f"ci/workflows/suite-{index}.yml", _workflow(index)
        yield f"dashboards/overview-{index}.json", _dashboard(index)
    for index in some(4):
        yield f"sites/site-{index}/package-lock.json", _lock_file(index)
    for index in some(160):
        numbers = range(10 * index, 10 * index + (1, 2, 4, 10)[index % 4])
        yield f"samples/{index // 20}/train-{index}.yaml", "---\n".join(
            pods.job(number) if number % 3 else pods.pod(number) for number in numbers)


def write_repository(path: Path, scale: float) -> list[Path]:
    """About 40 MB at scale 1. Returns the files that are YAML or JSON as they stand: all but Helm's templates."""
    parsable = []
    for name, text in _files(scale):
        file = path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        if file.parent.name != "templates":
            parsable.append(file)
    return parsable
