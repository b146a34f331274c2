import pytest

from fieldkit.scoring.likely_class import likely_classes


@pytest.mark.parametrize(
    ("chances", "said", "only"),
    [
        ((0.1, 0.8, 0.1, 0), "II", "II"),
        ((0.1, 0.79, 0.11, 0), "II to III", None),
        ((0.4, 0.1, 0.1, 0.4), "I to IV", None),
        ((0.05, 0.3, 0.35, 0.3), "II to IV", None),
    ],
)
def test_a_class_is_named_only_when_80_per_cent_likely(chances, said, only):
    likely = likely_classes(dict(zip(("I", "II", "III", "IV"), chances, strict=True)))
    assert (str(likely), likely.only) == (said, only)
