"""Placeholders in each style, against the code that users fill them with."""

import jinja2
import pytest

from tokui.errors import InputError
from tokui.inputs.embedded.variables import filled


@pytest.mark.parametrize(
    ("text", "expected", "unfilled", "fixed"),
    [
        ("Hi {a}, {{a}} {b!r} {n:.2f}", "Hi X, {a} {b!r} 1.50", ["b"], "Hi"),
        (
            'Reply {"k": {"j": 1}} to {a}',
            'Reply {"k": {"j": 1}} to X',
            [],
            'Reply {"k": {"j": 1}} to',
        ),
        ("{{x}} {b}", "{{x}} {b}", ["b"], "{{x}}"),
        ("{{a}} {b}", "X {b}", [], ""),
        ("Pay $5, ${a}", "Pay $5, X", [], "Pay $5,"),
        ("%(a)s %(b)s", "X %(b)s", ["b"], ""),
        ("Hi {{a}} and {{ b }}", "Hi X and {{ b }}", ["b"], "Hi"),
        ("{{#each c}}{{a}}{{/each}}", "{{#each c}}X{{/each}}", [], "{{#each c}}"),
        ("A\n{% for t in b %}{{ t }}{% endfor %}", None, ["b"], "A\n"),
        ("No {} variable { here }, ${{ x }}", None, [], None),
    ],
)
def test_each_style(text, expected, unfilled, fixed):
    prompt = filled(text, {"a": "X", "n": "1.5"})
    assert (prompt.text, [*prompt.unfilled], prompt.fixed) == (expected or text, unfilled, fixed)
    assert filled(text, {}).text == text


def test_a_value_is_never_read_as_a_template():
    for text in ("{a}{b}", "{{ a }}{{ b }}"):
        assert filled(text, {"a": "{b}{{ b }}\\1", "b": "!"}).text == "{b}{{ b }}\\1!"


def test_jinja_is_rendered_with_its_default_settings_and_with_json_as_data():
    text = (
        "A\n  {% for t in tools %}\n- {{ t.name | upper }}\n{% endfor %}{% if on %}!{% endif %}\n"
    )
    expected = jinja2.Template(text).render(tools=[{"name": "a"}], on=False)
    assert filled(text, {"tools": '[{"name": "a"}]', "on": "false"}).text == expected
    assert filled("{{ x }} {{ n + 1 }}", {"x": '{"a":  true}', "n": "2"}).text == '{"a":  true} 3'


def test_jinja_stays_in_its_sandbox():
    assert "object" not in filled("{{ a.__class__.__mro__ }}", {"a": "x"}).text
    with pytest.raises(InputError, match="stopped"):
        filled("{{ a * 5000000 }}", {"a": "x"})
    with pytest.raises(InputError, match="mistake on line 2"):
        filled("\n{% if a %}", {"a": "x"})
