"""Seeded random clusters and workloads for the differential test."""
