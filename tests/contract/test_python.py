"""The Python interface, and the ways to start the program."""

import pickle
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import pytest
from tokenizers import Tokenizer

import tokui
from tests.contract.support import tiny_tokenizer
from tests.terminal import TOKUI
from tokui import errors


def test_public_names():
    names = {"Encoding", "InputError", "TokuiError", "UnavailableError", "load"}
    assert names <= set(tokui.__all__) and all(hasattr(tokui, name) for name in names)


def test_an_encoding():
    encoding = tokui.load(name="r50k_base")
    assert isinstance(encoding, tokui.Encoding)
    assert encoding.name == "r50k_base" and encoding.exact is True
    assert encoding.encode(text="hello world") == [31373, 995]
    assert encoding.decode(ids=iter([31373, 995])) == "hello world"
    assert encoding.count(text="hello world") == 2


def test_half_a_character_decodes_to_the_replacement_character():
    assert tokui.load("bytes").decode([0xC3]) == "\ufffd"


def test_the_switches_are_off_unless_asked_for():
    assert tokui.load("r50k_base").count("<|endoftext|>") == 7
    assert tokui.load("r50k_base", special=True).encode("<|endoftext|>") == [50256]
    assert tokui.load("bert").encode("hello") == [7592]
    assert tokui.load("bert", bos_eos=True).encode("hello") == [101, 7592, 102]


def test_the_default_is_o200k_base():
    assert tokui.load().name == "o200k_base"


def test_auto_warns_when_it_falls_back_and_an_estimate_has_no_ids(new_home):
    with pytest.warns(UserWarning):
        encoding = tokui.load("auto")
    assert encoding.name == "heuristic" and encoding.exact is False
    assert isinstance(encoding.count("hello"), int)
    with pytest.raises(tokui.InputError):
        encoding.encode("hello")


def test_what_is_raised(new_home):
    with pytest.raises(tokui.InputError):
        tokui.load("no-such-encoding")
    with pytest.raises(tokui.InputError):
        tokui.load("bytes").decode([999])
    with pytest.raises(tokui.UnavailableError):
        tokui.load("r50k_base")


@pytest.mark.parametrize(
    ("name", "code"),
    [("TokuiError", 2), ("CheckFailedError", 1), ("InputError", 2), ("UnavailableError", 3)],
)
def test_errors(name, code):
    error = getattr(errors, name)
    assert issubclass(error, tokui.TokuiError) and error.exit_code == code
    assert getattr(tokui, name, error) is error
    assert str(error("words")) == "words"


def test_bad_input_is_a_value_error():
    assert issubclass(tokui.InputError, ValueError)


def test_main_is_the_script_and_exits_with_the_code():
    (script,) = entry_points(group="console_scripts", name="tokui")
    assert script.value == "tokui.cli.main:main"
    start = [sys.executable, "-c", "from tokui.cli.main import main; main()"]
    done = subprocess.run([*start, "diff", "-e", "bytes", "a.txt", "b.txt"], capture_output=True)
    assert done.returncode == 1 and not done.stderr


@pytest.mark.parametrize("program", [[TOKUI], [sys.executable, "-m", "tokui"]])
def test_as_a_process(program):
    command = [*program, "count", "-e", "bytes", "--max-tokens", "1"]
    result = subprocess.run(command, input=b"hi", capture_output=True)
    assert (result.returncode, result.stdout) == (1, b"2\n")


def test_the_results_of_aec9c65():
    assert {"ChatCount", "Token", "TokenList"} <= set(tokui.__all__) and tokui.__version__
    encoding = tokui.load("bytes")
    assert encoding.count_many(texts=iter(["one", "é"])) == [3, 2]
    tokens = encoding.tokenize(text="aé")
    assert isinstance(tokens, tokui.TokenList) and isinstance(tokens[0], tokui.Token)
    assert (tokens.ids, tokens.pieces) == ([97, 195, 169], ["a", "\\xc3", "\\xa9"])
    assert [(t.id, t.start, t.end) for t in tokens] == [(97, 0, 1), (195, 1, 2), (169, 1, 2)]
    assert tokens[0] == tokui.Token(97, "a", 0, 1) and tokens._repr_html_()


def test_chats():
    messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi!"}]
    encoding = tokui.load("smollm")
    labelled = encoding.label_chat(request=messages)
    assert encoding.decode(id for id in labelled["labels"] if id != -100) == "Hi!<|im_end|>"
    count = encoding.count_chat(request={"messages": messages}, generation_prompt=False)
    assert isinstance(count, tokui.ChatCount) and count.exact is True
    assert count.tokens == len(labelled["input_ids"]) == sum(tokens for _, tokens in count.parts)
    assert tokui.ChatCount(count.tokens, count.exact, count.parts, count.warnings).warnings == []
    template = "{{ messages[0].content }}{{ tail }}"
    assert tokui.load("bytes").count_chat(messages, template=template, tail="!!").tokens == 7


def test_a_path_a_live_tokenizer_and_a_pickle(inputs):
    (inputs / "gpt2").write_text(tiny_tokenizer())
    for name in (Path("gpt2"), Tokenizer.from_str(tiny_tokenizer())):
        encoding = pickle.dumps(tokui.load(name))
        (inputs / "gpt2").unlink(missing_ok=True)
        assert pickle.loads(encoding).encode("hello world") == [1, 2]
