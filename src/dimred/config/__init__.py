"""Typed models of `config.yaml`, and the expansion of its grid."""
