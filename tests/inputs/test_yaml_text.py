"""YAML is read with limits, and its tags run nothing."""

import pytest

from tokui.errors import InputError
from tokui.inputs.yaml_text import yaml_nodes, yaml_values

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def test_values_aliases_and_tags():
    text = "a: &x {b: 1}\nc: {<<: *x}\nd: !binary aGk=\ne: !!python/object/apply:len [f]\n---\n2"
    assert yaml_values(text) == [{"a": {"b": 1}, "c": {"b": 1}, "d": b"hi", "e": ["f"]}, 2]


def test_a_node_has_its_place_in_characters():
    text = "é😀: 'word'\n"
    [(_, value)] = yaml_nodes(text)[0].value
    assert text[value.start_mark.index : value.end_mark.index] == "'word'"


@pytest.mark.parametrize("read", [yaml_nodes, yaml_values])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (BOMB, "aliases repeat more than"),
        ("[" * 101, "nested more than 64"),
        ("[" * 100_000, "nest"),
        ("&a [*a]", "inside the value"),
        ("a: 1\n b: 2", "not valid YAML at line 2"),
        ("a: \0", "not valid YAML"),
        ("a: \ud800", "not valid YAML"),
    ],
    ids=range(7),
)
def test_bad_yaml_is_refused(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)
