"""The tokens of a GGUF file, with the corrections that llama.cpp makes when it loads them."""

from collections.abc import Iterator

from tokui.encodings.adapters.sentencepiece_file import PieceType
from tokui.encodings.formats.gguf.metadata import Metadata, damaged
from tokui.encodings.tokens import AddedToken

KEY = "tokenizer.ggml."
_MOST_TOKENS = 1 << 20
# llama.cpp makes these special, whatever type the file gives them.
_ALWAYS_SPECIAL = {
    *("<|eot_id|>", "<|eom_id|>", "<|im_end|>", "<|end|>", "<|endoftext|>", "<|end_of_text|>"),
    *("<|return|>", "<|call|>", "<|flush|>", "<|calls|>", "<end_of_turn>", "<end_of_utterance>"),
    *("</s>", "<EOT>", "_<EOT>", "[EOT]", "[EOS]", "<eos>", "<turn|>", "<|tool_response>"),
    *("<｜end▁of▁sentence｜>", "<|eot|>", "[e~[", "<|ifm|im_end|>"),
    *("<|fim_prefix|>", "<fim-prefix>", "<fim_prefix>", "<｜fim▁begin｜>", "<PRE>", "▁<PRE>"),
    *("<|fim_suffix|>", "<fim-suffix>", "<fim_suffix>", "<｜fim▁hole｜>", "<SUF>", "▁<SUF>"),
    *("<|fim_middle|>", "<fim-middle>", "<fim_middle>", "<｜fim▁end｜>", "<MID>", "▁<MID>"),
    *("<|code_prefix|>", "<|code_suffix|>", "<|code_middle|>", "<|file_sep|>"),
    *("<|prefix|>", "<|suffix|>", "<|middle|>"),
    *("<|fim_pad|>", "<fim-pad>", "<fim_pad>", "<PAD>", "[PAD]"),
    *("<|fim_repo|>", "<|repo_name|>", "<fim-repo>", "<REPO>", "<reponame>"),
}
# It finds these of gpt-oss in any text, even when special tokens are off.
_NEVER_SPECIAL = ("<|channel|>", "<|message|>", "<|start|>", "<|constrain|>")
_PHI_3_KEEPS_SPACE_AFTER = ("<unk>", "<s>", "<|endoftext|>")
_ADDED_TYPES = (PieceType.UNKNOWN, PieceType.CONTROL, PieceType.USER_DEFINED)


class GgufVocabulary:
    """The tokens of a GGUF file in order of id, each with its type."""

    def __init__(self, metadata: Metadata) -> None:
        self._metadata = metadata
        self.tokens = tokens = metadata.take_strings(KEY + "tokens")
        if not 0 < len(tokens) <= _MOST_TOKENS:
            raise damaged(metadata.path, f"it has {len(tokens):,} tokens")
        self.types = list(metadata.numbers(KEY + "token_type", len(tokens), PieceType.NORMAL))
        self.ids = {token: id for id, token in enumerate(tokens)}
        for id, token in enumerate(tokens):
            if not token or self.ids[token] != id:  # of two equal tokens, the last one is used
                tokens[id], self.types[id] = f"[EMPTY_{id}]", PieceType.UNUSED
                self.ids[tokens[id]] = id
        self.ids.pop("", None)
        self._correct_types()

    def id_of(self, role: str, default: int | None = None) -> list[int]:
        """The id of a role such as "bos", in a list that is empty if there is none."""
        given = self._metadata.get(f"{KEY}{role}_token_id", int, -1)
        return [id for id in (given, default) if id is not None and 0 <= id < len(self.tokens)][:1]

    def added_tokens(self) -> Iterator[AddedToken]:
        name = self._metadata.get("general.name", str, "").lower()
        pre = self._metadata.get(KEY + "pre", str, "")
        is_phi_3 = "phi-3" in name or "phi3" in name
        architecture = self._metadata.get("general.architecture", str, "")
        strips = pre.startswith("jina-v2-") or architecture in ("nomic-bert-moe", "jina-bert-v3")
        masks = {"<mask>": strips, "[MASK]": "modern-bert" in name}
        for id, kind in enumerate(self.types):
            if kind in _ADDED_TYPES:
                token = self.tokens[id]
                yield AddedToken(
                    token,
                    id,
                    special=kind != PieceType.USER_DEFINED,
                    lstrip=masks.get(token, False),
                    rstrip=is_phi_3 and token not in _PHI_3_KEEPS_SPACE_AFTER,
                )

    def merges(self) -> list[tuple[str, str]]:
        """Each pair that can merge, in order of rank. The strings are those of `tokens`."""
        lines = self._metadata.take_strings(KEY + "merges")
        if not lines:
            raise damaged(self._metadata.path, "it has no merges")
        tokens, ids = self.tokens, self.ids
        pairs: dict[tuple[str, str], None] = {}  # of two equal pairs, the first one counts
        for line in lines:
            space = line.find(" ", 1)  # the first of the pair can be a space itself
            left, right = line[:space], line[space + 1 :]
            if left in ids and right in ids and left + right in ids:
                pairs[tokens[ids[left]], tokens[ids[right]]] = None
        return list(pairs)

    def _correct_types(self) -> None:
        known = self.ids.keys()
        types = dict.fromkeys(_ALWAYS_SPECIAL, PieceType.CONTROL)
        types |= dict.fromkeys(_NEVER_SPECIAL, PieceType.USER_DEFINED)
        if known >= {"<|return|>", "<|call|>"} or known >= {"<|calls|>", "<|flush|>"}:
            types["<|end|>"] = PieceType.USER_DEFINED
        if self._metadata.get(KEY + "pre", str, "") == "flint":
            types |= dict.fromkeys(("<|user|>", "<|observation|>"), PieceType.CONTROL)
        if known & {"<|tool_response>", '<rfl:parameter name="'}:  # there, </s> is a tag of HTML
            types["</s>"] = PieceType.NORMAL
        for token in types.keys() & known:
            self.types[self.ids[token]] = types[token]
