"""Ordered parallel blocks, and support for compiled kernels."""
