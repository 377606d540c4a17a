"""`vocab diff`, on copies of a real tokenizer that each have one change."""

import json

import pytest

from tests.commands import assert_refused
from tests.gguf_files import NORMAL, UNUSED, write_gguf
from tests.vocabularies import GPT2, SMOLLM, hub_path, reference_ids

CONFIG = {"chat_template": "{{ messages }}" * 30 + "old ending", "pad_token": "<|im_end|>"}


@pytest.fixture
def copy(tmp_path):
    """Write SmolLM2's first entries and merges as a model's folder, after one change."""

    def write(name, change=lambda definition: None, **config):
        definition = json.loads(hub_path(SMOLLM, "tokenizer.json").read_text())
        model = definition["model"]
        model["vocab"] = {entry: id for entry, id in model["vocab"].items() if id < 1000}
        model["merges"] = model["merges"][: 1000 - 252]
        change(definition)
        (tmp_path / name).mkdir()
        (tmp_path / name / "tokenizer.json").write_text(json.dumps(definition))
        (tmp_path / name / "tokenizer_config.json").write_text(json.dumps(CONFIG | config))
        return tmp_path / name

    return write


def test_a_copy_is_the_same(tokui, copy):
    a, b = copy("a"), copy("b")
    result = tokui("vocab", "diff", a, b, "-t", "hello", "--json")
    assert (result.code, result.json["same"], result.json["exact"]) == (0, True, True)
    assert not any(result.json[k] for k in ("added", "removed", "renumbered", "settings", "texts"))
    assert "are the same" in tokui("vocab", "diff", a, b).out


def test_entries_added_removed_and_renumbered(tokui, copy):
    def change(definition):
        vocab = definition["model"]["vocab"]
        vocab["a"], vocab["b"] = vocab["b"], vocab["a"]
        vocab["[bold]Ġnew"] = vocab.pop("~")

    a, b = copy("a"), copy("b", change)
    ids = json.loads((a / "tokenizer.json").read_text())["model"]["vocab"]
    result = tokui("vocab", "diff", a, b, "--json")
    assert (result.code, result.json["same"], result.json["settings"]) == (1, False, [])
    assert result.json["added"] == [{"piece": "[bold] new", "id": ids["~"]}]
    assert result.json["removed"] == [{"piece": "~", "id": ids["~"]}]
    assert result.json["renumbered"][0] == {"piece": "a", "a_id": ids["a"], "b_id": ids["b"]}
    out = tokui("vocab", "diff", a, b).out
    assert "1 added, 1 removed, 2 renumbered" in out and "[bold]·new" in out


@pytest.mark.parametrize(
    ("setting", "change", "config"),
    [
        ("normaliser", lambda d: d.update(normalizer={"type": "Lowercase"}), {}),
        ("pre-tokenizer", lambda d: d["pre_tokenizer"]["pretokenizers"].pop(0), {}),
        ("merges", lambda d: d["model"]["merges"].reverse(), {}),
        ("special tokens", lambda d: d["added_tokens"][5].update(special=False), {}),
        ("chat template", lambda d: None, {"chat_template": "{{ messages }}" * 30 + "new ending"}),
        ("pad_token", lambda d: None, {"pad_token": "<|endoftext|>"}),
        ("maximum length", lambda d: None, {"model_max_length": 512}),
    ],
)
def test_a_changed_setting_is_named(tokui, copy, setting, change, config):
    a, b = copy("a"), copy("b", change, **config)
    found = tokui("vocab", "diff", a, b, "--json").json
    assert [row["name"] for row in found["settings"]] == [setting] and not found["same"]
    out = tokui("vocab", "diff", a, b).out
    assert setting in out and ("new ending" in out) == (setting == "chat template")


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_first_lines_that_encode_differently(tokui, tmp_path, charset, load_once):
    lines = ["the same\r\n", "    indented\r\n", "same again\r\n", "   two\r\n", "     three"]
    (tmp_path / "a.txt").write_bytes("".join(lines).encode(charset))
    command = ("vocab", "diff", "r50k_base", "p50k_base", tmp_path / "a.txt", "--limit", 2)
    first, second = tokui(*command, "--json").json["texts"]
    assert (first["line"], first["text"], second["line"]) == (2, lines[1], 4)
    assert first["a_ids"] == reference_ids("r50k_base", lines[1])
    assert first["b_ids"] == reference_ids("p50k_base", lines[1])
    assert "line 4" in tokui(*command).out


def test_a_difference_that_only_the_whole_text_shows(tokui, copy):
    def change(definition):
        definition["normalizer"] = {"type": "Replace", "pattern": {"String": "\nb"}, "content": "b"}

    found = tokui("vocab", "diff", copy("a"), copy("b", change), "-t", "x\na\nb\n", "--json").json
    assert [(row["line"], row["text"]) for row in found["texts"]] == [(2, "a\n")]


def test_one_vocabulary_in_two_kinds_of_file_has_the_same_entries(tokui, load_once):
    found = tokui("vocab", "diff", "gpt2", "openai-community/gpt2", "-t", "a  b", "--json").json
    assert not any(found[key] for key in ("added", "removed", "renumbered", "texts"))
    assert "different kinds" in found["notes"][-1]
    assert found["same_ids"] and found["same"]


def converted(folder, pre, padding=0):
    """A GGUF file with the vocabulary of a model's folder, as a converter writes it."""
    definition = json.loads((folder / "tokenizer.json").read_text())
    model, padded = definition["model"], [f"[PAD{1000 + n}]" for n in range(padding)]
    special = len(definition["added_tokens"])
    return write_gguf(
        folder.with_suffix(".gguf"),
        template=CONFIG["chat_template"],
        model="gpt2",
        pre=pre,
        tokens=[*model["vocab"], *padded],
        token_type=[3] * special + [NORMAL] * (1000 - special) + [UNUSED] * padding,
        merges=model["merges"],
    )


def test_a_right_conversion_is_the_same(tokui, copy):
    folder = copy("a")
    command = ("vocab", "diff", folder, converted(folder, "smollm", padding=24))
    result = tokui(*command)
    assert (result.code, result.out[:8]) == (0, "Same ids") and "pre smollm" in result.out
    found = tokui(*command, "--json").json
    assert found["same_ids"] and not (found["added"] or found["settings"] or found["difference"])


def test_a_broken_conversion_gets_a_short_text_and_its_cause(tokui, copy):
    folder = copy("a")
    command = ("vocab", "diff", folder, converted(folder, "gpt-2"))
    found = tokui(*command, "--json").json
    difference = found["difference"]
    assert not found["same_ids"] and [row["name"] for row in found["settings"]] == ["pre-tokenizer"]
    assert len(difference["text"]) == 3 and difference["text"][-1].isdigit()
    assert difference["a_ids"] == reference_ids(str(folder / "tokenizer.json"), difference["text"])
    assert tokui(*command).out.startswith("Different ids for “")


def swap_ids(definition):
    vocab = definition["model"]["vocab"]
    vocab["Ġwhich"], vocab["Ġwould"] = vocab["Ġwould"], vocab["Ġwhich"]


def add_token(definition, special):
    token = definition["added_tokens"][0] | {"id": 1000, "content": "<new>", "special": special}
    definition["added_tokens"].append(token)


@pytest.mark.parametrize(
    ("change", "scope", "cause"),
    [
        (lambda d: d.update(normalizer={"type": "Lowercase"}), "plain", "normalisers"),
        (lambda d: d.update(normalizer={"type": "NFC"}), "not NFC", "normalisers"),
        (lambda d: d["model"]["merges"].pop(), "plain", "merges"),
        (swap_ids, "plain", "other ids"),
        (lambda d: add_token(d, special=False), "plain", "only B reads “<new>”"),
        (lambda d: add_token(d, special=True), "special", "only B reads “<new>”"),
    ],
)
def test_the_probes_find_each_kind_of_change(tokui, copy, change, scope, cause):
    found = tokui("vocab", "diff", copy("a"), copy("b", change), "--json").json
    assert (found["difference"]["scope"], found["same_ids"]) == (scope, scope == "special")
    assert cause in found["difference"]["cause"] and not found["same"]


def test_bad_input_gets_one_line(tokui):
    assert_refused(tokui("vocab", "diff", "bytes", "heuristic"), 2, "no ids")
    assert_refused(tokui("vocab", "diff", "bytes", "bytes", "absent.txt"), 2, "absent.txt")


@pytest.mark.parametrize(("name", "pad"), [("bert", "[PAD]"), ("t5", "<pad>"), (GPT2, None)])
def test_info_shows_a_pad_token_that_the_config_leaves_to_its_class(tokui, name, pad):
    assert tokui("vocab", "info", name, "--json").json["pad_token"] == pad


def test_info_shows_the_pad_token_the_maximum_length_and_the_revision(tokui):
    found = tokui("vocab", "info", "smollm", "--json").json
    assert (found["pad_token"], found["max_length"]) == ("<|im_end|>", 8192)
    out = tokui("vocab", "info", "smollm").out
    assert all(fact in out for fact in ("pad token", "8,192 tokens", found["revision"]))
