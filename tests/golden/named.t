$ gpuspec list-resources named 'zion*' --config site.yaml -o json | python3 -c '
> import json, sys
> for r in json.load(sys.stdin): print(*(r[k] for k in ("name", "quantity", "cpu", "memory", "fraction", "isFractional")))'
| zion_4s_80g 8 96 1536Gi 1 False
| zion_4s_80g_8 8 96 1536Gi 1 True
| zion_4s_80g_4 4 48 768Gi 1/2 True
| zion_4s_80g_2 2 24 384Gi 1/4 True
| zion_4s_80g_1 1 12 192Gi 1/8 True
| zion4s_80g 8 96 1536Gi 1 False
| zion4s_80g_8 8 96 1536Gi 1 True
| zion4s_80g_4 4 48 768Gi 1/2 True
| zion4s_80g_2 2 24 384Gi 1/4 True
| zion4s_80g_1 1 12 192Gi 1/8 True
$ gpuspec list-resources named small --config site.yaml
| NAME        GPU  COUNT  CPU  MEMORY  FRACTIONS    ALIASES
| small_host  -    -      16   64Gi    _64 _32 _16  -
| gpu.small   any  1      8    32Gi    -            -
| cpu.small   -    -      1    2Gi     -            -
$ gpuspec resolve --config site.yaml --resource trio_one --explain
| nvidia.com/gpu
! 1/3 of trio, rounded down: quantity 3 -> 1, cpu 10 -> 3333m, memory 100Gi -> 34133Mi, disk 1Ti -> 349525Mi, shm 8Gi -> 2730Mi, example.com/nic 2 -> 0
! target: platform generic, allocator device-plugin
! 1. explicit key: none given
! 2. partition: none given
! 3. default key: none set
! 4. platform: nvidia.com/gpu
! assumes GPU Feature Discovery labels the nodes
! assumes the nodes have no taint but nvidia.com/gpu
$ gpuspec render --config site.yaml --resource small_host_32 --memory 20Gi --image i
| apiVersion: v1
| kind: Pod
| metadata:
|   name: small-host-32
|   labels:
|     app.kubernetes.io/name: small-host-32
|   annotations:
|     gpuspec/is-fractional: "true"
|     gpuspec/resource: small_host_32
| spec:
|   restartPolicy: Never
|   containers:
|   - name: main
|     image: i
|     resources:
|       requests:
|         cpu: "8"
|         memory: 20Gi
|       limits:
|         cpu: "8"
|         memory: 20Gi
$ gpuspec resolve --resource aws_p5.48xlarge_1 --explain
| nvidia.com/gpu
! cpu of p5.48xlarge: 192000m nominal - 550m reserved = 191450m allocatable; - 500m for DaemonSets = 190950m
! memory of p5.48xlarge: 2097152Mi nominal - 157287Mi for the kernel - 8362Mi reserved - 100Mi eviction threshold = 1931403Mi allocatable; - 1024Mi for DaemonSets = 1930379Mi
! 1/8 of aws_p5.48xlarge, rounded down: quantity 8 -> 1, cpu 190950m -> 23868m, memory 1930379Mi -> 241297Mi, vpc.amazonaws.com/efa 32 -> 4
! target: platform eks, allocator device-plugin
! 1. explicit key: none given
! 2. partition: none given
! 3. default key: none set
! 4. platform: nvidia.com/gpu
! assumes the nodes have no taint but nvidia.com/gpu
! assumes a device plugin advertises vpc.amazonaws.com/efa; --device vpc.amazonaws.com/efa=0 leaves it out
$ echo 'resources: {gpu.small: {gpu: T4}}' | gpuspec resolve --config - --resource gpu.small -o env
| GPU_KEY='nvidia.com/gpu'
| GPU_QUANTITY='1'
| GPU_TYPE='T4'
| GPU_PARTITION=''

$ gpuspec resolve --config site.yaml --resource zion_4s_80g_3
! error: unknown named resource 'zion_4s_80g_3' [unknown-name]
!   help: the fractions of zion_4s_80g are zion_4s_80g_8, zion_4s_80g_4, zion_4s_80g_2 and zion_4s_80g_1
? 1
$ gpuspec resolve --resource aws_p5.48xlarg
! error: unknown named resource 'aws_p5.48xlarg' [unknown-name]
!   help: did you mean aws_p5.48xlarge?
? 1
$ gpuspec resolve --resource aws_p5.48xlarge --platform gke
! error: --platform 'gke' contradicts the machine p5.48xlarge, which only EKS has [conflicting-settings]
!   help: leave the platform out, or choose hardware that it has
? 1
$ gpuspec resolve --config - <<'EOF'
> resources:
>   a: {gpu: "T4:2", fractionals: powers-of-two-gpus}
>   a_1: {gpu: T4}
>   six: {gpu: "T4:6", fractionals: powers-of-two-gpus}
>   none: {cpu: 4, fractionals: powers-of-two-gpus}
>   odd: {gpu: "T4:3", fractionals: {suffixes: {half: 1/2, more: 3/2}}}
> EOF
! <stdin>:3:3: error: 'a_1' is both a fraction of a (line 2) and the declaration a_1 [duplicate-name]
!     3 |   a_1: {gpu: T4}
!       |   ^
!   help: rename one of them
! <stdin>:4:35: error: Resource/six: powers-of-two-gpus cannot divide 6 GPUs: that count is no power of two [invalid-fraction]
!     4 |   six: {gpu: "T4:6", fractionals: powers-of-two-gpus}
!       |                                   ^
!   help: name the parts with suffixes, as in fractionals: {suffixes: {one: 1/6}}
! <stdin>:5:31: error: Resource/none: powers-of-two-gpus cannot divide 0 GPUs: that count is no power of two [invalid-fraction]
!     5 |   none: {cpu: 4, fractionals: powers-of-two-gpus}
!       |                               ^
!   help: name the parts with suffixes, as in fractionals: {suffixes: {half: 1/2}}
! <stdin>:6:53: error: Resource/odd: 1/2 of 3 GPUs splits a GPU [invalid-fraction]
!     6 |   odd: {gpu: "T4:3", fractionals: {suffixes: {half: 1/2, more: 3/2}}}
!       |                                                     ^
!   help: use a multiple of 1/3; a part of one GPU takes sharing or a partition
! <stdin>:6:64: error: Resource/odd: '3/2' is no fraction between 0 and 1 [invalid-fraction]
!     6 |   odd: {gpu: "T4:3", fractionals: {suffixes: {half: 1/2, more: 3/2}}}
!       |                                                                ^
!   help: write one above 0 and at most 1, as in 1/3 or 0.25
? 1
