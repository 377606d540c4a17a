import os

import click

from tokui.analysis.vocabulary.pasted_ids import IdRow, PastedIds, read_pasted_ids
from tokui.cli.shared.inputs import charset_option, gather
from tokui.cli.shared.options import MOST, EncodingChoice, WholeNumber, json_option, with_encoding
from tokui.cli.shared.output import drawing_width, note, show, styles, write, write_json


# Unknown options are let through, so that a -100 label is reported as an id and not as a flag.
@click.command("decode", context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[ID]...", nargs=-1)
@click.option("-t", "--text", "texts", multiple=True, help="The ids, as one text.")
@charset_option
@with_encoding
@click.option("--pieces", is_flag=True, help="Show each piece, with labels and unknown ids.")
@click.option(
    "--limit",
    type=WholeNumber(0, MOST),
    metavar="N",
    help="With --pieces: how many tokens to show; 0 shows all. [default: 2000]",
)
@json_option
def command(
    words: tuple[str, ...],
    texts: tuple[str, ...],
    charset: str | None,
    choice: EncodingChoice,
    pieces: bool,
    limit: int | None,
    as_json: bool,
) -> None:
    """Turn ids back into text.

    \b
    Example:
      tokui decode 24912 2375
      tokui decode --pieces "{'input_ids': [5, 6], 'labels': [-100, 6]}"

    The ids come from the arguments, a file or a pipe, in the form in which you copied them:
    [1, 2], 1 2, tensor([[1, 2]]), an object with input_ids or prompt_token_ids, or a reply with
    logprobs. One sequence is printed with nothing added. A list of lists gives a line for each.
    """
    is_file = len(words) == 1 and not words[0].isdecimal() and os.path.lexists(words[0])
    paths = words if is_file or words == ("-",) else ()
    sources = gather(paths, texts if paths else (*words, *texts), charset)
    pasted = read_pasted_ids(choice.load(), " ".join(source.read() for source in sources))
    if pieces and not as_json:
        from tokui.render.reports.vocabulary.pasted_ids import SHOWN_TOKENS, render_pasted_ids

        limit = SHOWN_TOKENS if limit is None else limit or MOST
        show(render_pasted_ids(pasted, styles(choice.settings), drawing_width(), limit))
        return
    # Without --pieces, a number that is no id is an error.
    decoded = [] if pieces else [pasted.encoding.decode_bytes(row.ids) for row in pasted.rows]
    if as_json:
        write_json(_as_json(pasted, pieces))
        return
    write(decoded[0] if len(decoded) == 1 else b"".join(row + b"\n" for row in decoded))
    note(*pasted.notes)


def _as_json(pasted: PastedIds, pieces: bool) -> dict[str, object]:
    """`ids` and `text` hold all the rows joined, and `rows` holds each by itself."""
    rows = pasted.rows
    result: dict[str, object] = {
        "encoding": pasted.encoding.name,
        **pasted.encoding.trust.as_json(),
        "ids": [id for row in rows for id in row.ids],
        "text": "".join(row.text for row in rows),
        "rows": [_row_as_json(row) for row in (*rows, *pasted.targets)],
        "notes": list(pasted.notes),
    }
    if pieces:
        result["unknown"] = [id for row in rows for id in row.unknown]
        result["encoded_again"] = [id for row in rows for id in row.again]
    return result


def _row_as_json(row: IdRow) -> dict[str, object]:
    return {
        "name": row.name or None,
        "ids": row.ids,
        "text": row.text,
        "labels": row.labels,
        "logprobs": row.logprobs,
    }
