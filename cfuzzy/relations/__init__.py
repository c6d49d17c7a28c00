"""Fuzzy relations: composition, closure, similarity clustering and comprehensive evaluation."""

from cfuzzy.relations._algebra import (
    cartesian_product,
    compose,
    greatest_solution,
    projection,
    relation_cut,
    relation_power,
    transitive_closure,
)
from cfuzzy.relations._clustering import ClosureTree, closure_clustering
from cfuzzy.relations._evaluation import Evaluation, comprehensive_evaluation
from cfuzzy.relations._implication import compositional_inference, implication_relation
from cfuzzy.relations._properties import is_reflexive, is_symmetric, is_transitive
from cfuzzy.relations._similarity import similarity_matrix

__all__ = [
    "ClosureTree",
    "Evaluation",
    "cartesian_product",
    "closure_clustering",
    "compose",
    "compositional_inference",
    "comprehensive_evaluation",
    "greatest_solution",
    "implication_relation",
    "is_reflexive",
    "is_symmetric",
    "is_transitive",
    "projection",
    "relation_cut",
    "relation_power",
    "similarity_matrix",
    "transitive_closure",
]
