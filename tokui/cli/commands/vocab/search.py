from dataclasses import replace

import click

from tokui.analysis.ids import piece_string
from tokui.analysis.vocabulary.query import KINDS, SORTS, Mode, Query, parse_query
from tokui.analysis.vocabulary.search import Vocabulary, build_vocabulary, search
from tokui.cli.shared.options import MOST, EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import drawing_width, show, styles, write_json
from tokui.render.reports.vocabulary.entries import render_entries


@click.command("search")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@with_encoding
@click.option("--regex", "mode", flag_value="regex", help="QUERY is a regular expression.")
@click.option("--id", "mode", flag_value="id", help="QUERY is an id, or a range as in 10-20.")
@click.option("--hex", "mode", flag_value="hex", help="QUERY is bytes in hex.")
@click.option("--exact", "mode", flag_value="exact", help="QUERY is a whole entry.")
@click.option("--literal", "mode", flag_value="text", help="QUERY is text, whatever it looks like.")
@click.option("--script", metavar="NAME", help="Only entries with a character of this script.")
@click.option("--kind", type=click.Choice(list(KINDS)), help="Only entries of this kind.")
@click.option("--sort", type=click.Choice(SORTS), help="`length` puts the longest first.")
@click.option(
    "--limit",
    type=WholeNumber(0, MOST),
    default=50,
    metavar="N",
    help="How many entries to show; 0 shows all. [default: 50]",
)
@json_option
def command(
    words: tuple[str, ...],
    choice: EncodingChoice,
    mode: str | None,
    limit: int,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Find entries in a vocabulary. With no QUERY, list them.

    \b
    Example:
      tokui vocab search -e gpt-4o token
      tokui vocab search -e qwen3 script:Han sort:length

    QUERY is text in any letter case, "exact text", /regex/, an id such as #123 or #10-20, or bytes
    such as 0xf09f. Text may be spelled as in the vocabulary's file: Ġworld or ▁world. You can add
    the filters script:NAME and kind:NAME, and sort:length.
    """
    line = " ".join(words)
    query = Query(line, Mode(mode)) if mode else parse_query(line)
    query = replace(
        query,
        script=filters["script"] or query.script,
        kind=filters["kind"] or query.kind,
        sort=filters["sort"] or query.sort,
    )
    vocabulary = build_vocabulary(choice.load())
    ids = search(vocabulary, query)
    limit = limit or len(ids)
    if as_json:
        entries = [_entry(vocabulary, id) for id in ids[:limit]]
        write_json({"encoding": vocabulary.encoding.name, "matches": len(ids), "entries": entries})
    else:
        show(render_entries(vocabulary, ids, styles(choice.settings), drawing_width(), limit))


def _entry(vocabulary: Vocabulary, id: int) -> dict[str, object]:
    entry = vocabulary.entry(id)
    return {
        "id": id,
        "piece": piece_string(vocabulary.encoding, id),
        "spelling": vocabulary.encoding.spelling(id),
        "bytes": entry.piece.hex(" "),
        "kind": entry.kind,
        "script": entry.script or None,
    }
