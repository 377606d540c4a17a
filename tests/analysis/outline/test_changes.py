import json

from tests.analysis.outline.trees import PROMPT, find, outline
from tests.vocabularies import encoding
from tokui.analysis.outline.growth import grown_sections
from tokui.analysis.outline.text import EditedText
from tokui.analysis.outline.tree import walk

LONGER = PROMPT.replace("step by step.", "step by step, with care.")


def versions(*texts):
    edited = EditedText(lambda: texts[0], "")
    return [edited.outline(text, encoding("o200k_base")) for text in texts]


def changes(tree):
    return {node.label[:12]: node.change for node in walk(tree.root) if node.change}


def test_an_edit_changes_its_node_and_the_nodes_around_it():
    opened, longer, undone = versions(PROMPT, LONGER, PROMPT)
    assert changes(longer) == {"": 3, "How you work": 3, "Planning": 3, "Write a shor": 3}
    assert changes(opened) == changes(undone) == {}


def test_a_section_that_is_deleted_and_restored_has_not_changed():
    cut = PROMPT[: PROMPT.index("## Planning")] + PROMPT[PROMPT.index("## Testing") :]
    opened, shorter, restored = versions(PROMPT, cut, PROMPT)
    lost = find(opened, "Planning").tokens
    assert changes(shorter) == {"": -lost, "How you work": -lost}
    assert changes(restored) == {}


def test_a_node_keeps_its_key_when_it_is_renamed_or_gets_another_parent():
    renamed = PROMPT.replace("## Planning", "## Plans")
    moved = renamed.replace("## Testing", "# Quality\n\n## Testing")
    first, second, third = versions(PROMPT, renamed, moved)
    assert find(first, "Planning").key == find(second, "Plans").key
    assert find(first, "Testing").key == find(third, "Testing").key
    assert find(third, "Testing").change == 0
    assert len({node.key for node in walk(third.root)}) == len(list(walk(third.root)))


def test_keys_outlive_json_that_is_broken_for_a_moment():
    first, broken, mended = versions('{"a": 1, "b": 2}', '{"a": , "b": 2}', '{"a": 3, "b": 2}')
    assert find(first, "b").key == find(mended, "b").key
    assert changes(broken) == {}


def test_deleting_an_item_does_not_change_the_items_after_it():
    items = [{"name": "n" + "x y " * size} for size in range(5)]
    _, shorter = versions(*(json.dumps(each, indent=1) for each in (items, items[:1] + items[2:])))
    assert list(changes(shorter)) == [""]


def test_a_text_that_started_empty_shows_no_changes():
    assert changes(versions("", PROMPT)[1]) == {}


def test_a_pasted_text_changes_from_its_first_outline():
    edited = EditedText(lambda: "", "")
    edited.outline(PROMPT, encoding("o200k_base"))
    assert edited.outline(LONGER, encoding("o200k_base")).root.change == 3


def test_the_sections_that_grew_are_the_deepest_ones():
    before = outline(PROMPT)
    after = outline(LONGER + "\n# Safety\n\n## Refunds\n\nNever promise a refund.\n")
    planning = find(before, "Planning").tokens
    assert grown_sections(before, after) == [
        (("Safety",), 0, find(after, "Safety").tokens),
        (("How you work", "Planning"), planning, planning + 3),
    ]
    assert grown_sections(after, before) == []
