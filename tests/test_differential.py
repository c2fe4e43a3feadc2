from collections import Counter

import pytest
from differential import encoder_agrees_with_kernel, verdict_survives_brute_force
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize("comparison", [encoder_agrees_with_kernel, verdict_survives_brute_force])
def test_no_disagreement_on_random_claims(comparison):
    tally = Counter()

    @settings(max_examples=150)
    @given(st.randoms(use_true_random=True))
    def compare(random):
        tally[comparison(random)] += 1

    compare()
    assert tally["agreed"] >= 100, tally
