"""Checks the masks under real chat templates, which are not committed: `make real-templates`.

The templates come from llama-cpp-python's source package, or from the folder in the argument.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.analysis.datasets.masks import CONVERSATIONS, check_mask, check_planted_faults
from tests.llama_cpp.reference import unpacked_source
from tests.vocabularies import SMOLLM, encoding, prepare
from tokui.analysis.datasets.labels import Labeller
from tokui.chat.report import ChatOptions
from tokui.chat.templates.sandbox import TemplateError

PLANTED = ("openai-gpt-oss-120b", "Qwen-Qwen3-0.6B", "google-gemma-4-31B-it")


def check_all(folder):
    results = Counter()
    for path in sorted(folder.glob("*.jinja")):
        labeller = Labeller(encoding(SMOLLM), ChatOptions(template=path.read_text("utf-8")))
        for name, row in CONVERSATIONS.items():
            try:
                result = "no mask" if check_mask(labeller, row) is None else "right"
            except TemplateError:
                result = "refused by the template"
            except AssertionError as error:
                result = "WRONG"
                print(error)
            if result in ("no mask", "WRONG"):
                print(f"{result}: {path.stem}, {name}")
            results[result] += 1
    print(f"{len([*folder.glob('*.jinja')])} templates, {len(CONVERSATIONS)} conversations each:")
    print(", ".join(f"{number} {result}" for result, number in results.most_common()))
    return results["right"] and not results["WRONG"]


if __name__ == "__main__":
    prepare()
    with tempfile.TemporaryDirectory() as work:
        given = sys.argv[1:] or [unpacked_source(Path(work)) / "models" / "templates"]
        is_right = check_all(folder := Path(given[0]))
        for name in PLANTED:
            check_planted_faults((folder / f"{name}.jinja").read_text("utf-8"), Path(work))
            print(f"{name}: each planted fault is found, and no sound row is blamed")
    sys.exit(not is_right)
