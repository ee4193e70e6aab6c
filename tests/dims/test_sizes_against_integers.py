"""Plain integers are the judge: an answer may be "cannot tell", but it is never wrong."""

import operator
from itertools import product

from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from shapelint.dims import (
    Facts,
    Kind,
    TooComplex,
    conflict,
    dilate,
    divide_shape_sizes,
    evaluate,
    maximum,
    minimum,
    relation,
    stride,
    symbol,
)

SYMBOLS = {
    "a": symbol("a", Kind.EXPORTED),
    "b": symbol("b", Kind.DECLARED, 0),
    "c": symbol("c", Kind.INFERRED, None),
}
GRID = [dict(zip("abc", values, strict=True)) for values in product(range(1, 7), range(6), range(-3, 5))]
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "%": operator.mod}
ON_SIZES = {**ARITHMETIC, "min": minimum, "max": maximum}
ON_INTEGERS = {**ARITHMETIC, "min": min, "max": max}

trees = st.recursive(
    st.sampled_from(["a", "b", "c", "a", "b", 2, 1, 0, 3, 4, -1, -2]),
    lambda inner: st.tuples(st.sampled_from(list(ON_SIZES)), inner, inner),
    max_leaves=5,
)
claims = st.tuples(trees, st.sampled_from(["eq", "ne", "lt", "le", "gt", "ge"]), trees)
paths = st.lists(claims, max_size=3)
quick = settings(max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))


def compute(tree, names, operations=ON_INTEGERS):
    if isinstance(tree, tuple):
        return operations[tree[0]](compute(tree[1], names, operations), compute(tree[2], names, operations))
    return names.get(tree, tree)


def size_of(tree):
    try:
        return compute(tree, SYMBOLS, ON_SIZES)
    except (ZeroDivisionError, TooComplex):
        reject()


def relation_of(claim):
    return relation(size_of(claim[0]), claim[1], size_of(claim[2]))


def value_of(size, point):
    return evaluate(size, {SYMBOLS[name].atom: value for name, value in point.items()})


def is_true(claim, point):
    return getattr(operator, claim[1])(compute(claim[0], point), compute(claim[2], point))


def is_defined(tree, point):
    try:
        compute(tree, point)
    except ZeroDivisionError:
        return False
    return True


def points(path, *used):
    """The points where the path is taken and nothing divides by 0."""
    used = [*used, *[side for claim in path for side in claim[::2]]]
    defined = [point for point in GRID if all(is_defined(tree, point) for tree in used)]
    return [point for point in defined if all(is_true(claim, point) for claim in path)]


def facts_of(path, facts=None):
    facts = facts or Facts()
    for claim in path:
        facts = facts.assume(relation_of(claim))
        if facts is None:
            assert not points(path)
            reject()
    return facts


@quick
@given(trees)
def test_normal_form_and_its_text_keep_the_value(tree):
    size = size_of(tree)
    text = compile(str(size), "size", "eval")
    for point in points([], tree):
        assert value_of(size, point) == eval(text, {}, point) == compute(tree, point)


@quick
@given(paths, trees)
def test_simplified_sizes_and_bounds_agree_with_every_point(path, tree):
    facts, size = facts_of(path), size_of(tree)
    simple, (low, high) = facts.simplify(size), facts.bounds(size)
    for point in points(path, tree):
        value = compute(tree, point)
        assert value_of(simple, point) == value
        assert low is None or low <= value
        assert high is None or value <= high


@quick
@given(paths, claims)
def test_a_verdict_holds_at_every_point(path, claim):
    facts = facts_of(path)
    for asked in (claim, *path):
        verdict = facts.holds(relation_of(asked))
        assert verdict is None or all(is_true(asked, point) == verdict for point in points(path, *asked[::2]))


@quick
@given(paths, paths, claims)
def test_a_join_holds_on_both_paths(left, right, claim):
    joined = facts_of(left).join(facts_of(right))
    for asked in (claim, *left, *right):
        verdict = joined.holds(relation_of(asked))
        used = [side for each in (asked, *left, *right) for side in each[::2]]
        reached = points(left, *used) + points(right, *used)
        assert verdict is None or all(is_true(asked, point) == verdict for point in reached)


@quick
@given(paths, paths, claims)
def test_a_counterexample_follows_one_of_the_joined_paths(left, right, claim):
    joined = facts_of(left).join(facts_of(right))
    witness = joined.counterexample(relation_of(claim), about=SYMBOLS.values())
    if witness is None:
        return
    if not all(is_defined(side, witness) for each in (claim, *left, *right) for side in each[::2]):
        reject()
    assert witness["a"] >= 1
    assert witness["b"] >= 0
    assert is_true(claim, witness)
    assert any(all(is_true(each, witness) for each in path) for path in (left, right))


@quick
@given(trees, trees, st.booleans())
def test_a_conflict_comes_with_sizes_that_differ(left, right, broadcast):
    a, b = size_of(left), size_of(right)
    witness = conflict(Facts(), a, b, broadcast=broadcast)
    if witness is not None:
        values = value_of(a, witness), value_of(b, witness)
        assert values[0] != values[1]
        assert not (broadcast and 1 in values)


@quick
@given(paths, trees, trees)
def test_a_quotient_is_exact(path, top, bottom):
    quotient = divide_shape_sizes([size_of(top), SYMBOLS["a"]], [size_of(bottom)], facts_of(path))
    for point in points(path, ("//", top, bottom)) if quotient is not None else ():
        assert value_of(quotient, point) * compute(bottom, point) == compute(top, point) * point["a"]


def test_windows_and_dilation_match_a_count():
    for size, window, step in product(range(7), range(1, 5), range(1, 4)):
        windows = len(range(0, size - window + 1, step))
        dilated = len(("." * (step - 1)).join("x" * size))
        for given_size in (size, SYMBOLS["b"]):
            assert value_of(stride(given_size, window, step, Facts()), {"b": size}) == windows
            assert value_of(dilate(given_size, step, Facts()), {"b": size}) == dilated
