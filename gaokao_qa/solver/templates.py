"""Ties an equation to a problem's slots, in one normal form for equivalent orderings."""

from fractions import Fraction
from functools import reduce
from operator import itemgetter

from gaokao_qa.solver.expression import Expression, Leaf, Node, from_prefix, prefix, unknowns
from gaokao_qa.solver.problem import Problem

CONSTANTS = tuple(map(Fraction, ("1", "2", "3.14", "3", "4", "7", "10", "12", "24", "60", "100", "1000", "0.5")))
_CHAINS = {"+": "+-", "-": "+-", "*": "*/", "/": "*/"}


def normalise(expression: Expression, problem: Problem) -> Expression:
    """Flattens sums and products, then puts added terms before subtracted ones, each in the text's order."""
    if not isinstance(expression, Node):
        return expression
    op, left, right = expression

    def order(term: Expression) -> list[int]:
        leaves = (leaf for leaf in prefix(term) if isinstance(leaf, Fraction))
        slots = sorted(problem.values.index(leaf) for leaf in leaves if leaf in problem.values)
        return slots or [-1 if isinstance(term, Fraction) else len(problem.values) + (term == "y")]

    if op not in _CHAINS:
        return Node(op, normalise(left, problem), normalise(right, problem))
    chain, terms = chain_terms(expression)
    terms = [(inverse, normalise(term, problem)) for inverse, term in terms]
    terms.sort(key=lambda term: (term[0], order(term[1]), repr(term[1])))
    return reduce(lambda tree, term: Node(chain[term[0]], tree, term[1]), terms[1:], terms[0][1])


def chain_terms(node: Node) -> tuple[str, list[tuple[bool, Expression]]]:
    """A sum or product's two operators, and its terms, each marked if it is subtracted or divided by."""
    return _CHAINS[node.op], _terms(node, _CHAINS[node.op], False)


def _terms(expression: Expression, chain: str, inverse: bool) -> list[tuple[bool, Expression]]:
    if not isinstance(expression, Node) or expression.op not in chain:
        return [(inverse, expression)]
    flipped = inverse != (expression.op == chain[1])
    return _terms(expression.left, chain, inverse) + _terms(expression.right, chain, flipped)


def ground(expression: Expression, problem: Problem) -> Expression:
    """Makes one leaf of each `a/b` that the problem states as a fraction, and drops a leading `x=`."""
    if not isinstance(expression, Node):
        return expression
    op, left, right = expression.op, ground(expression.left, problem), ground(expression.right, problem)
    if op == "=" and left == "x" and not unknowns(right):
        return right
    if op == "/" and isinstance(left, Fraction) and isinstance(right, Fraction) and right:
        separate = left in problem.values and right in problem.values and f"{left}/{right}" not in problem.text
        if not separate and any(q.kind == "fraction" and q.value == left / right for q in problem.quantities):
            return left / right
    return Node(op, left, right)


def to_template(expression: Expression, problem: Problem) -> str:
    """The normal form in prefix order, with slots in place of the problem's numbers: `* n0 - 1 n1`."""

    def name(leaf: Leaf) -> str:
        return f"n{problem.values.index(leaf)}" if leaf in problem.values else str(leaf)

    return " ".join(map(name, prefix(normalise(expression, problem))))


def fill(template: str, problem: Problem) -> Expression | None:
    """A template with the problem's numbers, or None if the problem has too few."""

    def value(name: str) -> Leaf:
        return problem.values[int(name[1:])] if name[0] == "n" else Fraction(name) if name[0].isdigit() else name

    try:
        return from_prefix(map(value, template.split()))
    except IndexError:
        return None


def fill_all(templates: dict[str, float], problem: Problem) -> dict[Expression, float]:
    """Scored templates as scored equations, without those that do not fit."""
    filled = ((fill(template, problem), score) for template, score in sorted(templates.items(), key=itemgetter(1)))
    return {equation: score for equation, score in filled if equation is not None}
