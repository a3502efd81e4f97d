$ gpuspec list-resources gpus 'a10*'
| NAME       VENDOR  MEMORY  KEY             MIG  PLATFORMS
| A10        nvidia  24 GB   nvidia.com/gpu  -    generic,aks
| A10G       nvidia  24 GB   nvidia.com/gpu  -    generic,eks
| A100-40GB  nvidia  40 GB   nvidia.com/gpu  yes  generic,gke,eks,aks
| A100-80GB  nvidia  80 GB   nvidia.com/gpu  yes  generic,gke,eks,aks
| A100X      nvidia  80 GB   nvidia.com/gpu  yes  generic
$ gpuspec list-resources gpus --gpu T4 -o yaml
| - name: T4
|   vendor: nvidia
|   key: nvidia.com/gpu
|   memoryGB: 16
|   family: turing
|   aliases: []
|   products:
|   - Tesla T4
|   gkeTypes: [nvidia-tesla-t4]
|   partitions: []
|   platforms: [generic, gke, eks, aks]
$ gpuspec list-resources partitions --gpu A100
| GPU        NAME       MEMORY   PER GPU  SHAPE                    KEY
| A100-40GB  1g.5gb     4864Mi   7        1/7 compute, 1/8 memory  nvidia.com/mig-1g.5gb
| A100-40GB  1g.5gb+me  4864Mi   1        1/7 compute, 1/8 memory  nvidia.com/mig-1g.5gb.me
| A100-40GB  1g.10gb    9984Mi   4        1/7 compute, 2/8 memory  nvidia.com/mig-1g.10gb
| A100-40GB  2g.10gb    9984Mi   3        2/7 compute, 2/8 memory  nvidia.com/mig-2g.10gb
| A100-40GB  3g.20gb    20096Mi  2        3/7 compute, 4/8 memory  nvidia.com/mig-3g.20gb
| A100-40GB  4g.20gb    20096Mi  1        4/7 compute, 4/8 memory  nvidia.com/mig-4g.20gb
| A100-40GB  7g.40gb    40320Mi  1        7/7 compute, 8/8 memory  nvidia.com/mig-7g.40gb
|
| Where each profile can sit on the A100-40GB:
| memory slice     0    1    2    3    4    5    6    7
| 1g.5gb          [===][===][===][===][===][===][===]
| 1g.5gb+me       [===][===][===][===][===][===][===]
| 1g.10gb         [========][========][========][========]
| 2g.10gb         [========][========][========]
| 3g.20gb         [==================][==================]
| 4g.20gb         [==================]
| 7g.40gb         [======================================]
$ gpuspec list-resources partitions --gpu v6e -o name
| 1x1
| 2x2
| 2x4
| 4x4
| 4x8
| 8x8
| 8x16
| 16x16
$ gpuspec list-resources platforms
| NAME     MODEL LABEL                       TAINTS                                                DESCRIPTION
| generic  nvidia.com/gpu.product            nvidia.com/gpu=present:NoSchedule                     Any cluster with the vendor's own node labels
| gke      cloud.google.com/gke-accelerator  nvidia.com/gpu=present:NoSchedule                     Google Kubernetes Engine, with its own device plugin
| eks      node.kubernetes.io/instance-type  nvidia.com/gpu=true:NoSchedule                        Amazon EKS, under any node provisioner
| aks      node.kubernetes.io/instance-type  nvidia.com/gpu=present:NoSchedule,sku=gpu:NoSchedule  Azure Kubernetes Service
$ gpuspec list-resources rules unknown-resource-key
| unknown-resource-key (error)
|
| A resource key is a near miss of a real one.
|
| The API server accepts any well-formed key, and the pod then waits for a node that advertises it.
| Keys of vendors that gpuspec does not know are left alone, as are the default key and the keys that
| a snapshot advertises.
|
| Source: The device plugins of each vendor
|
| --fix: Writes the real key, if only one is near.
|
| Fails:
|
|     apiVersion: v1
|     kind: Pod
|     metadata:
|       name: train
|     spec:
|       containers:
|       - name: main
|         image: example.com/train:1
|         resources: {limits: {nvidia.com/gpus: 1}}
|
| Passes:
|
|     apiVersion: v1
|     kind: Pod
|     metadata:
|       name: train
|     spec:
|       containers:
|       - name: main
|         image: example.com/train:1
|         resources: {limits: {nvidia.com/gpu: 1}}
$ gpuspec list-resources gpu
! gpuspec: unknown topic 'gpu'; did you mean gpus?
? 2
$ gpuspec list-resources cluster
! gpuspec: the topic cluster needs a snapshot; add --cluster FILE, or --live
? 2
$ gpuspec --help
| gpuspec writes and checks the GPU part of Kubernetes manifests, offline.
|
| Usage: gpuspec COMMAND [FLAG...]
|
| Commands:
|   resolve         Print the resource key for a GPU request
|   render          Print manifests for a workload or a pool, or change existing ones
|   validate        Check manifests, config files, a request, or a cluster's waiting pods
|   list-resources  List GPUs, partitions, machines, named resources, platforms, rules, or what a cluster has
|
| Examples:
|   gpuspec resolve --gpu A100 --partition 1g.5gb
|   gpuspec render --gpu H100:8 --image example.com/train:1 -- python train.py | kubectl apply -f -
|   gpuspec validate --pending --live
|   gpuspec list-resources partitions --gpu H100
|
| 'gpuspec COMMAND --help' lists a command's flags, and 'gpuspec --version' prints the version.
$ gpuspec resolve --help
| Usage: gpuspec resolve [FLAG...]
|
| Prints the Kubernetes resource key that a pod must ask for. That is --key if it is given, or else
| the key of the partition, the default key or the platform's own, in this order. The formats other
| than text add the selectors, tolerations and amounts that go with the key.
|
| Examples:
|   gpuspec resolve --gpu A100 --partition 1g.5gb
|   gpuspec resolve --resource aws_p5.48xlarge_2 --explain -o json
|
| Request:
|   --gpu TYPE[:N]                The accelerator and a count: H100:8. L4,A10G means either. Default:
|                                 any NVIDIA GPU
|   --min-gpu-memory QUANTITY     Any NVIDIA GPU, or any of the listed models, with at least that much
|                                 usable memory
|   --quantity N                  Devices for the container, or a pool's GPUs on each node. Default 1
|   --partition PROFILE           A MIG profile (1g.5gb), a TPU topology (2x2x1) or an AMD mode
|                                 (cpx_nps4)
|   --key KEY                     The exact resource key, or under dra the device class
|   --resource NAME               A named resource; other settings override its fields
|   --pool NAME                   A pool of the config file, which gives the model, partition and
|                                 sharing
|   --sharing none|time-slicing|mps
|                                 How the device is shared
|   --max-clients N               Containers that share one device. Pools take N1,N2 for each GPU or
|                                 PROFILE=N for each profile
|   --gpu-memory QUANTITY         The share of each device's memory (dra, hami, kai)
|   --gpu-cores PERCENT           The share of each device's cores (hami, or dra with mps)
|   --distinct                    Guarantee different physical GPUs, or refuse
|   --cpu Q[:LIMIT]               CPU: request and limit
|   --memory Q[:LIMIT]            Memory: request and limit
|   --disk Q[:LIMIT]              Ephemeral storage: request and limit
|   --shm Q|auto                  A memory-backed /dev/shm
|   --device KEY=N                Another device, such as vpc.amazonaws.com/efa=4 (repeatable)
|   --machine TYPE                The cloud's machine type. A pool's default is the smallest that
|                                 suits it
|
| Target:
|   --platform generic|gke|eks|aks
|                                 Where it runs. Default generic
|   --allocator device-plugin|dra|hami|kai
|                                 What hands out the devices. Default device-plugin
|   --mig-strategy mixed|single   The device plugin's strategy for partitions. Default mixed
|   --rename-shared               The device plugin runs with renameByDefault
|   --default-key KEY             The key to use in place of nvidia.com/gpu
|   --gpu-label LABEL[=VALUE]     Select the model by this node label
|   --no-guards                   Leave out the affinity that keeps a pod off shared and partitioned
|                                 nodes
|   --kube-version X.Y            Picks the DRA API version and its limits. Default 1.34
|   --cluster FILE                Saved output of kubectl, gcloud, az or aws, or a config file with
|                                 pools (repeatable)
|
| Cluster:
|   --live                        Read the cluster by running kubectl
|   --context NAME                The context that kubectl uses
|   --kubeconfig FILE             The file that kubectl uses
|   --request-timeout SECONDS     How long the cluster may take to answer. Default 20
|
| Checks:
|   --ignore RULE                 Silence a rule, or several with commas (repeatable)
|
| Files:
|   --stdin-name NAME             What findings call standard input
|   --only NAME                   Take one workload or pool of the config file
|   -f, --file FILE               A config file; flags override its entries (repeatable)
|   --config FILE                 A project file in place of .gpuspec.yaml; later ones win
|                                 (repeatable)
|   --no-config                   Look for no project file
|
| Output:
|   -o, --output text|json|yaml|env
|                                 The format. The default is the first
|   --explain                     Tell each step and assumption on standard error
|   --strict                      Fail on warnings too
|   --color auto|always|never     Colour in findings. Default auto, which honours NO_COLOR
|   -j, --jobs N                  Threads. Default: one for each core, up to 8
|   --version                     Print the version
|   -h, --help                    Print this help
$ gpuspec list-resources machines --gpu V100
| NAME                PLATFORM  GPU   COUNT  CPUS  MEMORY  ARCH   STANDING
| p3.2xlarge          eks       V100  1      8     61Gi    amd64  retired
| p3.8xlarge          eks       V100  4      32    244Gi   amd64  retired
| p3.16xlarge         eks       V100  8      64    488Gi   amd64  retired
| p3dn.24xlarge       eks       V100  8      96    768Gi   amd64  usual
| Standard_NC6s_v3    aks       V100  1      6     112Gi   amd64  retired
| Standard_NC12s_v3   aks       V100  2      12    224Gi   amd64  retired
| Standard_NC24s_v3   aks       V100  4      24    448Gi   amd64  retired
| Standard_NC24rs_v3  aks       V100  4      24    448Gi   amd64  retired
| Standard_ND40rs_v2  aks       V100  8      40    672Gi   amd64  usual
$ gpuspec list-resources machines g6f.large -o json
| [
|   {
|     "name": "g6f.large",
|     "platform": "eks",
|     "gpu": "L4",
|     "product": "NVIDIA L4",
|     "count": 1,
|     "fraction": "1/8",
|     "cpus": 2,
|     "memory": "8Gi",
|     "arch": "amd64",
|     "standing": "usual"
|   }
| ]

# The example of a ClusterPolicy has the sections that the Operator's CRD requires.
$ gpuspec list-resources rules invalid-mig-strategy | sed -n 's/: {}$//p' | sort | uniq -c | xargs
| 2 daemonsets 2 dcgm 2 dcgmExporter 2 devicePlugin 2 driver 2 gfd 2 nodeStatusExporter 2 operator 2 toolkit
