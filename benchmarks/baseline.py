"""What tokui is measured against: a stock TextArea, the whole text encoded, and a count label."""

import sys
from pathlib import Path

import tiktoken
from textual.app import App
from textual.widgets import Label, TextArea

ENCODING = tiktoken.get_encoding("o200k_base")  # from TIKTOKEN_CACHE_DIR, which the benchmark fills


class Baseline(App):
    CSS = "Label { width: 100%; }"

    def compose(self):
        yield TextArea(Path(sys.argv[1]).read_text("utf-8"))
        yield Label()

    def on_mount(self):
        self.on_text_area_changed()

    def on_text_area_changed(self):
        count = len(ENCODING.encode_ordinary(self.query_one(TextArea).text))
        self.query_one(Label).update(f" {count:,} tokens")


if __name__ == "__main__":
    Baseline().run()
