"""Plays scenarios on a real control plane, and holds the outcome against what gpuspec said."""
