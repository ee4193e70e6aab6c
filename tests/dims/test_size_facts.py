from itertools import pairwise

import pytest

from shapelint.dims import (
    Facts,
    Kind,
    TooComplex,
    conflict,
    divide_shape_sizes,
    maximum,
    minimum,
    relation,
    stride,
    symbol,
)
from shapelint.dims.facts import MAX_FACTS

NAMES = {
    **{name: symbol(name, Kind.DECLARED) for name in "nmdh"},
    **{name: symbol(name, Kind.EXPORTED) for name in "ab"},
    **{name: symbol(name, Kind.INFERRED) for name in "ij"},
    "u": symbol(None, Kind.INFERRED),
    "z": symbol("z", Kind.INFERRED, None),
}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def size(text):
    return eval(text, {"min": minimum, "max": maximum}, NAMES)


def claim(text):
    left, comparison, right = text.split()
    return relation(size(left), COMPARISONS[comparison], size(right))


def knowing(text, facts=None):
    facts = facts or Facts()
    for each in filter(None, text.split(";")):
        facts = facts.assume(claim(each))
    return facts


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("n-1", "n-1"),
        ("n+n", "2*n"),
        ("4-n", "4-n"),
        ("m*n*n", "n**2*m"),
        ("n//2", "n//2"),
        ("(n-3)//2+1", "(n-1)//2"),
        ("n//2//2", "n//4"),
        ("h*(d//h)", "h*(d//h)"),
        ("min(4,n)", "min(n, 4)"),
        ("(2*n+1)%2", "1"),
        ("n*m//m", "n"),
        ("(n*n-1)//(n+1)", "n-1"),
        ("(n+-n%4)%4", "0"),
        ("u+1", "?+1"),
    ],
)
def test_sizes_print_in_their_simplest_form(text, printed):
    assert str(size(text)) == printed


@pytest.mark.parametrize("text", ["n >= 3", "n <= 8", "n == m+1", "n%2 != 0"])
def test_relations_print_as_written(text):
    assert str(claim(text)) == text


def test_symbols_with_one_name_are_distinct():
    other = symbol("n", Kind.DECLARED)
    assert conflict(Facts(), size("n"), other) == {"n": 2, "n'": 3}


@pytest.mark.parametrize("step", ["x*x", "x*3", "(x+m)//2*n", "min(x,m)+x", "x*(x+m+d)"])
def test_a_size_that_keeps_growing_is_refused(step):
    x = size("n")
    with pytest.raises(TooComplex):
        for _ in range(200):
            x = eval(step, {"min": minimum, "x": x}, NAMES)


@pytest.mark.parametrize("text", ["n//0", "n%0"])
def test_division_by_zero_raises(text):
    with pytest.raises(ZeroDivisionError):
        size(text)


@pytest.mark.parametrize(
    ("known", "text"),
    [
        ("", "n//2 <= n"),
        ("", "n//m <= n"),
        ("", "n%m < m"),
        ("", "n%3 <= n"),
        ("", "n//m*m <= n"),
        ("", "(n+3)//4*4 >= n"),
        ("", "n//2*2+n%2 == n"),
        ("", "n//m*m+n%m == n"),
        ("", "(n+1)//2+n//2 == n"),
        ("", "(n+1)//2 >= n//2"),
        ("", "n+-n%4 == (n+3)//4*4"),
        ("", "min(n,4) <= 4"),
        ("", "min(n,m) <= max(n,m)"),
        ("", "min(n,m)+max(n,m) == n+m"),
        ("", "n*m >= n"),
        ("", "n*n >= n"),
        ("", "2*n != 2*m+1"),
        ("", "n*m != n*m+n"),
        ("n <= m;m <= d;d < h", "n < h"),
        ("n >= m+8", "n >= 9"),
        ("n >= m;n <= m", "n == m"),
        ("n >= m;n != m", "n > m"),
        ("n != m;m == d", "n != d"),
        ("n != 1", "n >= 2"),
        ("n%4 == 0", "n%2 == 0"),
        ("n%4 == 0", "n >= 4"),
        ("d%h == 0", "d//h >= 1"),
        ("n%2 != 0", "2*(n//2)+1 == n"),
        ("h*(d//h) == d", "d%h == 0"),
        ("n*m == n*d", "m == d"),
        ("n*m == 12", "2*n*m == 24"),
        ("z != 0", "z != 0"),
        ("n//2 >= 3", "n >= 6"),
    ],
)
def test_the_usual_things_are_proved(known, text):
    facts = knowing(known)
    assert facts.holds(claim(text)) is True
    assert facts.assume(claim(text)) is facts
    assert facts.assume(claim(text).negated()) is None


@pytest.mark.parametrize(
    ("known", "text", "simple"),
    [
        ("d%h == 0", "n*h*(d//h)", "n*d"),
        ("d%8 == 0", "16*(d//8)", "2*d"),
        ("d%h == 0", "d%h", "0"),
        ("d%h == 0", "d//(d//h)", "h"),
        ("d%h == 0;h == 4", "4*(d//h)", "d"),
        ("d%h == 0;i == d//h", "h*i", "d"),
        ("n >= 4", "min(n,4)", "4"),
        ("", "max(n-1,0)", "n-1"),
        ("", "min(min(n,4),8)", "min(n,4)"),
        ("n <= 2;n != 1", "n", "2"),
        ("n <= m;m <= 1", "n", "1"),
        ("u == i", "u", "i"),
        ("j == i", "j", "i"),
        ("i == n", "i", "n"),
        ("n == a", "n", "a"),
        ("n == 2*u", "n", "n"),
    ],
)
def test_facts_simplify_sizes(known, text, simple):
    assert knowing(known).simplify(size(text)) == size(simple)


@pytest.mark.parametrize(
    ("known", "a", "b", "quotient"),
    [
        ("", "3,4", "2,", "6"),
        ("", "3,4", "5,", "None"),
        ("", "3,4", "0,", "None"),
        ("", "n,m,6", "m,2", "3*n"),
        ("", "n,", "2,", "None"),
        ("d%h == 0", "n,m,d", "n,m,h", "d//h"),
        ("d%h == 0", "n,h,d//h", "d,", "n"),
        ("d%h == 0", "n,d", "n,d//h", "h"),
        ("n%4 == 0", "n,m", "2,", "2*m*(n//4)"),
    ],
)
def test_element_counts_divide_only_when_provable(known, a, b, quotient):
    assert divide_shape_sizes(size(a), size(b), knowing(known)) == size(quotient)


def test_a_count_of_windows_uses_the_facts():
    assert stride(size("m"), 3, 1, knowing("m >= 3")) == size("m-2")


@pytest.mark.parametrize(
    ("known", "a", "b", "options", "witness"),
    [
        ("", "3", "4", {}, {}),
        ("", "3", "1", {"broadcast": True}, None),
        ("", "3", "0", {"broadcast": True}, {}),
        ("", "n", "m", {}, {"n": 2, "m": 3}),
        ("", "2*d*n", "2*d*m", {}, {"n": 2, "m": 3, "d": 4}),
        ("", "n", "m", {"free": False}, None),
        ("", "n", "3", {}, None),
        ("", "n", "2*m", {}, None),
        ("", "n", "m+1", {}, None),
        ("", "n", "d*h", {}, None),
        ("", "n", "i", {}, None),
        ("", "i", "j", {}, None),
        ("", "i", "i-1", {"broadcast": True}, {"i": 3}),
        ("", "u", "u-1", {"broadcast": True}, {}),
        ("", "a", "2", {}, {"a": 3}),
        ("", "a", "2*(a//2)", {}, {"a": 3}),
        ("", "min(a,512)", "a", {}, {"a": 513}),
        ("a <= 512", "min(a,512)", "a", {}, None),
        ("n == m", "n", "m", {}, None),
        ("m == 1", "n", "m", {"broadcast": True}, None),
        ("i <= 2", "i", "i-1", {"broadcast": True}, None),
        ("n > 1000;m%64 == 0", "n", "m", {}, {"n": 1001, "m": 64}),
        ("n > 1000;n%64 == 0", "n", "m", {}, {"n": 1024, "m": 2}),
        ("n%m == 0", "n", "m", {}, {"n": 4, "m": 2}),
        ("n > m+100", "n", "m", {}, {"n": 103, "m": 2}),
    ],
)
def test_conflicts_follow_the_kind_of_size(known, a, b, options, witness):
    assert conflict(knowing(known), size(a), size(b), **options) == witness


def test_a_join_keeps_what_both_paths_know():
    base = knowing("d >= 4")
    joined = knowing("n == 2;m == h", base).join(knowing("h == m;n == 5", base))
    assert joined.bounds(size("n")) == (2, 5)
    assert joined.equal(size("m"), size("h"))
    assert joined.holds(relation(size("d"), "ge", 4))
    assert joined.counterexample(claim("n != 2")) == {"n": 5}


def test_the_two_sides_of_a_test_join_to_what_came_before():
    base = knowing("d >= 4")
    assert knowing("n > 3", base).join(knowing("n <= 3", base)) is base
    assert knowing("n > 3", base).join(base) is base
    assert base.join(knowing("n > 3", base)) is base


def test_no_counterexample_escapes_both_of_two_joined_paths():
    joined = knowing("n == m").join(knowing("n != m;m == 1"))
    assert conflict(joined, size("n"), size("m"), broadcast=True) is None
    assert conflict(joined, size("n"), size("m")) == {"n": 2, "m": 1}


def test_a_dropped_fact_blocks_counterexamples_on_its_symbols():
    facts = knowing("n == m")
    for a, b in pairwise(symbol("k", Kind.INFERRED) for _ in range(2 * MAX_FACTS)):
        facts = facts.assume(relation(a, "lt", b))
    assert facts.holds(relation(b, "ge", a))
    assert facts.equal(size("n"), size("m")) is None
    assert conflict(facts, size("n"), size("m")) is None
    assert conflict(facts, size("d"), size("h")) is not None
