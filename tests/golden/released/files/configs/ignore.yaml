apiVersion: gpuspec/v1
target: {cluster: ../snapshots/nodes.yaml}
rules: {ignore: [request-without-limit]}
