$ gpuspec validate faulty.yaml
| faulty.yaml:14:13: error: Job/train: no device plugin advertises nvidia.com/gpus [unknown-resource-key]
|    14 |             nvidia.com/gpus: 1
|       |             ^
|   help: did you mean nvidia.com/gpu?
|   --fix: write nvidia.com/gpu in place of nvidia.com/gpus
| faulty.yaml:17:53: warning: Job/train: NVIDIA_VISIBLE_DEVICES=all bypasses allocation: the container sees GPUs that may belong to other pods [visible-devices-override]
|    17 |         env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]
|       |                                                     ^
|   help: remove the variable, and ask for nvidia.com/gpu
| 1 document in 1 file: 1 error, 1 warning
? 1
$ gpuspec validate faulty.yaml -o json
| {
|   "diagnostics": [
|     {
|       "file": "faulty.yaml",
|       "line": 14,
|       "column": 13,
|       "endLine": 14,
|       "endColumn": 28,
|       "severity": "error",
|       "rule": "unknown-resource-key",
|       "object": "Job/train",
|       "message": "no device plugin advertises nvidia.com/gpus",
|       "help": "did you mean nvidia.com/gpu?",
|       "fix": "write nvidia.com/gpu in place of nvidia.com/gpus"
|     },
|     {
|       "file": "faulty.yaml",
|       "line": 17,
|       "column": 53,
|       "endLine": 17,
|       "endColumn": 56,
|       "severity": "warning",
|       "rule": "visible-devices-override",
|       "object": "Job/train",
|       "message": "NVIDIA_VISIBLE_DEVICES=all bypasses allocation: the container sees GPUs that may belong to other pods",
|       "help": "remove the variable, and ask for nvidia.com/gpu",
|       "fix": null
|     }
|   ],
|   "workloads": [],
|   "summary": {
|     "files": 1,
|     "documents": 1,
|     "errors": 1,
|     "warnings": 1,
|     "skipped": 0,
|     "baselined": 0
|   }
| }
? 1
$ gpuspec validate - --stdin-name 'a,b: c.yaml' -o github < faulty.yaml
| ::error file=a%2Cb%3A c.yaml,line=14,col=13,title=unknown-resource-key::Job/train: no device plugin advertises nvidia.com/gpus%0Ahelp: did you mean nvidia.com/gpu?
| ::warning file=a%2Cb%3A c.yaml,line=17,col=53,title=visible-devices-override::Job/train: NVIDIA_VISIBLE_DEVICES=all bypasses allocation: the container sees GPUs that may belong to other pods%0Ahelp: remove the variable, and ask for nvidia.com/gpu
? 1
$ cp faulty.yaml '<a&b>.yaml'; gpuspec validate '<a&b>.yaml' lab.yaml -o junit
| <?xml version="1.0" encoding="UTF-8"?>
| <testsuites name="gpuspec" tests="3" failures="1" errors="0">
|   <testsuite name="gpuspec" tests="3" failures="1" errors="0">
|     <testcase classname="&lt;a&amp;b&gt;.yaml" file="&lt;a&amp;b&gt;.yaml" name="unknown-resource-key at &lt;a&amp;b&gt;.yaml:14:13">
|       <failure type="unknown-resource-key" message="Job/train: no device plugin advertises nvidia.com/gpus">&lt;a&amp;b&gt;.yaml:14:13: error: Job/train: no device plugin advertises nvidia.com/gpus
| help: did you mean nvidia.com/gpu?</failure>
|     </testcase>
|     <testcase classname="&lt;a&amp;b&gt;.yaml" file="&lt;a&amp;b&gt;.yaml" name="visible-devices-override at &lt;a&amp;b&gt;.yaml:17:53">
|       <system-out>&lt;a&amp;b&gt;.yaml:17:53: warning: Job/train: NVIDIA_VISIBLE_DEVICES=all bypasses allocation: the container sees GPUs that may belong to other pods
| help: remove the variable, and ask for nvidia.com/gpu</system-out>
|     </testcase>
|     <testcase classname="lab.yaml" file="lab.yaml" name="lab.yaml"/>
|   </testsuite>
| </testsuites>
? 1
$ gpuspec validate '<a&b>.yaml' -o sarif --ignore visible-devices-override | grep -v '"version": "0'
| {
|   "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
|   "version": "2.1.0",
|   "runs": [
|     {
|       "tool": {
|         "driver": {
|           "name": "gpuspec",
|           "rules": [
|             {
|               "id": "unknown-resource-key",
|               "shortDescription": {
|                 "text": "A resource key is a near miss of a real one"
|               },
|               "fullDescription": {
|                 "text": "The API server accepts any well-formed key, and the pod then waits for a node that advertises it. Keys of vendors that gpuspec does not know are left alone, as are the default key and the keys that a snapshot advertises."
|               },
|               "help": {
|                 "text": "The API server accepts any well-formed key, and the pod then waits for a node that advertises it. Keys of vendors that gpuspec does not know are left alone, as are the default key and the keys that a snapshot advertises.\n\n'gpuspec list-resources rules unknown-resource-key' shows a failing and a passing example."
|               },
|               "defaultConfiguration": {
|                 "level": "error"
|               }
|             }
|           ]
|         }
|       },
|       "columnKind": "unicodeCodePoints",
|       "results": [
|         {
|           "ruleId": "unknown-resource-key",
|           "ruleIndex": 0,
|           "level": "error",
|           "message": {
|             "text": "Job/train: no device plugin advertises nvidia.com/gpus\nhelp: did you mean nvidia.com/gpu?"
|           },
|           "locations": [
|             {
|               "physicalLocation": {
|                 "artifactLocation": {
|                   "uri": "%3Ca%26b%3E.yaml"
|                 },
|                 "region": {
|                   "startLine": 14,
|                   "startColumn": 13,
|                   "endLine": 14,
|                   "endColumn": 28
|                 }
|               }
|             }
|           ],
|           "partialFingerprints": {
|             "primaryLocationLineHash": "c09172d0ae5b22ea:1"
|           },
|           "fixes": [
|             {
|               "description": {
|                 "text": "write nvidia.com/gpu in place of nvidia.com/gpus"
|               },
|               "artifactChanges": [
|                 {
|                   "artifactLocation": {
|                     "uri": "%3Ca%26b%3E.yaml"
|                   },
|                   "replacements": [
|                     {
|                       "deletedRegion": {
|                         "startLine": 14,
|                         "startColumn": 13,
|                         "endLine": 14,
|                         "endColumn": 28
|                       },
|                       "insertedContent": {
|                         "text": "nvidia.com/gpu"
|                       }
|                     }
|                   ]
|                 }
|               ]
|             }
|           ]
|         }
|       ]
|     }
|   ]
| }
$ gpuspec validate --gpu v6e --partition 4x4
| 0 errors, 0 warnings
$ gpuspec validate --kind node-pool --gpu A100 --platform gke --partition 2g.20gb
| error: 2g.20gb is a profile of the A100-80GB, A100X, A800-80GB, H100 and H800, not of the A100-40GB [profile-not-on-model]
|   help: the A100-40GB has 1g.5gb, 1g.5gb+me, 1g.10gb, 2g.10gb, 3g.20gb, 4g.20gb and 7g.40gb
| 1 error, 0 warnings
? 1

# Silencing.
$ gpuspec validate faulty.yaml --ignore unknown-resource-key --strict | tail -n 1; echo "${PIPESTATUS[0]}"
| 1 document in 1 file: 0 errors, 1 warning
| 1
$ sed 's|^  name: train|&\n  annotations: {gpuspec/ignore: "unknown-resource-key, visible-devices-override"}|' faulty.yaml > quiet.yaml; gpuspec validate quiet.yaml
| 1 document in 1 file: 0 errors, 0 warnings
$ gpuspec validate quiet.yaml --no-inline-ignore | tail -n 1
| 1 document in 1 file: 1 error, 1 warning
$ echo 'rules: {ignore: [unknown-resource-key]}' | gpuspec validate faulty.yaml --config - | tail -n 1
| 1 document in 1 file: 0 errors, 1 warning
$ gpuspec validate faulty.yaml --ignore unknown-resource-keys
! gpuspec: --ignore names no rule 'unknown-resource-keys'; did you mean unknown-resource-key?
? 2

# A directory holds more than manifests, and must not hang a run.
$ mkdir -p tree/charts tree/.git && cd tree && cp ../lab.yaml LAB.YML && cp ../faulty.yaml .git/ && cp ../faulty.yaml charts/ &&
>   ln -s . loop && mkfifo pipe.yaml && echo 'replicas: 2' > values.yaml && echo '{/* c */ "a": [' > tsconfig.json &&
>   printf 'apiVersion: v1\nkind: Pod\n{{- if .Values.gpu }}\n' > template.yaml && gpuspec validate . --exclude charts
| note: 1 file could be checked only in part, for templates or placeholders [partly-checked]
|   help: --explain lists them; for a full check, pipe in what helm template or envsubst makes of them
| 1 document in 4 files: 0 errors, 0 warnings
$ : | gpuspec validate -
| error: no Kubernetes object or config file was found [no-objects]
|   help: check the paths, or the command that feeds the pipe; --allow-empty lets this pass
| <stdin>: note: no Kubernetes object here, so the file was not checked [not-a-manifest]
|   help: an object has apiVersion and kind; --exclude skips a path
| 0 documents in 1 file: 1 error, 0 warnings
? 1
$ : | gpuspec validate - --allow-empty | tail -n 1
| 0 documents in 1 file: 0 errors, 0 warnings
$ gpuspec validate
! gpuspec: nothing to validate; give a file, a directory, - for standard input, a request such as --gpu H100, or --pending for the cluster's own waiting work
? 2

# A syntax error costs one document, and control characters never reach the terminal.
$ { printf 'a: [\n---\n'; sed 's/name: train/name: "\\e[2J日本"/; s/ nvidia.com.gpus: 1/ {"日本": 1, nvidia.com\/gpu: 0.5}/' faulty.yaml; } | gpuspec validate - --ignore visible-devices-override
| <stdin>:2:1: error: not valid YAML: end of sequence flow not found [syntax-error]
|     2 | ---
|       | ^
|   help: check the indentation, quotes and brackets here and on the line above
| <stdin>:16:39: error: Job/\x1b[2J日本: 0.5 of nvidia.com/gpu is not an integer [fractional-device-count]
|    16 |             {"日本": 1, nvidia.com/gpu: 0.5}
|       |                                         ^
|   help: write a whole number, such as 1; a part of a GPU takes sharing or a MIG partition
| 1 document in 1 file: 2 errors, 0 warnings
? 1

# Against a snapshot.
$ gpuspec render --kind node --gpu T4:2 --max-clients 2 --rename-shared --name shared --nodes 4 > nodes.yaml
$ gpuspec render --gpu T4 --image i | gpuspec validate - --cluster nodes.yaml
| note: the snapshot has no pods, so usage is unknown and every node counts as empty [usage-unknown]
|   help: save it again with: gpuspec render --kind snapshot --live
| <stdin>:16:9: error: Pod/t4: no node can take this pod: 4 nodes (shared-0, ...) have this GPU, but advertise it as nvidia.com/gpu.shared [never-schedulable]
|    16 |         nvidia.com/gpu: "1"
|       |         ^
|   help: ask for nvidia.com/gpu.shared in place of nvidia.com/gpu
|   --fix: write nvidia.com/gpu.shared in place of nvidia.com/gpu
| 1 document in 1 file: 1 error, 0 warnings
? 1
$ gpuspec render --gpu T4 --sharing time-slicing --image i --cluster nodes.yaml | grep -m 1 nvidia.com/gpu
|         nvidia.com/gpu.shared: "1"
$ gpuspec render --gpu T4 --image i --cluster nodes.yaml
! error: Pod/t4: no node can take this pod: 4 nodes (shared-0, ...) have this GPU, but advertise it as nvidia.com/gpu.shared [never-schedulable]
!   help: ask for nvidia.com/gpu.shared in place of nvidia.com/gpu
? 1
$ gpuspec list-resources cluster --cluster nodes.yaml
| NAME  PARTITION  KEY                    ALLOCATOR      SHARING       NODES  TOTAL  USED  FREE  LARGEST  WAITING
| T4    -          nvidia.com/gpu.shared  device-plugin  time-slicing  4      16     0     16    4        0
|
| The snapshot has no pods, so usage is unknown.
$ { gpuspec render -f site.yaml --only train --replicas 12; echo ---; gpuspec render -f site.yaml --only train --name second --replicas 12; } > two.yaml
$ gpuspec validate two.yaml --cluster site.yaml
| two.yaml: fits: Job/train: 12 replicas; 4 nodes could take one now
| two.yaml: fits: Job/second: 12 replicas; 4 nodes could take one now
| 4 documents in 1 file: 0 errors, 0 warnings
$ gpuspec validate two.yaml --cluster site.yaml --together --require-fit -o json | grep -E '"(severity|verdict|placed|nodeCount)"'
|       "severity": "error",
|       "verdict": "fits",
|       "placed": 12,
|       "nodeCount": 4,
|       "verdict": "busy",
|       "placed": 4,
|       "nodeCount": 1,
$ gpuspec render --kind node --gpu A100 --partition 1g.5gb --mig-strategy single --taint dedicated=gpu --name one > one.yaml
$ gpuspec resolve --gpu A100 --partition 1g.5gb --cluster one.yaml --explain
| nvidia.com/gpu
! the snapshot shows platform: generic on one-0
! the snapshot shows allocator: device-plugin on one-0
! the snapshot shows migStrategy: single on one-0
! target: platform generic, allocator device-plugin
! 1. explicit key: none given
! 2. partition: 1g.5gb has no key of its own under the single strategy; a node label selects it
! 3. default key: none set
! 4. platform: nvidia.com/gpu
! assumes GPU Feature Discovery labels the nodes
! assumes the device plugin runs with the single MIG strategy
! assumes the nodes have no taint but nvidia.com/gpu and dedicated=gpu
$ gpuspec resolve --gpu A100 --partition 1g.5gb --cluster one.yaml --cluster <(gpuspec render --kind node --gpu A100 --partition 1g.5gb)
! error: the nodes with the A100-40GB disagree on migStrategy: mixed on a100-40gb-1g-5gb-0, single on one-0 [ambiguous-target]
!   help: decide with --mig-strategy mixed or --mig-strategy single
? 1
$ gpuspec render --kind node --gpu T4 --nodes 2 -o json | head -c 300 > cut.json; gpuspec validate two.yaml --cluster cut.json
! cut.json:14:4: error: the JSON stops short [syntax-error]
!    14 |    
!       |    ^
!   help: check whether the file was cut off, or a quote or bracket was left open
? 2
$ gpuspec validate two.yaml --cluster faulty.yaml
! faulty.yaml:1:1: error: the snapshot has no nodes, and no pool [invalid-snapshot]
!   help: save it again with: gpuspec render --kind snapshot --live
? 2
