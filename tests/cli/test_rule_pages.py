import re

import pytest

import shapelint
from shapelint.report.rule import all_rules

each_rule = pytest.mark.parametrize("rule", all_rules().values(), ids=list(all_rules()))


def example(rule, heading):
    return re.search(rf"## {heading}\n\n```python\n(.*?)```", rule.page, re.DOTALL)[1]


@each_rule
def test_the_bad_example_is_reported_on_the_marked_line(project, rule):
    source = example(rule, "Bad")
    marker = f"  # expect: {rule.name}"
    [line] = [number for number, text in enumerate(source.splitlines(), 1) if text.endswith(marker)]
    findings = shapelint.check_source(source.replace(marker, ""), extend_select=[rule.name])
    assert [(f.location.line, f.rule, f.severity) for f in findings] == [(line, rule.name, rule.level)]


@each_rule
def test_the_good_example_is_clean(project, rule):
    assert shapelint.check_source(example(rule, "Good"), extend_select=[rule.name]) == []


@each_rule
def test_the_docs_list_the_rule_as_its_page_declares_it(checkout, rule):
    level = f"{rule.level}, opt-in" if rule.opt_in else rule.level
    row = f"| [`{rule.name}`](../rules/pages/{rule.name}.md) | {level} | {rule.summary} |"
    assert rule.page.startswith(f"# {rule.name}\n")
    assert row in (checkout / "docs/rules.md").read_text().splitlines(), "run docs/generate.py"
