"""Random pools, and the nodes that they would start, worked out without gpuspec's tables."""
