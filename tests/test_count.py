from hypothesis import given
from hypothesis import strategies as st

from tokui.count import EXACT, Count, assumed, estimate, lowest

LEVELS = ["exact", "assumed", "estimate"]
trusts = st.sampled_from(
    [EXACT, assumed("a"), assumed("b"), estimate("c", error=0.02), estimate("d", "unofficial")]
)


@given(st.lists(st.builds(Count, st.integers(0, 9999), trusts)))
def test_a_sum_keeps_the_lowest_trust_and_every_reason(counts):
    total = sum(counts, Count())
    assert total.tokens == sum(count.tokens for count in counts)
    levels = [count.trust.level for count in counts]
    assert total.trust.level == max(levels, key=LEVELS.index, default="exact")
    assert set(total.trust.why) == {why for count in counts for why in count.trust.why}
    assert total.trust.level == lowest(count.trust for count in counts).level


def test_only_an_exact_figure_has_no_mark():
    assert [
        str(Count(n, t)) for n, t in [(1, EXACT), (1200, assumed("a")), (2, estimate("b"))]
    ] == [
        "1 token",
        "~1,200 tokens",
        "~2 tokens",
    ]
    assert Count(3, assumed("a")).as_json() == {"exact": False, "trust": "assumed", "tokens": 3}


def test_an_error_is_known_only_if_every_estimate_has_one():
    small, large = estimate("a", error=0.01), estimate("b", error=0.05)
    assert ((small & large).error, (small & assumed("c")).error) == (0.05, 0.01)
    assert (small & estimate("d")).error is None
