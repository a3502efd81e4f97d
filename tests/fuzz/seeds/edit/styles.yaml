# Copyright
a: &a
  b: 'c'  # one
  d: [1, {e: f}]
---
g: &a {h: "i"}
j:
- <<: *a
  k: |
    text
- - l
  - *a
