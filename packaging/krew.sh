#!/usr/bin/env bash
# usage: krew.sh TARBALL VERSION MACHINE
# Prints the krew manifest for a static binary's tarball. MACHINE is what `uname -m` says where it was built.
set -euo pipefail

tarball=$1 version=$2 machine=$3
name=$(basename "$tarball" .tar.gz)
folder=${GPUSPEC_RELEASE_URL:-https://example.com/gpuspec/v$version}
uri=${folder%/}/$name.tar.gz
sum=$(sha256sum <"$tarball")

# krew selects by Go's names.
case $machine in
    x86_64) arch=amd64 ;;
    aarch64) arch=arm64 ;;
    i?86) arch=386 ;;
    armv*) arch=arm ;;
    loongarch64) arch=loong64 ;;
    *) arch=$machine ;;
esac

cat <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: gpuspec
spec:
  version: v$version
  shortDescription: Write and check the GPU part of manifests
  description: |
    Renders the resource keys and selectors for a GPU, finds the GPU faults
    in manifests, and explains why a cluster's GPU workloads are waiting.
  platforms:
    - selector:
        matchLabels:
          os: linux
          arch: '$arch'
      uri: '${uri//\'/\'\'}'
      sha256: '${sum%% *}'
      files:
        - from: $name/bin/gpuspec
          to: .
      bin: gpuspec
EOF
