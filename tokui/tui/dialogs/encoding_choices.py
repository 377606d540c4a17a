"""The rows of the picker that chooses a model or an encoding."""

from rich.text import Text

from tokui.encodings.catalogue import Listing, ListingGroup, catalogue, describe_name
from tokui.settings import DEFAULT_PINNED
from tokui.text.standins import visible
from tokui.tui.dialogs.basic import PickerItem, matching
from tokui.tui.state.workspace import Workspace

_NAME_WIDTH = 23


class EncodingChoices:
    """The names to choose from: models first, and each thing under one name only."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        known = {listing.name: listing for listing in catalogue(workspace.settings)}
        self._known = set(map(str.lower, known))
        self._aliases = {name.lower(): one.same_as for name, one in known.items() if one.same_as}
        in_use = [known.get(s.name) or self._typed(s.name) for s in workspace.encodings.slots]
        # A name that is in use takes the place of the other names for the same thing.
        taken = {listing.same_as or listing.name for listing in in_use}
        others = [one for one in known.values() if not one.same_as and one.name not in taken]
        own_models = [
            one for one in in_use if one.group.is_model and one.name not in DEFAULT_PINNED
        ]
        leading = [listing for listing in others if listing.group is ListingGroup.MODEL]
        self._listings = list(dict.fromkeys([*own_models, *leading, *in_use, *others]))

    def for_query(self, query: str) -> list[PickerItem]:
        """Return the rows that match. A name or a path that is not listed is offered as typed."""
        name = query.strip()
        items = list(map(self._item, self._listings))
        own = self._aliases.get(name.lower())
        if own and (item := next((item for item in items if item.value == own), None)):
            return [item, *(other for other in matching(items, name) if other is not item)]
        found = matching(items, name)
        if not name or name.lower() in (item.value.lower() for item in found):
            return found
        listing = describe_name(name, self._workspace.settings)
        if listing is None:
            return found or [self._item(self._typed(name))]
        # A repository or a model that is only half typed must not come before the real one.
        is_partial = name.lower() not in self._known and any(
            name.lower() in item.value.lower() for item in found
        )
        return [*found, self._item(listing)] if is_partial else [self._item(listing), *found]

    def _typed(self, name: str) -> Listing:
        unknown = Listing(name, "not a known name", False, ListingGroup.ENCODING)
        return describe_name(name, self._workspace.settings) or unknown

    def _item(self, listing: Listing) -> PickerItem:
        styles, encodings = self._workspace.styles, self._workspace.encodings
        is_active = listing.name == encodings.active.name
        label = Text.assemble(
            (" ★" if listing.name in encodings.pinned else "  ", styles.warning),
            (" ● " if listing.local else "   ", styles.good),
            (f"{visible(listing.name):{_NAME_WIDTH}}  ", styles.strong if is_active else ""),
            visible(listing.description),
        )
        return PickerItem(listing.name, label, listing.name)
