import pytest

from shapelint.syntax.errors import Refused
from shapelint.syntax.limits import check_limits
from shapelint.syntax.parse import parse
from shapelint.syntax.positions import locate

REFUSED = {
    "sum": ("x = " + "a + " * 20_000 + "a", "chains"),
    "sum over lines": ("x = (" + "f(a, b) +\n" * 20_000 + "a)", "chains"),
    "sum with backslashes": ("x = " + "a + \\\n" * 20_000 + "a", "chains"),
    "sum in an f-string": ("x = f'{" + "a + " * 20_000 + "a}'", "chains"),
    "sums within sums": ("x = " + "(" * 10 + ("a" + " + a" * 1000 + ") + ") * 10 + "a", "chains"),
    "unclosed sum": ("x = (" + "a + " * 20_000 + "f(", "chains"),
    "keywords": ("x = " + "a or " * 20_000 + "a", "chains"),
    "lambdas": ("x = " + "lambda a, b: " * 20_000 + "a", "chains"),
    "calls": ("x = f" + "()" * 20_000, "chains"),
    "adjacent strings": ("x = " + "'a' " * 20_000, "chains"),
    "brackets": ("x = " + "[" * 5000 + "]" * 5000, "nest"),
    "elifs": ("if a: b\n" + "elif a:\n if b: c\n" * 5000, "branches"),
    "literal": ("x = [" + "a," * 1_100_000 + "]", "commas"),
    "file": ("#" * 21_000_000, "characters"),
}
ACCEPTED = {
    "sum": "x = " + "a + " * 2500 + "a",
    "elifs": "if a: b\n" + "elif a: b\n" * 1500,
    "many short ifs": "if a: b\nelif a: b\n" * 5000,
    "literal": "x = [" + "-1," * 100_000 + "]",
    "many statements": "x = a.b(c) + d\n" * 10_000,
    "operators in strings and comments": f"x = '''{'(+' * 9000}''' # {'(+' * 9000}",
}


@pytest.mark.parametrize("name", REFUSED)
def test_code_past_a_limit_is_refused_with_the_reason(name):
    text, reason = REFUSED[name]
    with pytest.raises(Refused, match=reason):
        check_limits(text)


@pytest.mark.parametrize("name", ACCEPTED)
def test_code_within_the_limits_passes(name):
    assert check_limits(ACCEPTED[name]) is None


@pytest.mark.parametrize("form", ["[{}]", "({})", "f([{}], dtype=float)", "f({})"])
@pytest.mark.parametrize("separator", [" ", "\n", "  # a row (of 12]\n"])
def test_an_enormous_table_of_numbers_is_cheap_and_moves_nothing(form, separator):
    rows = f"(1, -2.5, 3e-4, 0x5, .6, 7j, {'8, ' * 6}),{separator}" * 5000
    text = f"table = {form.format(rows)}; last"
    tree = parse(text)
    assert tree.body[-1].id < 20
    (span,) = locate(text, tree, [tree.body[-1].id]).values()
    assert text.split("\n")[span.line - 1][span.column - 1 :] == "last"
