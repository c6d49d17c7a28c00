"""Restates fuzzylite's rules as cfuzzy's.

There, "extremely" is our "intensely". A hedge on a conclusion changes the rule's strength, not the
term. A premise about an output has the strength with which earlier rules concluded that term.
"""

from collections import defaultdict
from collections.abc import Iterator

from cfuzzy.inference._formats.draft import Block, Draft
from cfuzzy.inference._formats.rule_reader import ANY
from cfuzzy.inference._formats.text import LineError, distinct
from cfuzzy.inference._parser import DEEPEST
from cfuzzy.inference._rules import ALWAYS, Clause, Compound, Premise, Rule, joined, power_of
from cfuzzy.sets import MembershipFunction

NEVER = Compound("not", (ALWAYS,))
MOST_COPIED = 1_000_000  # clauses and operators, in all the premises that test outputs
# Our Sugeno conclusions take the root of the strength where fuzzylite's take the power.
ON_STRENGTH: dict[str | float, str] = {"very": "somewhat", "somewhat": "very"}
Hedges = tuple[str | float, ...]


def restate_rules(draft: Draft, kinds: dict[str, str]) -> None:
    """`kinds` gives the kind of system of each output."""
    translator = _Translator(draft, kinds)
    for block in draft.blocks:
        restated = []
        for line, rule in block.rules:
            try:
                restated += [(line, part) for part in translator.rules(rule, block)]
            except ValueError as error:
                raise LineError(line, error) from None
        block.rules = restated


class _Translator:
    def __init__(self, draft: Draft, kinds: dict[str, str]) -> None:
        self.kinds = kinds
        self.inputs = {variable.name: variable for variable in draft.inputs}
        self.outputs = {variable.name: variable for variable in draft.outputs}
        self.concluded: dict[Clause, list[tuple[Block, Rule]]] = defaultdict(list)
        self.seldom: dict[Clause, str] = {}
        self.n_copied = 0

    def rules(self, rule: Rule, block: Block) -> list[Rule]:
        n_copied = self.n_copied
        premise = self.premise(rule.premise, block)
        if self.n_copied > n_copied and max(_depths(premise)) > DEEPEST:
            raise ValueError(f"rules that test outputs may build on at most {DEEPEST} others.")
        together, apart = [], []
        hedges: Hedges = ()
        for variable, term, own in rule.conclusions:
            hedges = _renamed(own) + hedges  # They carry over to the rule's later conclusions.
            if "seldom" in hedges:
                raise ValueError("the hedge 'seldom' is not supported on a conclusion.")
            if not hedges or self.kinds[variable] == "sugeno":
                together.append(
                    Clause(variable, term, tuple(ON_STRENGTH.get(h, h) for h in hedges))
                )
            else:
                apart.append(_hedged_rule(premise, Clause(variable, term), hedges, rule, block))
        rules = ([Rule(premise, tuple(together), rule.weight)] if together else []) + apart
        for each in rules:
            for clause in each.conclusions:
                self.concluded[Clause(*clause[:2])].append((block, each))
        return rules

    def premise(self, premise: Premise, block: Block) -> Premise:
        if isinstance(premise, Compound):
            parts = tuple(self.premise(part, block) for part in premise.operands)
            return Compound(premise.operator, parts)
        if premise.term == ANY:
            return NEVER if premise.hedges.count("not") % 2 else ALWAYS
        if premise.variable not in self.inputs:
            earlier = self.activation(premise._replace(hedges=()), block)
            return _hedged(earlier, _renamed(premise.hedges), block)
        return (
            self.clause(premise._replace(hedges=_renamed(premise.hedges)))
            if premise.hedges
            else premise
        )

    def clause(self, clause: Clause) -> Clause:
        """We have no "seldom", so it and the hedges within it become a new term."""
        if "seldom" not in clause.hedges:
            return clause
        split = clause.hedges.index("seldom")
        inner = clause._replace(hedges=clause.hedges[split:])
        if inner not in self.seldom:
            terms = self.inputs[clause.variable].terms
            term = terms[clause.term]
            for hedge in reversed(inner.hedges):
                term = _hedged_set(term, hedge)
            name = distinct([*terms, " ".join([*map(str, inner.hedges), clause.term])], "")[-1]
            terms[name], self.seldom[inner] = term, name
        return Clause(clause.variable, self.seldom[inner], clause.hedges[:split])

    def activation(self, clause: Clause, block: Block) -> Premise:
        """How strongly the rules so far conclude a term, as the "or" of their premises."""
        earlier = self.concluded[clause]
        what = f"this rule tests the output {clause.variable!r:.60}, which is supported only if"
        for source, rule in earlier:
            if rule.weight != 1 or clause not in rule.conclusions:
                raise ValueError(f"{what} the rules that conclude it have no weights or hedges.")
            for method in "conjunction", "disjunction":
                if method in source.methods and not _adopt_method(
                    block, method, source.methods[method]
                ):
                    raise ValueError(f"{what} the rules that conclude it have the same {method}.")
            self.n_copied += sum(1 for _ in _depths(rule.premise))
            if self.n_copied > MOST_COPIED:
                raise ValueError(f"{what} that adds at most {MOST_COPIED:,} clauses to the rules.")
        aggregation = self.outputs[clause.variable].methods.get("aggregation", "sum")
        if len(earlier) > 1 and (
            aggregation == "sum" or not _adopt_method(block, "disjunction", aggregation)
        ):
            raise ValueError(f"{what} its aggregation is the rules' disjunction.")
        return joined("or", [rule.premise for _, rule in earlier]) if earlier else NEVER


def _adopt_method(block: Block, method: str, value: str) -> bool:
    """Gives a block a method that it has left open, and tells whether it now has that one."""
    return block.methods.setdefault(method, value) == value


def _renamed(hedges: Hedges) -> Hedges:
    return tuple("intensely" if hedge == "extremely" else hedge for hedge in hedges)


def _depths(premise: Premise, depth: int = 0) -> Iterator[int]:
    yield depth
    for part in premise.operands if isinstance(premise, Compound) else ():
        yield from _depths(part, depth + 1)


def _hedged_rule(
    premise: Premise, conclusion: Clause, hedges: Hedges, rule: Rule, block: Block
) -> Rule:
    """The rule whose strength is the hedged strength of `rule`."""
    if "not" in hedges or ("intensely" in hedges and rule.weight != 1):
        raise ValueError(
            "fuzzylite applies a conclusion's hedges to the rule's strength. For a fuzzy "
            "conclusion, that is not supported with 'not', or with both 'extremely' and a weight."
        )
    weight = rule.weight
    for hedge in hedges if weight != 1 else ():
        weight **= power_of(hedge)
    return Rule(_hedged(premise, hedges, block), (conclusion,), weight)


def _hedged(premise: Premise, hedges: Hedges, block: Block) -> Premise:
    if not hedges:
        return premise
    if "seldom" in hedges:
        raise ValueError("the hedge 'seldom' is supported only on an input's term.")
    if isinstance(premise, Clause):
        return premise._replace(hedges=hedges + premise.hedges)
    if hedges[0] == "not":
        return Compound("not", (_hedged(premise, hedges[1:], block),))
    if premise in (ALWAYS, NEVER) and "not" not in hedges:
        return premise
    norm = block.methods.get({"and": "conjunction", "or": "disjunction"}.get(premise.operator, ""))
    # A rising function passes through min and max, and a power through a product too.
    if "not" in hedges or not (
        norm in ("min", "max") or norm == "product" and "intensely" not in hedges
    ):
        raise ValueError(
            f"these hedges apply to the strength of a whole '{premise.operator}', which is "
            "supported only under the minimum and the maximum."
        )
    return premise._replace(
        operands=tuple(_hedged(part, hedges, block) for part in premise.operands)
    )


def _hedged_set(term: object, hedge: str | float) -> MembershipFunction:
    if not isinstance(term, MembershipFunction):
        raise ValueError(f"an input's term must be a membership function, but is {term!r:.60}.")
    if hedge == "not":
        return ~term
    if hedge == "intensely":
        return term.intensify()
    if hedge != "seldom":
        return term ** power_of(hedge)
    # √(μ / 2) up to μ = ½, and then 1 - √((1 - μ) / 2). Each half is level where the other acts.
    lower, upper = ((part & 0.5).intersection(0.5, "product").somewhat() for part in (term, ~term))
    return lower.union((~upper).intersection(0.5, "lukasiewicz"), "lukasiewicz")
