"""Choosing encodings in the app."""

import re

from tests.contract.support import store_repository, tiny_tokenizer
from tests.tui.session import session
from tests.tui.texts import TEXT
from tests.vocabularies import HOME, T5, encoding, reference_ids
from tokui.encodings.names import resolve
from tokui.settings import DEFAULT_PINNED, load_settings
from tokui.tui.dialogs.encoding_choices import EncodingChoices


async def test_ctrl_t_cycles_the_pinned_and_passes_over_the_unavailable():
    async with session(TEXT, pinned=("o200k_base", "qwen3", "t5")) as app:
        assert re.search("qwen3 +not available", app.pane("counts"))
        await app.press("ctrl+t")
        assert re.search("· t5 · .*drops text", app.pane("status"))
        await app.press("ctrl+t")
        assert app.ids == reference_ids("o200k_base", TEXT)


async def test_the_picker_finds_pins_and_takes_any_name():
    async with session(TEXT) as app:
        await app.type("\x0cp50kb\t\r")
        assert app.ids == reference_ids("p50k_base", TEXT)
        assert load_settings().pinned == ("o200k_base", "cl100k_base", "p50k_base")
        await app.type(f"\x0c{HOME}/vocab/hub/google-t5/t5-small\r")
        assert app.ids == reference_ids("google-t5/t5-small", TEXT)
        for name, cause in (("o2zzk_base", "did you mean o200k_base"), ("gemma3", "offline")):
            await app.type(f"\x0c{name}\r")
            assert cause in app.notices and app.workspace.encoding.name.endswith("t5-small")
        assert app.text == TEXT


async def test_a_first_run_falls_back_with_a_banner(empty_home):
    (empty_home / "vocab").mkdir()
    (empty_home / "vocab/r50k_base.tiktoken").symlink_to(HOME / "vocab/r50k_base.tiktoken")
    async with session(TEXT) as app:
        assert "Using r50k_base" in app.screen and "tokui vocab fetch" in app.screen
        assert app.ids == reference_ids("r50k_base", TEXT)
        await app.press("escape")
        assert "Using" not in app.screen


async def test_a_name_is_never_replaced_and_an_estimate_has_no_ids(empty_home):
    async with session(TEXT, encoding="cl100k_base") as app:
        assert "not available · cl100k_base" in app.pane("status")
        await app.type("\x0cheuristic\r")
        await app.press("ctrl+g")
        assert "~6 tokens (estimate)" in app.pane("status") and "has no ids" in app.notices


async def test_what_is_imported_meanwhile_needs_no_restart(empty_home):
    async with session(TEXT) as app:
        await app.do("import_ranks")
        await app.type(f"{HOME}/vocab/cl100k_base.tiktoken\r")
        await app.press("ctrl+t")
        assert app.ids == reference_ids("cl100k_base", TEXT)


async def test_the_app_imports_a_copy_of_a_store_as_the_command_does(empty_home, tmp_path):
    store_repository(tmp_path, "owner/name", {"tokenizer.json": tiny_tokenizer()})
    async with session("hello world") as app:
        await app.do("import_ranks")
        await app.type(f"{tmp_path}/vocab\r")
        assert "Imported owner/name" in app.notices
        await app.type("\x0cowner\r")
        assert app.ids == [1, 2]


async def test_the_picker_leads_with_models_and_names_nothing_twice(tmp_path, monkeypatch):
    manifest = tmp_path / "manifests/registry.ollama.ai/library/tiny/latest"
    manifest.parent.mkdir(parents=True)
    manifest.write_text("{}")
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    async with session(TEXT, pinned=("o200k_base", "t5", "qwen", "claude")) as app:
        choices = EncodingChoices(app.workspace)
        rows = choices.for_query("")
        names = [row.value for row in rows]
        assert names[:5] == ["t5", "qwen", "claude", "gpt-5.6-sol", "gpt-5.6-terra"]
        assert names.index("claude-opus-5") < names.index("o200k_base") < names.index("davinci")
        targets = [resolve(name, app.workspace.settings) for name in names]
        assert len(set(targets)) == len(targets) and "ollama:tiny" in names
        assert not {"gpt2", "gpt-2", "llama", T5} & set(names)
        assert not any("rank file" in row.label.plain for row in rows)
        assert "needs a login" in choices.for_query("llama3")[0].label.plain
        for query, first in [
            *(("gpt2", "r50k_base"), (T5, "t5"), ("qwen3", "qwen3"), ("gpt-7", "gpt-7")),
            *(("claude-op", "claude-opus-5"), ("ollama:t", "ollama:tiny"), ("a/b@v1", "a/b@v1")),
        ]:
            assert choices.for_query(query)[0].value == first


async def test_a_chosen_model_stays_in_the_cycle():
    async with session(TEXT) as app:
        await app.type("\x0cclaude-opus-4-7\r")
        count = encoding("claude-opus-4-7").count(TEXT)
        assert f"~{count} tokens" in app.pane("status")
        names = []
        for _ in range(3):
            await app.press("ctrl+t")
            names.append(app.workspace.encoding.name)
        assert names == ["o200k_base", "cl100k_base", "claude-opus-4-7"]


async def test_the_first_screen_prices_a_model_of_each_encoding_as_the_command_does(tokui):
    async with session(TEXT, size=(80, 24), pinned=DEFAULT_PINNED) as app:
        rows = app.pane("counts").splitlines()
        assert rows[0].split()[:3] == ["▸", "gpt-5.6-sol", "o200k_base"]
        assert "cl100k_base" in rows[1] and "$" in rows[1] and "claude-sonnet-5" in rows[2]
        await app.type("\x0cgpt-5.6-sol\r")
        assert app.pane("counts").count("gpt-5.6-sol") == 1
    for row, model in ((rows[0], "gpt-5.6-sol"), (rows[2], "claude")):
        assert row.split()[-1] in tokui("compare", "-m", model, stdin=TEXT).out.split()


async def test_the_app_remembers_the_last_choice_unless_an_encoding_is_set(tokui, monkeypatch):
    async def first_name():
        async with session(TEXT) as app:
            return app.workspace.encodings.active.name

    async with session(TEXT) as app:
        await app.type("\x0cp50k_base\r")
        await app.type("\x0cgemma3\r")  # it is not on this machine
    assert await first_name() == "p50k_base"
    assert '"o200k_base"' in tokui("count", "--json", stdin=TEXT).out
    for name, active in (("auto", "o200k_base"), ("bytes", "bytes")):
        monkeypatch.setenv("TOKUI_ENCODING", name)
        assert await first_name() == active
