import textwrap

import msgspec
import pytest

from shapelint.syntax import ir
from shapelint.syntax.errors import InvalidSource
from shapelint.syntax.parse import parse


def lower(text, **options):
    tree = parse(textwrap.dedent(text), **options)
    return msgspec.msgpack.decode(msgspec.msgpack.encode(tree), type=ir.Module)


def show(node):
    """A tree without its ids and empty fields, with names and constants as they are written."""
    match node:
        case ir.Name():
            return node.name
        case ir.Constant():
            return repr(node.value)
        case list() | tuple():
            return f"[{' '.join(map(show, node))}]"
        case msgspec.Struct():
            fields = [getattr(node, name) for name in node.__struct_fields__ if name not in ("id", "names")]
            return f"{type(node).__name__}({' '.join(show(field) for field in fields if field)})"
    return str(node)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("-1", "-1"),
        ("-2 ** 2", "Unary(neg Binary(pow 2 2))"),
        ("-True", "Unary(neg True)"),
        ("0x_10, 00, 1_0.5, -2j", "Display(tuple [16 0 10.5 Imaginary(-2.0)])"),
        ("9" * 30, "Opaque()"),
        ("b'a' b'b'", "Opaque([Opaque() Opaque()])"),
        (r"'a\n' r'\n' '''c''' '\d'", repr("a\n\\nc\\d")),
        (r"'\ud800'", "Opaque()"),
        (r"f'{{{n} \t' 'd' f'{m!r}{k:{w}}'", r"FormatString(['{' n ' \t' 'd' Opaque([m]) Opaque([k w])])"),
        ("a - b - c @ d", "Binary(sub Binary(sub a b) Binary(matmul c d))"),
        ("a and b or not c", "Logical(or Logical(and a b) Unary(not c))"),
        ("a < b is not c", "Compare(a [[lt b] [is not c]])"),
        ("a if b else c", "Conditional(b a c)"),
        ("a[i]", "Subscript(a i)"),
        ("a[i,]", "Subscript(a Display(tuple [i]))"),
        ("a[*i]", "Subscript(a Display(tuple [Starred(i)]))"),
        ("a[..., :n:2]", "Subscript(a Display(tuple [Dots() Slice(n 2)]))"),
        ("f(a, *b, c=1, **d)", "Call(f [a Starred(b)] [[c 1] [None d]])"),
        ("{a: b, **c}", "DictDisplay([[a b] [None c]])"),
        ("{k: v for k in a if b for v in c}", "Comprehension(dict Display(tuple [k v]) [Clause(k a [b]) Clause(v c)])"),
        ("lambda a=1: (yield a)", "FunctionDef(<lambda> [Parameter(a either 1)] [Return(Yield(a))] generator)"),
        ("await a", "a"),
        ("\N{MICRO SIGN}", "\N{GREEK SMALL LETTER MU}"),
    ],
)
def test_expressions(source, expected):
    assert show(lower(f"_ = {source}").body[0].value) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("'doc'\npass\n...\nglobal a", ""),
        ("a = b = c; a //= 2", "Assign([a b] c) AugmentedAssign(floordiv a 2)"),
        ("type A = B", "Assign([A] B)"),
        ("del a, (b, c)", "Delete([a b c])"),
        ("import a.b, a.b as c", "Import(a a) Import(a.b c)"),
        ("from .. import a as b\nfrom c import *", "Import(2 a b) Import(c * *)"),
        ("if a: b\nelif c: d\nelse: e", "If(a [Evaluate(b)] [If(c [Evaluate(d)] [Evaluate(e)])])"),
        ("async with a as b, c: d", "With(a b [With(c [Evaluate(d)])])"),
        ("async for a in b: break\nelse: c", "For(a b [Jump(break)] [Evaluate(c)])"),
        ("try: a\nexcept* E as e: raise\nfinally: b", "Try([Evaluate(a)] [Handler(E e [Raise()])] [Evaluate(b)])"),
        ("@d\nclass A(B, m=M): __x = 1", "ClassDef(A [B] [[m M]] [Assign([__x] 1)] [d])"),
        (
            "async def f(a, /, b, *c, d, **e): pass",
            "FunctionDef(f [Parameter(a positional) Parameter(b either) Parameter(c *) Parameter(d keyword) "
            "Parameter(e **)] function)",
        ),
        ("a: 'F[A, \"n\"]'", "Assign([a] Subscript(F Display(tuple [A 'n'])))"),
        (
            "a: t.Union['A', Optional['B']]",
            "Assign([a] Subscript(Attribute(t Union) Display(tuple [A Subscript(Optional B)])))",
        ),
        ("a: 'A' | 'not python!'", "Assign([a] Binary(or A Opaque()))"),
        (
            "match n:\n case 1 | None: a\n case [x, *y] if x: b\n case z: c",
            "Evaluate(n) If(Logical(or Compare(n [[eq 1]]) Compare(n [[is None]])) [Evaluate(a)] "
            "[If(Logical(and Opaque([n Walrus(x Opaque()) Walrus(y Opaque())]) x) [Evaluate(b)] "
            "[Evaluate(Walrus(z n)) Evaluate(c)])])",
        ),
    ],
)
def test_statements(source, expected):
    assert show(lower(source).body) == f"[{expected}]"


def test_a_match_calls_its_subject_once():
    assert show(lower("match f():\n case 1: a\n case 2: b").body).count("Call") == 1


def test_bindings_are_counted():
    tree = lower("""
        import once
        twice = twice = 1
        declared: int
        declared = 1
        for looped in [hidden for hidden in x if (walrus := 1)]: inner = 1
        augmented += 1
        def f(parameter):
            global shared
            shared = 1
            def g():
                nonlocal late
                late = 1
            late = 0
    """)
    assert tree.names.bound == {
        "once": 1,
        "twice": 2,
        "declared": 1,
        "looped": 2,
        "walrus": 2,
        "inner": 2,
        "augmented": 2,
        "f": 1,
        "shared": 2,
    }
    assert tree.body[-1].names.bound == {"parameter": 1, "g": 1, "late": 3}
    assert tree.body[-1].names.outer == {"shared": "global"}


def test_mutation_reaches_the_scope_that_owns_the_name():
    tree = lower("""
        a[0] = 1; b.x.y = 1; del c[0]; d += 1; e.x.append(1); kept.at[0].add(1); kept.sum()
        class C:
            f = 1
            def method(self, local):
                local.append(1); f.pop()
    """)
    assert tree.names.mutated == set("abcdef")


def test_attributes_that_only_a_constructor_sets_are_left_out():
    tree = lower("""
        class A:
            def __init__(self, other):
                self.own = []; self.own.append(1); object.__setattr__(self, "frozen", 1)
                other.foreign = self.own.deep = 1
                def later(): self.nested = 1
            def step(self):
                self.count += 1; self.items[0] = 1; self.log.append(1); setattr(self, "named", 1); del self.gone
    """)
    assert tree.assigned_attributes == {"foreign", "deep", "nested", "count", "named", "gone"}
    assert tree.mutated_attributes == {"items", "log"}


@pytest.mark.parametrize("source", ["setattr(a, name, 1)", "a.__dict__", "vars(a).update(b)"])
def test_computed_attributes_may_be_any(source):
    assert lower(source).assigned_attributes == {"*"}


def test_imports_of_every_scope_are_listed():
    assert lower("from . import x\ndef f():\n from a import b\n import c.d").imports == {"a", "a.b", "c", "c.d"}


def test_directives_precede_their_statement():
    function, directive, _ = lower("""
        # shapelint: one
        @a
        # shapelint: ignore[rule]
        # shapelint: two
        def f(): "# shapelint: string"
        # shapelint: three
        x = 1  # shapelint: trailing
    """).body
    assert [node.text for node in [*function.directives, directive]] == ["one", "two", "three"]


def test_documentation_that_gives_no_shape_is_kept_only_on_request():
    source = "def f():\n 'doc'\n x = 1  # one"
    (kept,), (dropped,) = lower(source, documentation=True).body, lower(source).body
    assert (kept.doc.value, kept.body[0].comment.value) == ("doc", "# one")
    assert (dropped.doc, dropped.body[0].comment) == (None, None)


def test_long_chains_need_no_deep_stack():
    total = parse("a" + " + a" * 2500).body[0].value
    choice = parse("if a: b\n" + "elif a: b\n" * 1500).body[0]
    assert isinstance(total.left, ir.Binary)
    assert isinstance(choice.otherwise[0], ir.If)


@pytest.mark.parametrize("line", ["def f(:", "x = 'a' b'b'", "print 1", "x = 'open", "  y = 1", "x = $"])
def test_a_syntax_error_has_its_line(line):
    with pytest.raises(InvalidSource) as raised:
        parse(f"a = 1\n{line}\nb = 2\n")
    assert raised.value.line == 2
