import click

from tokui.analysis.vocabulary.differences import (
    EntryChange,
    TokenizerDifferences,
    compare_tokenizers,
)
from tokui.cli.shared.inputs import PATH, charset_option, gather
from tokui.cli.shared.options import (
    MOST,
    EncodingChoice,
    WholeNumber,
    complete_names,
    json_option,
    offline_option,
    settings_for_command,
)
from tokui.cli.shared.output import show, styles, write_json
from tokui.errors import CheckFailedError
from tokui.render.reports.vocabulary.differences import render_differences


@click.command("diff")
@click.argument("a", shell_complete=complete_names)
@click.argument("b", shell_complete=complete_names)
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("-t", "--text", "texts", multiple=True, help="A text to try both tokenizers on.")
@charset_option
@click.option("--special", is_flag=True, help="Read special-token strings in the texts as tokens.")
@click.option(
    "--limit",
    type=WholeNumber(0, MOST),
    default=10,
    metavar="N",
    help="How many entries and lines to show in each list; 0 shows all. [default: 10]",
)
@offline_option
@json_option
def command(
    a: str,
    b: str,
    paths: tuple[str, ...],
    texts: tuple[str, ...],
    charset: str | None,
    special: bool,
    limit: int,
    offline: bool,
    as_json: bool,
) -> int:
    """Say whether two tokenizers give the same ids. Exit with 1 if they differ in any way.

    \b
    Example:
      tokui vocab diff qwen3 ./my-fine-tune prompts.txt

    A and B are any names or paths that -e takes. The verdict comes first: the same ids, or a short
    text that differs and its cause. Then come the entries, settings and chat templates that
    changed. For each FILE, it shows the first lines that get different ids.
    """
    choice = EncodingChoice(settings_for_command(offline), (), special, bos_eos=False)
    sources = gather(paths, texts, charset) if paths or texts else []
    named = ((source.name, source.read()) for source in sources)
    found = compare_tokenizers(choice.load(a), choice.load(b), named, limit or MOST)
    if as_json:
        write_json(_as_json(found))
    else:
        show(render_differences(found, styles(choice.settings), limit or MOST))
    return 0 if found.same else CheckFailedError.exit_code


def _as_json(found: TokenizerDifferences) -> dict[str, object]:
    return {
        "encoding": found.a.name,
        **(found.a.trust & found.b.trust).as_json(),
        "a": found.a.name,
        "b": found.b.name,
        "same": found.same,
        "same_ids": found.same_ids,
        "difference": found.difference and found.difference._asdict(),
        "a_pre": found.a.info.pre,
        "b_pre": found.b.info.pre,
        "added": [{"piece": _piece(entry), "id": entry.b_id} for entry in found.added],
        "removed": [{"piece": _piece(entry), "id": entry.a_id} for entry in found.removed],
        "renumbered": [
            {"piece": _piece(entry), "a_id": entry.a_id, "b_id": entry.b_id}
            for entry in found.renumbered
        ],
        "settings": [setting._asdict() for setting in found.settings],
        "texts": [line._asdict() for text in found.texts for line in text.lines],
        "files": [
            {"path": text.path, "a_tokens": text.a_tokens, "b_tokens": text.b_tokens}
            for text in found.texts
        ],
        "notes": found.notes,
    }


def _piece(entry: EntryChange) -> str:
    return entry.piece.decode("utf-8", "backslashreplace")
