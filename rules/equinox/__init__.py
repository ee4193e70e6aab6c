"""Equinox: modules, filtered transforms and layers."""
