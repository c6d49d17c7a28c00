"""Fuzzy relations: composition, closure, similarity clustering and comprehensive evaluation."""

from cfuzzy.relations._algebra import compose, transitive_closure

__all__ = ["compose", "transitive_closure"]
