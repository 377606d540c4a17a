"""Count an image's tokens from its size, by each provider's published formula."""

import io
import math
import warnings
from bisect import bisect_left

from tokui.chat.request import Media, from_base64
from tokui.models.figures import (
    CroppedImageRule,
    FittedImageRule,
    LevelImageRule,
    ModelFigures,
    PatchedImageRule,
    TiledImageRule,
)

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")  # those that the providers take


def image_tokens(image: Media, figures: ModelFigures, detail: str = "") -> int | None:
    """None if the model has no known formula, or the formula needs a size that is not known.

    `detail` is the request's own resolution, for an image that does not ask for one.
    """
    rule = figures.image
    level = (image.detail or detail).lower().removeprefix("media_resolution_")
    if isinstance(rule, LevelImageRule):
        tokens = rule.levels.get(level, rule.default)
        size = image_size(image.data) if rule.is_grid else None
        return grid_tokens(*size, tokens) if size else tokens
    if isinstance(rule, TiledImageRule) and level == "low":
        return rule.base
    if isinstance(rule, PatchedImageRule):
        if level in ("", "auto"):
            level = "original" if rule.is_original_by_default else "high"
        if level == "original" and rule.original:
            rule = rule._replace(budget=rule.original[0], max_side=rule.original[1])
        elif level != "high":
            return None  # its budget is not known
    if rule is None or (size := image_size(image.data)) is None:
        return None
    if isinstance(rule, FittedImageRule):
        return fitted_tokens(*size, rule)
    if isinstance(rule, TiledImageRule):
        return tiled_tokens(*size, rule)
    if isinstance(rule, CroppedImageRule):
        return cropped_tokens(*size, rule)
    return patched_tokens(*size, rule)


def image_size(data: str) -> tuple[int, int] | None:
    """The width and height of an image in base64. Only its header is read, not its pixels."""
    if not data:
        return None
    from PIL import Image

    try:
        file = io.BytesIO(from_base64(data))
        with warnings.catch_warnings(action="ignore"), Image.open(file, formats=_FORMATS) as image:
            return image.size if min(image.size) > 0 else None
    except (OSError, ValueError, Image.DecompressionBombError):
        return None


def fitted_tokens(width: int, height: int, rule: FittedImageRule) -> int:
    """Anthropic: the patches of the largest image of this shape that is within both limits."""
    long, short = max(width, height), min(width, height)

    def patches(side: int) -> tuple[int, int]:
        other = max(round(side * short / long), 1)
        return math.ceil(side / rule.patch), math.ceil(other / rule.patch)

    def is_too_large(side: int) -> bool:
        across, down = patches(side)
        return across * rule.patch > rule.max_side or across * down > rule.max_tokens

    return math.prod(patches(bisect_left(range(1, long + 1), True, key=is_too_large)))


def tiled_tokens(width: int, height: int, rule: TiledImageRule) -> int:
    """OpenAI's older models: shrink the long side, then the short side, and count the tiles."""
    for limit, side in ((rule.max_side, max), (rule.short_side, min)):
        if (length := side(width, height)) > limit:
            width, height = max(width * limit // length, 1), max(height * limit // length, 1)
    tiles = math.ceil(width / rule.tile_side) * math.ceil(height / rule.tile_side)
    return rule.base + rule.tile * tiles


def patched_tokens(width: int, height: int, rule: PatchedImageRule) -> int:
    """OpenAI's newer models: shrink until whole patches fit the budget, then multiply."""
    if (side := max(width, height)) > rule.max_side:
        width, height = (max(length * rule.max_side // side, 1) for length in (width, height))
    across, down = width / rule.patch, height / rule.patch
    if math.ceil(across) * math.ceil(down) > rule.budget:
        scale = math.sqrt(rule.budget / (across * down))
        across, down = across * scale, down * scale
        scale = min(max(math.floor(across), 1) / across, max(math.floor(down), 1) / down)
        across, down = round(across * scale, 6), round(down * scale, 6)
    patches = min(math.ceil(across) * math.ceil(down), rule.budget)
    return math.ceil(patches * rule.multiplier)  # the bills round up a float's error too


def cropped_tokens(width: int, height: int, rule: CroppedImageRule) -> int:
    """Gemini 2.0: square crops whose side is two thirds of the short side, and the whole image."""
    if max(width, height) <= rule.small_side:
        return rule.tokens
    least, most = rule.crop_sides
    side = min(max(min(width, height) * 2 // 3, least), most)
    return rule.tokens * (math.ceil(width / side) * math.ceil(height / side) + 1)


def grid_tokens(width: int, height: int, budget: int) -> int:
    """Gemini 3: the largest grid of the image's shape that is within the budget."""
    across, down = (math.isqrt(budget * a // b) for a, b in ((width, height), (height, width)))
    return min(max(across, 1) * max(down, 1), budget)
