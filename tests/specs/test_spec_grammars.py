"""Each grammar against the library that defines it."""

import math
from contextlib import suppress
from itertools import product

import einops as real_einops
import jax.export
import jaxtyping as real_jaxtyping
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shapelint.dims import Kind, relation, symbol
from shapelint.specs import einops, einsum, export, gufunc, jaxtyping, mask
from shapelint.specs.errors import SpecError, SpecTooLarge
from shapelint.specs.export import Placeholder
from shapelint.specs.jaxtyping import AxisSpec

a, b = symbol("a", Kind.EXPORTED), symbol("b", Kind.EXPORTED)
SYMBOLS = {"a": a, "b": b}


def spellings(pieces, longest):
    return ["".join(parts) for length in range(longest + 1) for parts in product(pieces, repeat=length)]


def outcome(errors, function, *arguments, **options):
    """The result of a call, or None if it is refused."""
    with suppress(errors):
        return function(*arguments, **options)


def named(name):
    return SYMBOLS.get(name, 7)


def test_jaxtyping_axes_are_taken_apart():
    assert jaxtyping.parse("*#b rows=3 _x ?n #a+1 n=m") == (
        AxisSpec("b", variadic=True, broadcastable=True),
        AxisSpec(fixed=3),
        AxisSpec(),
        AxisSpec("n", per_leaf=True),
        AxisSpec(expression="a+1", broadcastable=True),
        AxisSpec("m"),
    )
    assert jaxtyping.parse("...") == jaxtyping.parse("*_") == (AxisSpec(variadic=True),)


def test_jaxtyping_refuses_what_the_library_refuses():
    for text in spellings(["#", "*", "_", "?", "a", "3", "=", ",", "...", " *b", "+"], 3):
        real = outcome(ValueError, lambda text=text: real_jaxtyping.Float[np.ndarray, text])
        assert (outcome(SpecError, jaxtyping.parse, text) is None) == (real is None), text


@pytest.mark.parametrize(
    "text", ["a+1", "-a//2", "2*(a-b)%4", "-b**2", "2**b**2", "min(a,b,2)", "max(a,b)", "a--b", "{n}*a", "(a+1)/2"]
)
def test_jaxtyping_expressions_mean_what_they_do_in_python(text):
    names = {"a": 7, "b": 3}
    assert jaxtyping.evaluate(text, names.get, {"n": 5}.get) == eval(text.format(n=5), {}, names)


@pytest.mark.parametrize("text", ["c+1", "{m}", "a/2", "a//0", "f(a)", "a+", "1.5*a", "2**a", "9**99**99", "a<b"])
def test_jaxtyping_expressions_that_are_not_understood_are_unknown(text):
    assert jaxtyping.evaluate(text, SYMBOLS.get, {}.get) is None


def test_jaxtyping_hands_over_the_text_in_braces():
    assert jaxtyping.evaluate("{self.shape[0]}+a", SYMBOLS.get, {"self.shape[0]": b}.get) == a + b


def test_export_shapes_agree_with_jax():
    pieces = ["a ", "2 ", "-", "+", "*", "^", ",", "(", ")", "mod(b,3)"]
    chosen = ["a*-2^2", "-2^2", "a+-b", "a+-1", "2*(a+1)", "a**2", "a//2", "a%2", "((a, b,))", "None", "max(a,b,2)"]
    for text in [*spellings(pieces, 3), *chosen, "floordiv(a + 1, 2), min(a, b) * max(a, 4)"]:
        real = outcome(Exception, jax.export.symbolic_shape, text)
        expected = None if real is None else export.parse_shape(str(real), named)
        assert outcome(SpecError, export.parse_shape, text, named) == expected, text


def test_export_shapes_have_sizes_and_placeholders():
    shape = export.parse_shape("(2*a^2 - 1, _, floordiv(a, b), mod(a, 2), ...)", named)
    assert shape == (2 * a * a - 1, Placeholder.ONE, a // b, a % 2, Placeholder.REST)
    with pytest.raises(SpecError, match="expected the end but found ','"):
        export.parse_shape("..., a", named)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a >= b + 8", relation(a, "ge", b + 8)),
        ("a <= 16", relation(a, "le", 16)),
        ("mod(a, 2) == 0", relation(a % 2, "eq", 0)),
        ("a > 2", None),
        ("a != 2", None),
        ("a, b >= 2", None),
        ("_ >= 2", None),
        ("2 <= a <= 4", None),
    ],
)
def test_export_constraints_agree_with_jax(text, expected):
    assert outcome(SpecError, export.parse_constraint, text, named) == expected
    assert (outcome(ValueError, jax.export.SymbolicScope, [text]) is None) == (expected is None)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("", ()),
        ("(a, _, 3,)", (a, Placeholder.ONE, 3)),
        ("2 * a + -1, a*b", (2 * a - 1, a * b)),
        *[(text, None) for text in ("a-1", "-a", "A", "...", "2*(a+1)", "a/2", "(a")],
    ],
)
def test_mask_shapes_have_only_sums_and_products(text, shape):
    assert outcome(SpecError, mask.parse_shape, text, named) == shape


@pytest.mark.parametrize("text", ["a+-1", "0", "-1*a+4", "2*a*a+b"])
def test_mask_sizes_print_as_they_are_written(text):
    assert mask.format_size(mask.parse_shape(text, named)[0]) == text


def test_gufunc_signatures_agree_with_numpy():
    assert gufunc.parse("(m, n),(),(3) -> (m),()") == ((("m", "n"), (), ("3",)), (("m",), ()))
    for text in spellings(["(a)", "()", "(a,)", ",", "->", " ", "a"], 4):
        real = outcome(ValueError, np.vectorize, abs, signature=text)
        assert (outcome(SpecError, gufunc.parse, text) is None) == (real is None), text


def test_einsum_subscripts_agree_with_numpy():
    sizes = {"i": (2,), "J": (3,), "...": (4, 5)}
    for text in spellings(["i", "J", "...", ",", "->", "."], 4):
        terms = [term.replace("...", "*") for term in text.partition("->")[0].split(",")]
        shapes = [[n for label in term for n in sizes.get(label.replace("*", "..."), ())] for term in terms]
        real = outcome(ValueError, np.einsum, text, *map(np.ones, shapes))
        parsed = outcome(SpecError, einsum.parse, text)
        has_batch = any("*" in term for term in terms)
        if real is not None:
            assert real.shape == tuple(n for label in parsed[1] if label != "..." or has_batch for n in sizes[label])
        elif parsed is not None:
            # Dropping the axes of "..." is an error that depends on the operands.
            assert has_batch and "..." not in parsed[1], text


def test_einops_groups_tell_a_bare_ellipsis_from_a_flattened_one():
    assert einops.parse("b (h 2 1) 1 ... -> () (b h) (...)") == (
        (("b",), ("h", 2), (), einops.ELLIPSIS),
        ((), ("b", "h"), einops.FLATTENED_ELLIPSIS),
    )


def test_einops_sides_are_refused_as_the_library_refuses_them():
    for text in spellings(["a", "_", "1", "0", "2", " ", "(", ")", "...", ","], 4):
        for options in ({}, {"allow_underscore": True, "allow_duplicates": True}):
            real = outcome(real_einops.EinopsError, real_einops.parsing.ParsedExpression, text, **options)
            side = outcome(SpecError, einops.parse_side, text, **options)
            assert (side is None) == (real is None), text
            assert side is None or len(side) == len(real.composition)


@pytest.mark.parametrize("text", ["a ... -> (...) a", "a ... -> (a ...) 1 2", "a (...) -> a", "a b c -> ...", "a b c"])
def test_einops_patterns_give_the_shape_that_the_library_gives(text):
    real = outcome((real_einops.EinopsError, ValueError), real_einops.repeat, np.ones((2, 3, 4)), text)
    parsed = outcome(SpecError, einops.parse, text)
    shape = parsed and tuple(math.prod({"a": 2, "...": 12}.get(x, x) for x in group) for group in parsed[1])
    assert shape == (None if real is None else real.shape)


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("row col, col ... -> ... row", ((("row", "col"), ("col", "...")), ("...", "row"))),
        ("a a, _ b -> b", ((("a", "a"), ("_", "b")), ("b",))),
        *[(text, None) for text in ("a b, b c", "a b, b c -> d", "a b, b c -> (a c)", "a 2, b c -> a")],
    ],
)
def test_einops_einsum_agrees_with_the_library(text, parsed):
    assert outcome(SpecError, einops.parse_einsum, text) == parsed
    assert (outcome(Exception, real_einops.einsum, np.eye(2), np.eye(2), text) is None) == (parsed is None)


def test_einops_pack_agrees_with_the_library():
    assert einops.parse_pack("a b * c") == (("a", "b"), ("c",))
    for text in spellings(["a ", "b ", "* ", "_ ", "2 ", "... "], 3):
        real = outcome(real_einops.EinopsError, real_einops.pack, [np.ones((2, 2))], text)
        assert (outcome(SpecError, einops.parse_pack, text) is None) == (real is None), text


GRAMMARS = [
    jaxtyping.parse,
    gufunc.parse,
    einsum.parse,
    einops.parse,
    einops.parse_side,
    einops.parse_einsum,
    einops.parse_pack,
    lambda text: export.parse_shape(text, named),
    lambda text: export.parse_constraint(text + ">=1", named),
    lambda text: mask.parse_shape(text, named),
]
PIECES = [*"ab_019()[]{},.+-*/%^#?= \n\0", "...", "->", "**", "//", ">=", "min(", "mod(", "\N{SUPERSCRIPT TWO}"]


def survives(text):
    for grammar in GRAMMARS:
        outcome(SpecError, grammar, text)
    size = jaxtyping.evaluate(text, SYMBOLS.get, SYMBOLS.get)
    return size is None or isinstance(size, int | type(a))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_parsed_or_refused(text):
    assert survives(text)


@pytest.mark.parametrize("piece", ["(", "-", "9", "a*", "a+", "min(", "9**", "9^99*", "mod(a,0),", "(a,"])
def test_long_or_deep_text_is_parsed_or_refused(piece):
    assert all(survives(piece * repeats + "a") for repeats in (1, 300, 10_000))


@pytest.mark.parametrize("grammar", GRAMMARS)
def test_text_beyond_the_limits_is_told_from_invalid_text(grammar):
    with pytest.raises(SpecTooLarge):
        grammar("a " * 5000 + "a" * 5000)
