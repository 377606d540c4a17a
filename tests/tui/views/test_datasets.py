"""A dataset in the app: each planted fault can be found, and any row can be opened."""

import json

from tests.analysis.datasets.examples import NO_END_TOKEN, chat, json_lines, planted_faults
from tests.tui.session import session
from tests.vocabularies import SMOLLM, reference_ids
from tokui.analysis.datasets.outline import DatasetSource
from tokui.analysis.outline.sources import source_for
from tokui.inputs.input import Input
from tokui.models.plan import Plan
from tokui.text.io.files import MAX_BYTES
from tokui.tui.state.browser import Browsed


def browsing(path, source, **options):
    return session(None, size=(80, 24), browsed=Browsed(Input(path), source), **options)


async def test_planted_faults_are_found_with_the_figures_of_the_command(tokui, load_once, tmp_path):
    (path := tmp_path / "train.jsonl").write_text(planted_faults())
    (template := tmp_path / "no-end.jinja").write_text(NO_END_TOKEN)
    printed = tokui("dataset", path, "-e", SMOLLM, "--template", template).out.splitlines()[0]
    source = DatasetSource.reading((), NO_END_TOKEN)
    async with browsing(path, source, encoding=SMOLLM, plan=Plan(budget=512)) as app:
        await app.wait_for(lambda: "line 8" in app.screen and "So far" not in app.screen)
        assert printed.rpartition(" · ")[0] in app.screen
        assert "end token never trained ×10" in app.screen and "1 over 512" in app.screen
        await app.press("s")
        rows = [line for line in app.pane("outline").splitlines() if " line " in line]
        assert "line 3" in rows[0] and "bad row" in rows[0]
        assert "line 5" in rows[1] and "no assistant turn" in rows[1]
        await app.press("down", "enter")
        await app.wait_for(lambda: "Is anyone there?" in app.text)
        assert app.ids == reference_ids(SMOLLM, app.text, special=True)
    assert path.read_text() == planted_faults()


async def test_a_row_opens_from_a_file_that_is_too_large_for_the_editor(tmp_path):
    filler = json_lines([{"text": "a", "other": "x" * (MAX_BYTES // 100)}])
    (path := tmp_path / "big.jsonl").write_text(filler * 101 + json_lines([{"text": "the last"}]))
    async with browsing(path, source_for(Input(path)), encoding="bytes") as app:
        await app.wait_for(lambda: "102 rows" in app.screen and "So far" not in app.screen)
        await app.press("home", "enter")
        await app.wait_for(lambda: app.text == "the last")
        await app.press("escape")
        assert "line 102" in app.pane("outline")


async def test_the_chat_view_shows_the_labels_of_the_command(tokui, load_once):
    request = json.dumps(chat("Hello", "Hello there", "Count to three.", "1, 2, 3"))
    printed = tokui("chat", "--labels", "-e", SMOLLM, "-t", request).out.splitlines()
    async with session(request, size=(100, 40), encoding=SMOLLM) as app:
        await app.press("f4", "l")
        await app.wait_for(lambda: "trained ┃" in app.screen)
        assert printed[0] in app.screen and app.screen.count("trained ┃") == 2
        await app.press("l")
        await app.wait_for(lambda: "trained ┃" not in app.screen)


async def test_a_row_has_its_own_model_and_is_only_for_reading(tokui, home, tmp_path):
    turns = [{"role": "user", "content": "Привет"}, {"role": "assistant", "content": "Спасибо"}]
    (path := tmp_path / "train.jsonl").write_text(
        json_lines([{"model": "gpt-4", "messages": turns}] * 2)
    )
    total = tokui("chat", path, "--no-generation-prompt", "--json").json["tokens"]
    async with browsing(path, DatasetSource) as app:
        await app.wait_for(lambda: f"2 rows · {total} tokens" in app.screen)
        await app.press("enter")
        await app.wait_for(lambda: "Привет" in app.text)
        assert app.workspace.encoding.name == "cl100k_base"
        assert "worked out from bills" in app.screen
        before = app.text
        await app.type("Z")
        assert app.text == before and "only for reading" in app.notices
    assert not [*(home / "drafts").glob("*.draft")]
