import ast
import inspect

import libcst as cst
import pytest

from shapelint.project.stack import run_deep
from shapelint.syntax import statements
from shapelint.syntax.parse import parse
from shapelint.syntax.positions import locate


def origins(text):
    """The syntax of each id, from a parse of the whole text at once."""
    lowering = statements.Lowering(documentation=False)
    lowering.piece(text, cst.parse_module(text))
    return enumerate(lowering.origins)


def spans(text, *kinds):
    ids = [node for node, origin in origins(text) if isinstance(origin, kinds)]
    return set(locate(text, parse(text), ids).values())


@pytest.mark.parametrize(
    ("text", "kind", "covered"),
    [
        ("x = ( (a + b) )  # c", cst.BinaryOperation, "a + b"),
        ("x = ((a) @ (b))", cst.BinaryOperation, "(a) @ (b)"),
        ("if é:\n\tx = '😀', (f( é ))", cst.Call, "f( é )"),
        ("x = f'{a[0]}'", cst.Subscript, "a[0]"),
        ("x += 1 ; y = 2", cst.AugAssign, "x += 1"),
        ("# c\n@1\ndef name(): pass", cst.Name, "name"),
        ("class Name: pass", cst.Name, "Name"),
        ("x: 'F[A]' = 1", cst.SimpleString, "'F[A]'"),
        ("\n# shapelint: text\nx", cst.Comment, "# shapelint: text"),
    ],
)
def test_a_span_covers_the_node_and_no_more(text, kind, covered):
    ((line, column, end_line, end_column),) = spans(text, kind)
    assert line == end_line
    assert text.split("\n")[line - 1][column - 1 : end_column - 1] == covered


def test_spans_agree_with_python():
    text = inspect.getsource(statements)
    expected = {
        (node.lineno, node.col_offset + 1, node.end_lineno, node.end_col_offset + 1)
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.Compare | ast.Return)
    }
    assert spans(text, cst.Call, cst.BinaryOperation, cst.Subscript, cst.Comparison, cst.Return) == expected


@pytest.mark.parametrize(
    "text",
    [
        "if a:\n  b\n\n# about f\n@g\ndef f():\n\tlast()\n",
        "def f():\n    pass\n    # inside\n\nclass C:\n  x = last()",
        "s = '''\ntext\n\ndef f(): pass\n'''\n\ndef g(): last()\n",
        "x = (a\n\n@ b)\n\ndef g(): last()\n",
        "@g(\n  1,\n)\n\ndef f(): last()\n",
        "def f(): pass\n\n# coding: none\ndef g(): last()\n",
    ],
)
def test_a_file_means_the_same_wherever_it_seems_to_fall_into_pieces(text):
    (call,) = (node for node in ast.walk(ast.parse(text)) if ast.unparse(node) == "last()" and type(node) is ast.Call)
    assert (call.lineno, call.col_offset + 1, call.lineno, call.end_col_offset + 1) in spans(text, cst.Call)


def test_an_edit_parses_only_its_own_definition():
    kept = {}
    parse("def f(): 1\n\ndef g(): 2\n", kept=kept)
    first, second = kept.values()
    parse("def f(): 1\n\ndef g(): 3\n", kept=kept)
    assert [(each is first, each is second) for each in kept.values()] == [(True, False), (False, False)]


DEEP = {
    "sum": "x = last" + " + a" * 2900,
    "power": "x = " + "a ** " * 2900 + "last",
    "methods": "x = last" + ".f(1)" * 1400,
    "conditional": "x = " + "a if b else " * 2900 + "last",
    "elif": "if a: b\n" + "elif a: b\n" * 2900 + "else: last\n",
    "brackets": "x = " + "f(a[" * 90 + "last" + "])" * 90,
}


@pytest.mark.parametrize("name", DEEP)
def test_the_deepest_code_is_located_and_libcst_stays_as_it_was(name):
    text = DEEP[name]

    def locate_last():
        kept = {}
        tree = parse(text, kept=kept)
        ids = [node for node, origin in origins(text) if getattr(origin, "value", None) == "last"]
        assert locate(text, tree, ids, kept=kept) == locate(text, tree, ids, kept=kept)
        return locate(text, tree, ids).values()

    (span,) = run_deep(locate_last)
    assert text.split("\n")[span.line - 1][span.column - 1 : span.end_column - 1] == "last"
    assert cst.CSTNode._codegen.__module__.startswith("libcst.")
