from pathlib import Path

import pytest

from tests.commands import assert_refused
from tests.vocabularies import OFFLINE
from tokui.encodings.names import Family, resolve
from tokui.errors import InputError
from tokui.models.short_names import short_names
from tokui.settings import load_settings, remember


def test_a_flag_beats_the_environment_which_beats_the_file(tokui, home, monkeypatch):
    def used(*flags):
        return tokui("count", "-t", "a", "--json", *flags).json["encoding"]

    (home / "config.toml").write_text('encoding = "bytes"')
    assert used() == "bytes"
    monkeypatch.setenv("TOKUI_ENCODING", "characters")
    assert used() == "characters"
    assert used("-e", "heuristic") == "heuristic"


def test_switches_in_the_environment(home, monkeypatch):
    (home / "config.toml").write_text("offline = true\ndrafts = true")
    monkeypatch.setenv("TOKUI_OFFLINE", "0")
    monkeypatch.setenv("TOKUI_DRAFTS", "perhaps")
    settings = load_settings()
    assert (settings.offline, settings.drafts) == (False, True)
    assert settings.problems == ("TOKUI_DRAFTS: expected true or false, not 'perhaps'",)
    assert load_settings(offline=True).offline


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('encodng = "bytes"', "encodng: no such setting (did you mean encoding"),
        ('pinned = "t5"', "pinned: expected a list"),
        ("copy_format = [1]", "copy_format: expected json"),
        ("timeout = nan", "timeout: expected seconds"),
        ("drafts = 1", "drafts: expected true or false"),
        ("keys.quit = 3", "keys.quit: expected"),
        ("prices = 3", "prices: expected a table"),
        ("prices.gpt-4o.input = -1", "prices.gpt-4o.input: expected dollars"),
        ("prices.gpt-4o.window = 1.5", "prices.gpt-4o.window: expected"),
        ('encodings.own.path = "x"', "encodings.own: needs a path and a pattern"),
    ],
)
def test_a_mistake_names_its_key_and_spoils_nothing_else(tokui, home, line, words):
    (home / "config.toml").write_text(f'encoding = "bytes"\n{line}')
    result = tokui("count", "-t", "é")
    assert (result.code, result.out, result.err.count("\n")) == (0, "2\n", 1)
    assert words in result.err


@pytest.mark.parametrize(
    ("data", "words"), [(b"theme = dark", "line 1"), ('theme = "x"'.encode("utf-16"), "UTF-8")]
)
def test_an_unreadable_config_is_reported_and_passed_over(home, data, words):
    (home / "config.toml").write_bytes(data)
    settings = load_settings()
    assert settings.theme == "dark" and words in settings.problems[0]
    with pytest.raises(InputError, match="not remembered"):
        remember(settings, "theme", "light")
    assert (home / "config.toml").read_bytes() == data


def test_a_config_as_windows_saves_it_with_paths_beside_it(home):
    (home / "config.toml").write_bytes(b'\xef\xbb\xbftheme = "light"\r\nvocab_dir = "ranks"\r\n')
    settings = load_settings()
    assert (settings.theme, settings.vocab_dir, settings.problems) == ("light", home / "ranks", ())


def test_a_models_name_may_hold_a_dot_with_no_quotes(home):
    (home / "config.toml").write_text("[prices.gpt-4]\ninput = 1\n[prices.gpt-4.1]\ninput = 2")
    assert {m: own.input for m, own in load_settings().prices.items()} == {"gpt-4": 1, "gpt-4.1": 2}


def test_remembering_keeps_comments_and_tables(home):
    (home / "config.toml").write_text('# mine\n[keys]\nquit = "ctrl+x"  # as in nano\n')
    remember(load_settings(), "pinned", ["t5", "bytes"])
    settings = load_settings()
    assert (settings.pinned, settings.keys) == (("t5", "bytes"), {"quit": "ctrl+x"})
    assert "# mine" in (text := settings.config_file.read_text()) and "# as in nano" in text


def test_with_no_home_the_platforms_folders_are_used(monkeypatch, tmp_path):
    monkeypatch.delenv("TOKUI_HOME")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    folder = load_settings().config_dir
    assert folder.name == "tokui" and folder.is_relative_to(tmp_path)


@pytest.mark.parametrize(
    ("name", "family", "key"),
    [
        ("O200K_base", Family.RANKS, "o200k_base"),
        ("gpt-4o-2024-08-06", Family.RANKS, "o200k_base"),
        ("gpt-3.5-turbo", Family.RANKS, "cl100k_base"),
        ("t5", Family.HUB, "google-t5/t5-small"),
        ("owner/name", Family.HUB, "owner/name"),
        ("claude-opus-4-5", Family.CLAUDE, "claude-opus-4-5"),
        ("./t5", Family.PATH, "./t5"),
        ("owner/tokenizer.json", Family.PATH, "owner/tokenizer.json"),
        ("../name", Family.PATH, "../name"),
    ],
)
def test_what_a_name_means(name, family, key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t5").mkdir()
    target = resolve(name, OFFLINE)
    assert (target.family, target.key) == (family, key)


def test_every_family_has_a_short_name():
    families = "qwen2.5 qwen3 llama deepseek mistral gemma phi gpt-oss smollm t5 bert roberta xlm-r"
    assert set(families.split()) <= short_names().keys()


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("o200", "o200k_base"),
        ("cl100k-base", "cl100k_base"),
        ("gpt4o", "gpt-4o"),
        ("lama", "llama"),
    ],
)
def test_an_unknown_name_is_offered_near_ones(tokui, name, near):
    assert_refused(tokui("count", "-e", name, "-t", "a"), 2, f"did you mean {near}")


@pytest.mark.parametrize(
    "name", ["", "\x1b[9m", "a\0b", "a\0.json", "x" * 5000, "x" * 5000 + ".json", "~nobody-here/x"]
)
def test_no_name_gives_a_traceback(tokui, name):
    result = tokui("count", "-e", name, "-t", "a")
    assert_refused(result, 2)
    assert "\x1b" not in result.err
