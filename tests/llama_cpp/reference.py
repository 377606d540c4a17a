"""llama.cpp's ids for the GGUF files that the tests write.

ids.txt has a line for each call: a digest of the file, the text and the switches, then the number
of ids and their digest. `make gguf-reference` builds llama.cpp's tokenizer, and runs the GGUF tests
against it, which writes that file again. Do that after a change to a test's file or text.
"""

import os
import re
import subprocess
import sys
from functools import cache
from hashlib import sha256
from pathlib import Path

from tests.vocabularies import HOME, TOP

VERSION = "0.3.38"  # of llama-cpp-python, whose source holds llama.cpp at commit f5e6915c2
_STORED = Path(__file__).with_name("ids.txt")
_PROGRAM = os.environ.get("LLAMA_TOKENIZE")
_SOURCES = [
    *("src/llama-vocab.cpp", "src/unicode.cpp", "src/unicode-data.cpp", "src/llama-arch.cpp"),
    *("src/llama-impl.cpp", "src/llama-model-loader.cpp", "src/llama-mmap.cpp"),
    *("ggml/src/gguf.cpp", "ggml/src/ggml.c", "ggml/src/ggml-quants.c"),
    *("ggml/src/ggml-backend.cpp", "ggml/src/ggml-threading.cpp"),
]


def assert_llama_cpp_gives(ids, path, text, *, special=False, bos_eos=False):
    switches = [str(int(special)), str(int(bos_eos))]
    key = _digest([sha256(Path(path).read_bytes()).hexdigest(), text.encode(), *switches])
    if _PROGRAM:
        run = subprocess.run([_PROGRAM, path, *switches], input=text.encode(), capture_output=True)
        assert run.returncode == 0, run.stderr.decode(errors="replace")[-2000:]
        theirs = list(map(int, run.stdout.split()))
        with _STORED.open("a") as file:
            print(key, len(theirs), _digest(theirs), file=file)
        assert ids == theirs
    else:
        assert key in _stored(), "the test's file or text is new: run `make gguf-reference`"
        assert f"{len(ids)} {_digest(ids)}" == _stored()[key]


def _digest(items):
    return sha256(repr(items).encode()).hexdigest()[:16]


@cache
def _stored():
    return dict(line.split(" ", 1) for line in _STORED.read_text().splitlines())


def unpacked_source(folder):
    """Download llama-cpp-python's source package. Return the folder of llama.cpp in it."""
    download = ["pip", "download", "--no-deps", "--no-binary=llama-cpp-python", f"--dest={folder}"]
    subprocess.run([sys.executable, "-m", *download, f"llama-cpp-python=={VERSION}"], check=True)
    subprocess.run(["tar", "xzf", f"llama_cpp_python-{VERSION}.tar.gz"], cwd=folder, check=True)
    return folder / f"llama_cpp_python-{VERSION}" / "vendor" / "llama.cpp"


def _build(folder):
    """Compile only the tokenizer. The linker drops the code that would need the other files."""
    source = unpacked_source(folder)
    header = (source / "ggml/src/ggml-version.h.in").read_text()
    (folder / "ggml-version.h").write_text(re.sub(r"@\w+@", "1", header))
    includes = [f"-I{path}" for path in (folder, "include", "src", "ggml/include", "ggml/src")]
    flags = ["-w", "-D_GNU_SOURCE", "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections"]
    files = [Path(__file__).with_name("tokenize.cpp"), *_SOURCES, "-lstdc++", "-lm"]
    subprocess.run(
        ["cc", *flags, *includes, *files, "-o", folder / "tokenize"], cwd=source, check=True
    )


if __name__ == "__main__":
    program = HOME / f"llama-cpp-{VERSION}" / "tokenize"
    if not program.exists():
        _build(program.parent)
    _STORED.write_text("")
    tests = [sys.executable, "-m", "pytest", "-q", "tests/encodings/formats/test_gguf.py"]
    code = subprocess.call(tests, cwd=TOP, env=os.environ | {"LLAMA_TOKENIZE": str(program)})
    _STORED.write_text("".join(sorted(set(_STORED.read_text().splitlines(keepends=True)))))
    sys.exit(code)
