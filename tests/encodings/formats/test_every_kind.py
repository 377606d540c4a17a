"""What holds for every kind of tokenizer file: spans, cuts, Explain, pickling and the app."""

import gzip
import pickle
import random
import shutil
from pathlib import Path

import pytest

from tests.commands import assert_refused
from tests.encodings.formats.conftest import KINDS
from tests.live.test_live_index import edit, finish, live_ids
from tests.texts import random_text
from tests.tui.session import session
from tests.vocabularies import encoding
from tokui.analysis.explain.trace import explain_all
from tokui.encodings.formats.registry import load_path
from tokui.errors import InputError
from tokui.live.index import LiveIndex
from tokui.text.editing.buffer import Buffer
from tokui.tui.keys.views import VIEWS
from tokui.tui.views.base import ScrollingView

TEXTS = ["", " ", *(random_text(random.Random(seed), seed % 30) for seed in range(150))]
LOSSY = ("unigram", "vocab.txt", "gguf-bert", "gguf-t5")
pytestmark = pytest.mark.slow
every_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("special", [False, True])
@every_kind
def test_cutting_changes_no_id_and_no_span(file_of, kind, special):
    chosen = encoding(file_of(kind)).configured(special=special)
    finest, cut_count = chosen.remembering(1), 0
    for text in TEXTS:
        whole = chosen.tokenize_part(text)
        assert finest.encode(text) == chosen.encode_part(text) == list(whole.ids), text
        if kind not in LOSSY:
            assert finest.tokenize(text) == chosen.tokenize(text), text
        cut_count += len(list(chosen.cuts.find(text)))
    assert cut_count == 0 if kind == "unigram" else cut_count > (30 if kind == "gguf-t5" else 100)


@pytest.mark.parametrize("special", [False, True])
@every_kind
def test_each_span_holds_its_tokens_bytes(file_of, kind, special):
    chosen = encoding(file_of(kind)).configured(special=special)
    for text in TEXTS:
        text = text.replace("▁", "")  # some vocabularies read it as a space
        data, tokens = text.encode(), chosen.tokenize(text)
        spans = list(zip(tokens.starts, tokens.ends, strict=True))
        assert spans == sorted(spans) and all(0 <= s <= e <= len(data) for s, e in spans)
        if kind not in LOSSY:
            assert b"".join(data[start:end] for start, end in spans) == data
            for id, (start, end) in zip(tokens.ids, spans, strict=True):
                assert chosen.piece(id) in (data[start:end], b" " + data[start:end]), text
            assert chosen.decode(tokens.ids) == text


@pytest.mark.parametrize("kind", LOSSY)
def test_spans_point_at_the_text_before_normalisation(file_of, kind):
    data = "One   Café  two".encode()
    tokens = encoding(file_of(kind)).tokenize(data.decode())
    covered = [data[s:e].strip() for s, e in zip(tokens.starts, tokens.ends, strict=True)]
    assert covered == [b"One", "Café".encode(), b"two"]


@every_kind
def test_after_any_edits_the_ids_are_those_of_the_whole_text(file_of, kind):
    generator, chosen = random.Random(kind), encoding(file_of(kind)).configured(special=True)
    text = random_text(generator, 600)
    index = LiveIndex(Buffer(text), chosen)
    for _ in range(40):
        start = generator.randint(0, len(text))
        end = min(start + generator.choice([0, 1, 2, 40]), len(text))
        new = random_text(generator, generator.choice([0, 1, 2, 30]))
        text = text[:start] + new + text[end:]
        edit(index, start, end, new)
        finish(index)
        assert live_ids(index) == chosen.encode_part(text)


@every_kind
def test_explain_replays_the_real_ids(file_of, kind):
    chosen = encoding(file_of(kind)).configured(special=True)
    for text in TEXTS[:60]:
        traces = list(explain_all(chosen, text))
        assert [id for trace in traces for id in trace.ids] == chosen.encode(text), text
        for trace in traces:
            assert trace.how.ids == trace.ids if trace.how else len(trace.ids) == 1, text


@every_kind
def test_a_pickle_needs_no_file_and_does_not_change_with_use(file_of, kind, tmp_path):
    source = Path(file_of(kind))
    for path in source.parent.glob("*" if kind == "vocab.json" else source.name):
        shutil.copy(path, tmp_path)
    chosen = load_path(tmp_path / source.name).configured(special=True, bos_eos=True)
    first = pickle.dumps(chosen)
    expected = [chosen.tokenize(text) for text in TEXTS[:30]]
    assert pickle.dumps(chosen) == first
    (tmp_path / source.name).unlink()
    other = pickle.loads(first)
    assert [other.tokenize(text) for text in TEXTS[:30]] == expected
    for field in ("name", "info", "template", "trust", "special_tokens", "cuts"):
        assert getattr(other, field) == getattr(chosen, field)


@pytest.mark.parametrize("kind", ["gguf-llama", "unigram", "vocab.txt"])
def test_a_file_is_told_by_its_content(file_of, kind, tmp_path):
    data, expected = Path(file_of(kind)).read_bytes(), encoding(file_of(kind)).encode("Hello there")
    (tmp_path / "blob.json").write_bytes(data)
    assert load_path(tmp_path / "blob.json").encode("Hello there") == expected
    if not kind.startswith("gguf"):
        (tmp_path / "blob").write_bytes(gzip.compress(data, 1, mtime=0))
        assert load_path(tmp_path / "blob").encode("Hello there") == expected
    assert load_path(Path(file_of(kind)).parent).encode("Hello there") == expected


@pytest.mark.parametrize("kind", ["gguf-gpt2", "bpe", "tekken", "vocab.json"])
def test_a_file_that_is_cut_off_gets_one_line(tokui, file_of, kind, tmp_path):
    (path := tmp_path / "part").write_bytes(Path(file_of(kind)).read_bytes()[:100_003])
    assert_refused(tokui("count", "-e", path, "-t", "a"), 2, str(path))


def test_a_folder_with_no_tokenizer_or_with_several(tmp_path):
    with pytest.raises(InputError, match="has no tokenizer file"):
        load_path(tmp_path)
    for name in ("a.gguf", "b.gguf"):
        (tmp_path / name).write_bytes(b"GGUF")
    with pytest.raises(InputError, match=r"such as a\.gguf and b\.gguf"):
        load_path(tmp_path)


@every_kind
def test_the_commands_work(tokui, load_once, file_of, kind):
    name, text = file_of(kind), "the tokenization  of 你好 🦩\n"
    ids = encoding(name).encode(text)
    assert tokui("encode", "-e", name, "--json", "-t", text).json["ids"] == ids
    words = tokui("explain", "-e", name, "--json", "-t", text).json["words"]
    assert [id for word in words for id in word["ids"]] == ids
    for command in (["inspect"], ["explain"], ["lint"], ["split", "6"], ["chat"]):
        result = tokui(*command, "-e", name, "-t", text)
        assert result.code in (0, 1) and "unexpected" not in result.err, result
    assert "token" in tokui("vocab", "search", "-e", name, "token").out


@pytest.mark.parametrize("kind", ["gguf-gpt2", "gguf-bert", "bpe", "unigram"])
async def test_every_view_works(file_of, kind, monkeypatch):
    errors, draw = [], ScrollingView.trouble

    def trouble(view, error, width):
        errors.extend([error] if error else [])
        return draw(view, error, width)

    monkeypatch.setattr(ScrollingView, "trouble", trouble)
    name, text = file_of(kind), "many tokens 🦩"
    async with session(text, size=(130, 36), encoding=name, pinned=("bytes",)) as app:
        assert app.ids == encoding(name).encode(text)
        for view in VIEWS:
            await app.do(view.id)
            assert view.id == "explore" or app.pane(view.id)
            assert (errors, app.notices) == ([], ""), view.id
        for action, shown in (("explain", "many"), ("outline", f"{len(app.ids)} tokens")):
            await app.do(action)
            assert shown in app.pane(action)
