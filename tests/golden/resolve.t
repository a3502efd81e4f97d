# The order of keys: explicit, partition, default key, platform.
$ gpuspec resolve
| nvidia.com/gpu
$ gpuspec resolve --gpu A100 --partition 1g.5gb --default-key example.com/gpu
| nvidia.com/mig-1g.5gb
$ gpuspec resolve --gpu A100 --partition 1g.5gb --key example.com/slice
| example.com/slice
! warning: the key example.com/slice contradicts the partition 1g.5gb, and wins [key-contradicts-request]
!   help: leave the key out to get nvidia.com/mig-1g.5gb
$ gpuspec resolve --gpu A100 --partition 1g.5gb+me --sharing TIME_SHARING --rename-shared
| nvidia.com/mig-1g.5gb.me.shared
$ gpuspec resolve --gpu A100 --partition 1g.5gb --mig-strategy single --default-key example.com/gpu --explain
| example.com/gpu
! target: platform generic, allocator device-plugin
! 1. explicit key: none given
! 2. partition: 1g.5gb has no key of its own under the single strategy; a node label selects it
! 3. default key: example.com/gpu
! assumes GPU Feature Discovery labels the nodes
! assumes the device plugin runs with the single MIG strategy
! assumes the nodes have no taint but nvidia.com/gpu
$ FLYTE_K8S_GPU_RESOURCE_KEY=flyte.org/gpu gpuspec resolve --gpu T4
| flyte.org/gpu
$ FLYTE_K8S_GPU_RESOURCE_KEY=flyte.org/gpu GPUSPEC_DEFAULT_KEY=own.org/gpu gpuspec resolve --gpu T4
| own.org/gpu
$ GPUSPEC_DEFAULT_KEY=own.org/gpu gpuspec resolve --gpu MI300X
| amd.com/gpu
$ for gpu in v6e Trn1 Gaudi2 xe; do gpuspec resolve --gpu $gpu; done
| google.com/tpu
| aws.amazon.com/neuron
| habana.ai/gaudi
| gpu.intel.com/xe
$ gpuspec resolve --gpu MI300X --partition cpx_nps4
| amd.com/cpx_nps4
$ gpuspec resolve --gpu H100 --partition 1g.10gb --allocator dra
| mig.nvidia.com

# Formats.
$ gpuspec resolve --gpu 'L4,a10g:2' -o env
| GPU_KEY='nvidia.com/gpu'
| GPU_QUANTITY='2'
| GPU_TYPE='L4,A10G'
| GPU_PARTITION=''
$ gpuspec resolve --config site.yaml --resource zion_4s_80g_2 -o json
| {
|   "key": "nvidia.com/gpu",
|   "source": "platform",
|   "quantity": 2,
|   "gpus": [
|     "A100-80GB"
|   ],
|   "partition": null,
|   "platform": "generic",
|   "allocator": "device-plugin",
|   "sharing": "none",
|   "requests": {
|     "cpu": "24",
|     "memory": "384Gi",
|     "nvidia.com/gpu": "2"
|   },
|   "limits": {
|     "cpu": "24",
|     "memory": "384Gi",
|     "nvidia.com/gpu": "2"
|   },
|   "nodeSelector": {},
|   "affinity": {
|     "nodeAffinity": {
|       "requiredDuringSchedulingIgnoredDuringExecution": {
|         "nodeSelectorTerms": [
|           {
|             "matchExpressions": [
|               {
|                 "key": "nvidia.com/gpu.product",
|                 "operator": "In",
|                 "values": [
|                   "NVIDIA-A100-SXM4-80GB",
|                   "NVIDIA-A100-80GB-PCIe",
|                   "NVIDIA-PG509-210"
|                 ]
|               }
|             ]
|           }
|         ]
|       }
|     }
|   },
|   "tolerations": [
|     {
|       "key": "nvidia.com/gpu",
|       "operator": "Exists",
|       "effect": "NoSchedule"
|     }
|   ],
|   "annotations": {},
|   "schedulerName": null,
|   "hostIPC": false,
|   "claim": null,
|   "resource": {
|     "name": "zion_4s_80g_2",
|     "base": "zion_4s_80g",
|     "fraction": "1/4",
|     "isFractional": true
|   }
| }
$ gpuspec resolve -f site.yaml
| train	nvidia.com/gpu
| notebook	nvidia.com/mig-1g.5gb
$ gpuspec resolve --gpu A10 --allocator hami --gpu-memory 8Gi --gpu-cores 30 -o yaml
| key: nvidia.com/gpu
| source: platform
| quantity: 1
| gpus: [A10]
| partition: null
| platform: generic
| allocator: hami
| sharing: none
| requests:
|   nvidia.com/gpu: "1"
|   nvidia.com/gpumem: "8192"
|   nvidia.com/gpucores: "30"
| limits:
|   nvidia.com/gpu: "1"
|   nvidia.com/gpumem: "8192"
|   nvidia.com/gpucores: "30"
| nodeSelector: {}
| affinity: null
| tolerations:
| - key: nvidia.com/gpu
|   operator: Exists
|   effect: NoSchedule
| annotations:
|   nvidia.com/nouse-gputype: NVIDIA A10G,NVIDIA A100,NVIDIA A100X
|   nvidia.com/use-gputype: NVIDIA A10
| schedulerName: null
| hostIPC: false
| claim: null
| resource: null

# Precedence, and the project file within a repository.
$ mkdir -p repo/.git repo/sub && echo 'target: {platform: gke}' > repo/.gpuspec.yaml
$ cd repo/sub && gpuspec resolve --gpu A100 --partition 1g.5gb
| nvidia.com/gpu
$ cd repo/sub && GPUSPEC_PLATFORM=eks gpuspec resolve --gpu A100 --partition 1g.5gb
| nvidia.com/mig-1g.5gb
$ cd repo/sub && gpuspec resolve --gpu A100 --partition 1g.5gb --no-config
| nvidia.com/mig-1g.5gb
$ cd repo/sub && gpuspec resolve --resource aws_p5.48xlarge -o json | grep platform
|   "source": "platform",
|   "platform": "eks",
$ cd repo/sub && gpuspec resolve -f ../../site.yaml --only notebook
| notebook	nvidia.com/mig-1g.5gb
$ for gpu in big-card 'rtx 4090'; do gpuspec resolve --config site.yaml --gpu "$gpu" -o env | grep TYPE; done
| GPU_TYPE='A100-80GB'
| GPU_TYPE='RTX-4090'

# Bad input.
$ gpuspec resolve --gpu H1000
! error: unknown accelerator 'H1000' [unknown-name]
!   help: did you mean H100 or T1000?
? 1
$ gpuspec resolve --gpu H100 --partition 1g.5gb
! error: 1g.5gb is a profile of the A100-40GB and A800-40GB, not of the H100 [profile-not-on-model]
!   help: the H100 has 1g.10gb, 1g.10gb+me, 1g.20gb, 2g.20gb, 3g.40gb, 4g.40gb and 7g.80gb
? 1
$ gpuspec resolve --gpu T4 --partition 1g.5gb
! error: the T4 has no MIG, so it cannot be cut into 1g.5gb [profile-not-on-model]
!   help: ask for a whole GPU, share one by time-slicing, or use the A100-40GB or A800-40GB
? 1
$ gpuspec resolve --gpu T4:0.5
! error: --gpu 'T4:0.5' asks for part of a device, but counts are whole numbers [invalid-setting]
!   help: a part of a GPU takes sharing (--sharing time-slicing) or a partition (--partition)
? 1
$ gpuspec render --quantity 0 --key a/b/c --name My_Job --memory 16GB
! error: --name 'My_Job' is not valid [invalid-setting]
!   help: a DNS label has only lower-case letters, digits and '-', and starts and ends with a letter or digit; try my-job
! error: --quantity '0' is too small [invalid-setting]
!   help: give a whole number, at least 1
! error: --key 'a/b/c' is not valid [invalid-setting]
!   help: a key has at most one '/'
! error: --memory '16GB' is not a Kubernetes quantity [invalid-setting]
!   help: write 16G (powers of 1000) or 16Gi (powers of 1024)
? 1
$ gpuspec resolve --gpu A10G --platform gke --memory 16GB
! error: --memory '16GB' is not a Kubernetes quantity [invalid-setting]
!   help: write 16G (powers of 1000) or 16Gi (powers of 1024)
! error: GKE has no A10G in the catalog [unavailable-hardware]
!   help: it is on generic and eks; if GKE has it by now, name its machine with --machine, or give a snapshot
? 1
$ gpuspec resolve --gpu T4:2 --quantity 3
! error: --quantity '3' disagrees with --gpu 'T4:2' [conflicting-settings]
!   help: give the count once
? 1
$ gpuspec resolve --gpu H100:16 --platform gke
! error: the request is for 16 devices, but the largest node with the H100 on GKE has 8 [too-many-devices]
!   help: ask for at most 8, and spread the work with --nodes
? 1
$ gpuspec resolve --gpu v6e --platform eks
! error: --platform 'eks' contradicts the TPU-v6e, which only GKE has [conflicting-settings]
!   help: leave the platform out, or choose hardware that it has
? 1
$ gpuspec resolve --gpu A100 --partition 4g.20gb --platform gke
! error: GKE does not cut the A100-40GB into 4g.20gb [unavailable-hardware]
!   help: it offers 1g.5gb, 2g.10gb, 3g.20gb and 7g.40gb
? 1
$ gpuspec resolve --gpu A100 --partition 1g.5gb --key nvidia.com/gpu --strict
! warning: the key nvidia.com/gpu contradicts the partition 1g.5gb, and wins [key-contradicts-request]
!   help: leave the key out to get nvidia.com/mig-1g.5gb
? 1
$ GPUSPEC_PLATFORM=gek gpuspec resolve
! error: GPUSPEC_PLATFORM 'gek' is none of generic, gke, eks or aks [invalid-setting]
!   help: did you mean gke?
? 1
$ printf 'apiVersion: gpuspec/v1\nworkloads:\n  - {name: é, quantiy: 2, gpu: H1000}\n' > bad.yaml; gpuspec resolve -f bad.yaml
! bad.yaml:3:12: error: Workload/é: name 'é' is not valid [invalid-setting]
!     3 |   - {name: é, quantiy: 2, gpu: H1000}
!       |            ^
!   help: a DNS label has only lower-case letters, digits and '-', and starts and ends with a letter or digit
! bad.yaml:3:15: error: unknown key 'quantiy' [unknown-config-key]
!     3 |   - {name: é, quantiy: 2, gpu: H1000}
!       |               ^
!   help: did you mean quantity?
! bad.yaml:3:32: error: Workload/é: unknown accelerator 'H1000' [unknown-name]
!     3 |   - {name: é, quantiy: 2, gpu: H1000}
!       |                                ^
!   help: did you mean H100 or T1000?
? 1

# What cannot run is exit 2.
$ gpuspec resolve --gup T4
! gpuspec: resolve has no flag '--gup'; did you mean --gpu?
? 2
$ gpuspec resolve --gpu
! gpuspec: --gpu needs a value
? 2
$ gpuspec resolve -o xml
! gpuspec: --output takes text, json, yaml or env, not 'xml'
? 2
$ gpuspec resolve -f missing.yaml
! gpuspec: cannot read 'missing.yaml': No such file or directory
? 2
$ gpuspec rendr
! gpuspec: unknown command 'rendr'; did you mean render?
? 2
$ gpuspec resolve > /dev/full
! gpuspec: cannot write the output: No space left on device
? 2
