"""Images are counted from their size. Other media are named."""

import pytest
from hypothesis import given, strategies

from tests.chats import report
from tests.request_shapes import image_data
from tests.vocabularies import SMOLLM
from tokui.chat.images import fitted_tokens, image_size, image_tokens, patched_tokens
from tokui.chat.request import Media
from tokui.models.model import read_model

SIDES = strategies.integers(1, 12_000)


def with_image(url, **more):
    image = {"type": "image_url", "image_url": {"url": url, **more}}
    return [{"role": "user", "content": [image]}]


@pytest.mark.parametrize(
    ("model", "size", "detail", "tokens"),
    [
        ("claude-opus-4-7", (3840, 2160), "", 4784),
        ("claude-sonnet-4-5", (3840, 2160), "", 1560),
        ("claude-sonnet-4-5", (200, 200), "", 64),
        ("gpt-4o", (1024, 1024), "high", 765),
        ("gpt-4o", (2048, 4096), "auto", 1105),
        ("gpt-4o", (100, 100), "", 255),
        ("gpt-4o", (4096, 8192), "low", 85),
        ("gpt-4o-mini", (1024, 1024), "", 2833 + 4 * 5667),
        ("gpt-5.4", (1024, 1024), "", 1229),
        ("gpt-4.1-mini", (1800, 2400), "", 2353),  # 33 × 44 patches, times 1.62
        ("gpt-5.4", (1024, 1024), "low", None),
        ("gpt-5.4", (4096, 512), "high", 615),
        ("gpt-5.4", (4032, 3024), "", 2942),
        ("gpt-5.4", (4032, 3024), "original", 11868),
        ("gpt-5.5", (4032, 3024), "auto", 11868),
        ("gpt-5.6-sol", (4032, 3024), "", 14364),
        ("gpt-5.6-sol", (4032, 3024), "high", 2942),
        ("gpt-6", (4032, 3024), "", 14364),
        ("gemini-2.0-flash", (300, 200), "", 258),
        ("gemini-2.0-flash", (900, 600), "", 7 * 258),
        ("gemini-2.5-flash", (900, 600), "", 258),
        ("gemini-3-pro-preview", (10, 10), "", 33 * 33),
        ("gemini-3-pro-preview", (200, 100), "", 47 * 23),
        ("gemini-3-pro-preview", (10, 10), "MEDIA_RESOLUTION_LOW", 16 * 16),
        ("gpt-4", (10, 10), "", None),
    ],
)
def test_each_providers_formula(model, size, detail, tokens):
    image = Media("image", data=image_data(*size), detail=detail)
    assert image_tokens(image, read_model(model).figures) == tokens


@given(SIDES, SIDES)
def test_no_size_passes_the_models_limit_or_depends_on_the_orientation(width, height):
    fitted, patched = (
        read_model("claude-opus-4-5").figures.image,
        read_model("gpt-5.4").figures.image,
    )
    assert 0 < fitted_tokens(width, height, fitted) == fitted_tokens(height, width, fitted) <= 1568
    assert 0 < patched_tokens(width, height, patched) == patched_tokens(height, width, patched)
    assert patched_tokens(width, height, patched) <= 3000


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP"])
@pytest.mark.filterwarnings("error")
def test_the_size_is_read_in_each_format_and_either_base64_alphabet(kind):
    data = image_data(301, 77, kind)
    url_safe = data.replace("+", "-").replace("/", "_").rstrip("=")
    assert image_size(data) == image_size(url_safe) == (301, 77)


def test_an_image_adds_to_its_message_and_makes_the_total_an_estimate():
    counted = report(with_image(f"data:image/png;base64,{image_data(1024, 1024)}"), "gpt-4o")
    assert (counted.parts[0].blocks, counted.tokens) == ((765,), 772)
    assert (counted.trust.exact, counted.uncounted) == (False, ())


def test_anthropics_image_is_counted_inside_a_tool_result():
    source = {"type": "base64", "media_type": "image/png", "data": image_data(280, 56)}
    result = {"type": "tool_result", "content": [{"type": "image", "source": source}]}
    empty = report([{"role": "user", "content": [result | {"content": []}]}], "claude")
    counted = report([{"role": "user", "content": [result]}], "claude")
    assert 20 <= counted.parts[0].tokens - empty.parts[0].tokens <= 22  # it also parts two tags


def test_a_url_is_never_fetched(api):
    url = f"http://127.0.0.1:{api.server_port}/a.png"
    api.verify_request = lambda *request: api.seen.append(request)
    assert report(with_image(url), "gpt-4o").uncounted == ("image in message 1",)
    assert report(with_image(url, detail="low"), "gpt-4o").parts[0].tokens == 85
    assert api.seen == []


@pytest.mark.parametrize("data", ["", "A", "é", "bm90IGFuIGltYWdl", image_data(9, 9)[:24]])
def test_bytes_that_are_no_image_are_named(data):
    counted = report(with_image(f"data:image/png;base64,{data}"), "claude")
    assert counted.uncounted == ("image in message 1",)


def test_an_open_model_has_no_formula():
    counted = report(with_image(f"data:image/png;base64,{image_data(9, 9)}"), SMOLLM)
    assert (counted.trust.exact, counted.uncounted) == (False, ("image in message 1",))


def test_a_pdf_is_named_with_the_range_of_a_page():
    source = {"type": "base64", "media_type": "application/pdf", "data": "JVBERg=="}
    request = [{"role": "user", "content": [{"type": "document", "source": source}]}]
    assert "each page costs 1,500 to 3,000 tokens" in report(request, "claude").uncounted[0]
    assert report(request, "gpt-4o").uncounted == ("PDF in message 1",)
