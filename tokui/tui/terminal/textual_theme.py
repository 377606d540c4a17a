"""A tokui theme as a Textual one, for frames, inputs, lists and notices."""

from itertools import count

from textual.app import App
from textual.theme import Theme as TextualTheme

from tokui.render.parts.colours import is_named
from tokui.render.parts.depths import ColourDepth
from tokui.render.parts.styles import Styles
from tokui.render.parts.themes import Theme


def textual_theme(styles: Styles, name: str) -> TextualTheme:
    """The colours that `styles` shows, under the names that Textual's widgets use."""
    theme = styles.shown
    colours = {**theme.colours, "selected_text": styles.text_on(theme.colours["selection"])}
    if not styles.colour:
        colours = dict.fromkeys(colours, "default")
    colour = {key: f"ansi_{value}" if is_named(value) else value for key, value in colours.items()}
    ansi = is_named(colours["background"])
    # Fading the screen behind a dialog needs shades that only true colour has.
    fades = styles.depth is ColourDepth.TRUE and not ansi
    return TextualTheme(
        name=name,
        dark=theme.dark,
        ansi=ansi,
        primary=colour["accent"],
        accent=colour["accent"],
        foreground=colour["text"],
        background=colour["background"],
        surface=colour["surface"],
        panel=colour["surface"],
        success=colour["good"],
        warning=colour["warning"],
        error=colour["error"],
        text_alpha=1,
        variables={
            "ansi-background": colour["background"],
            "ansi-foreground": colour["text"],
            "surface": colour["surface"],  # Textual makes a named one transparent
            "border": colour["accent"],
            "border-blurred": colour["border"],
            "text-muted": colour["muted"],
            "scrollbar": colour["border"],
            "scrollbar-background": colour["background"],
            **dict.fromkeys(_HIGHLIGHT_BACKGROUNDS, colour["selection"]),
            **dict.fromkeys(_HIGHLIGHT_FOREGROUNDS, colour["selected_text"]),
            "block-cursor-text-style": "bold",
            "block-cursor-blurred-text-style": "bold",
            "block-hover-background": colour["surface"],
            "text-disabled": colour["muted"],
            "backdrop": f"{colour['background']} 60%" if fades else "transparent",
        },
    )


_HIGHLIGHTS = ("block-cursor", "block-cursor-blurred", "input-selection", "screen-selection")
_HIGHLIGHT_BACKGROUNDS = [f"{name}-background" for name in _HIGHLIGHTS]
_HIGHLIGHT_FOREGROUNDS = [f"{name}-foreground" for name in _HIGHLIGHTS]


_numbers = count(1)


def apply_theme(app: App[None], theme: Theme) -> Styles:
    """Style Textual's own widgets with a theme, and return the styles for ours."""
    name = f"tokui-{next(_numbers)}"  # Textual restyles only when the theme's name changes
    styles = Styles(theme, colour=not app.no_color, depth=ColourDepth.of(app.console))
    app.register_theme(textual_theme(styles, name))
    app.theme = name
    return styles
