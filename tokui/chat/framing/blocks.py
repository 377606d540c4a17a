"""Count the blocks of messages for a provider that has no public chat template."""

from collections.abc import Callable

from tokui.chat.images import image_tokens
from tokui.chat.not_counted import NotCounted
from tokui.chat.request import BlockKind, ContentBlock, Media, Message, Request, ToolKind
from tokui.models.figures import ModelFigures


class BlockCounter:
    """Counts the blocks of one request, and lists those that it cannot count."""

    def __init__(self, request: Request, count: Callable[[str], int], figures: ModelFigures):
        self.not_counted = NotCounted()
        self.has_images = False
        self._request, self._count, self._figures = request, count, figures

    def tokens(self, block: ContentBlock, message: Message) -> int:
        if block.kind is BlockKind.TEXT:
            return self._count(block.text)
        if block.call:
            return self._count(block.call.name) + self._count(block.call.text)
        if block.media and (tokens := self._media(block.media)) is not None:
            self.has_images = True
            return tokens
        self.not_counted.add(self._name(block), message.title)
        return 0

    def finish(self) -> tuple[str, ...]:
        """Everything in the request that was not counted."""
        for tool in self._request.tools:
            if tool.kind is ToolKind.BUILT_IN and not tool.deferred:
                self.not_counted.add(f"built-in tool {tool.name}")
        self.not_counted.add_unread(self._request)
        self.not_counted.add_request(self._request)
        return self.not_counted.names()

    def _media(self, media: Media) -> int | None:
        if media.kind != "image":
            return None
        return image_tokens(
            media, self._figures, str(self._request.setting("media_resolution") or "")
        )

    def _name(self, block: ContentBlock) -> str:
        page = self._figures.pdf_page
        if page is None or block.media is None or block.media.kind != "PDF":
            return block.label
        amount = f"{page.least:,}" + (f" to {page.most:,}" if page.most > page.least else "")
        more = " and its image" if page.with_image else " and its text" if page.with_text else ""
        return f"PDF (each page costs {amount} tokens{more})"
